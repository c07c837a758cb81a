//! The glow of lamps on a level above 0.

use std::{array::from_fn, sync::Arc};

use glam::IVec3;

use super::{
    Lighter, MARGIN, NodeLight, WIDE,
    medium::{Lamp, costing},
};
use crate::model::{
    BlockId, BlockKind, Blocks, NODE_SIZE, NodePos, Record, Volume,
    voxels::{PADDED, VoxelsRef, planes::ones},
};

/// The most that a step costs, so that a glow is a few voxels wide on any level.
const DEAREST_STEP: i32 = 4;

impl Lighter {
    /// Whether [`glow`](Self::glow) may find any.
    pub fn may_glow(volume: &Volume, records: &[(NodePos, Arc<Record>)], blocks: &Blocks) -> bool {
        volume.palette.iter().any(|&id| blocks.generated(id).emission() != [0; 3])
            || records.iter().any(|(_, record)| !record.glows.is_empty())
    }

    /// The glow in the node of a padded `volume`, from its own voxels that give light, the `generated` lamps and
    /// those in the `records` of it and its neighbours. Beyond the padding, a neighbour that has no lamps lets no
    /// light through.
    pub fn glow(
        &mut self,
        volume: &Volume,
        records: &[(NodePos, Arc<Record>)],
        generated: &[(IVec3, [u8; 3])],
        blocks: &Blocks,
    ) -> Option<NodeLight> {
        let (node, level) = (volume.node(), volume.level());
        let view = |offset: IVec3| match records.iter().find(|it| it.0 == node.offset(offset)) {
            Some((_, record)) if offset != IVec3::ZERO && !record.glows.is_empty() => {
                record.voxels.view()
            }
            _ => VoxelsRef::filled(&BlockId::AIR),
        };
        let at = |x, y, z| IVec3::new(x as i32, y as i32, z as i32);
        let around = from_fn(|x| from_fn(|z| from_fn(|y| view(at(x, y, z) - 1))));
        let open = costing(level.voxel_size().min(DEAREST_STEP) as usize);
        let is_open = |id| match blocks.kind(id) {
            // In a record, a plant stands for the ground that it covers.
            BlockKind::Plant => records.is_empty(),
            kind => kind.on(level) != BlockKind::Opaque,
        };
        let has_lamps = |offset| {
            let neighbour = node.offset(offset);
            records.iter().any(|it| it.0 == neighbour && !it.1.glows.is_empty())
                || generated.iter().any(|lamp| lamp.0 >> NODE_SIZE.ilog2() == neighbour.coords())
        };
        self.medium.read(self.simd, &around, |n, id| {
            let offset = at(n / 9, n % 3, n / 3 % 3) - 1;
            if offset == IVec3::ZERO || is_open(id) && has_lamps(offset) { open } else { 0 }
        });
        let mut own = [[0; PADDED]; PADDED];
        for &id in volume.palette.iter().filter(|&&id| is_open(id)) {
            let voxels = volume.voxels_of(id);
            own.as_flattened_mut()
                .iter_mut()
                .zip(voxels.as_flattened())
                .for_each(|(all, word)| *all |= word);
        }
        self.medium.replace_padded_node(&own);

        for (holder, record) in records {
            for glow in &record.glows {
                let [x, y, z] = glow.place.coords();
                let local = holder.min_voxel() - node.min_voxel() + at(x, y, z);
                self.add_lamp(local, glow.emission_on(level));
            }
        }
        for &(voxel, emission) in generated {
            self.add_lamp(voxel.wrapping_sub(node.min_voxel()), emission.map(|it| it.min(15)));
        }
        for &id in &volume.palette {
            let emission = blocks.generated(id).emission();
            if emission != [0; 3] {
                let voxels = volume.voxels_of(id);
                for (x, z) in (0..PADDED * PADDED).map(|n| (n / PADDED, n % PADDED)) {
                    for y in ones(voxels[x][z] & ((1 << PADDED) - 1)) {
                        self.add_lamp(at(x, y as usize, z) - 1, emission);
                    }
                }
            }
        }
        self.packer.start();
        Some(self.finish_with_lamps()).filter(|light| !light.is_dark())
    }

    /// A lamp that rounding has buried in the ground shines from the voxel above.
    fn add_lamp(&mut self, local: IVec3, emission: [u8; 3]) {
        let at = local + MARGIN as i32;
        if at.min_element() > 0 && at.max_element() < WIDE as i32 - 2 {
            let [own, above] = [at, at + IVec3::Y].map(|at| at.as_u8vec3().to_array());
            let is_buried = !self.medium.lets_in(own) && self.medium.lets_in(above);
            self.medium.lamps.push(Lamp { at: if is_buried { above } else { own }, emission });
        }
    }
}
