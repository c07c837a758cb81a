//! Ground that plants cover, as it is meshed above level 0.

use farvox::{
    Area, BlockId, Blocks, Bounds, Edit, Face, Generator, Level, QuadGroup, Survey, Volume, World,
    glam::{DVec3, ivec3},
};

use crate::{
    rig::{Rig, pool},
    scenes::{self, AIR, GRASS},
};

const CROP: BlockId = BlockId::new(6);

/// Level ground with a plant on every voxel of it, above level 0.
struct Weeds;

impl Generator for Weeds {
    fn blocks(&self) -> Blocks {
        scenes::blocks(7)
    }

    fn survey(&self, _: Area) -> Box<dyn Survey> {
        Box::new(Self)
    }
}

impl Survey for Weeds {
    fn bounds(&self, _: Area) -> Bounds {
        Bounds::UNKNOWN.solid_below(0, GRASS).air_from(1)
    }

    fn fill(&self, volume: &mut Volume) {
        let weed = if volume.level() == Level::FULL { AIR } else { CROP };
        volume.fill_with(|at| [GRASS, weed, AIR][(at.y + 1).clamp(0, 2) as usize]);
    }
}

#[test]
fn a_field_is_drawn_from_afar_in_its_crop_and_a_generated_coarse_plant_is_not() {
    let pool = pool(1);
    let mut rig = Rig::new(World::builder(Weeds).radius(1).levels(3), &pool);
    rig.world.edit(Edit::fill(ivec3(320, 0, 64), ivec3(383, 0, 127), CROP)).unwrap();
    let mut area = 0.0;
    for (node, (mesh, _)) in rig.settle(DVec3::ZERO).picture() {
        let size = node.level().voxel_size() as f32;
        let tops = mesh.group(QuadGroup::Opaque(Face::PosY));
        for quad in tops.iter().filter(|quad| quad.block() == CROP) {
            assert_eq!(node.min_block().y as f32 + quad.corners()[0].y * size, 0.0);
            area += quad.size().iter().product::<u32>() as f32 * size * size;
        }
    }
    assert_eq!(area, 64.0 * 64.0);
}
