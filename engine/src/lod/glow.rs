//! Carries lamps up the levels, for as long as they are not buried.

use glam::{IVec3, USizeVec3};

use super::{Around, HALF, Rect, Sources};
use crate::model::{
    BlockId, BlockKind, Face, Glow, Level, NODE_SIZE, Place, Simd,
    voxels::{Mapping, SIZE, planes::ones},
};

/// Appends a glow for each lamp of the child under these `columns` of an octant. Several can have the same place.
/// Only a child that has a record has any: a generator gives its own in `Survey::lamps`.
pub(crate) fn add_glows(
    around: &Around<'_>,
    columns: Rect,
    sources: Sources<'_>,
    out: &mut Vec<Glow>,
) {
    let (child, blocks) = (around.stack(1, 1)[1], sources.blocks);
    let level = child.node.level();
    let Some(record) = child.record().filter(|_| level.index() < Glow::LAST_LEVEL) else { return };
    let emission = |id: BlockId| blocks.get(id).map_or([0; 3], |block| block.emission());
    let is_open = |at: IVec3| {
        let at = (at + NODE_SIZE).as_usizevec3();
        let (node, local) = (at / SIZE, at % SIZE);
        let voxels = &around.stack(node.x, node.z)[node.y].contents(sources).voxels;
        let id = voxels.get(local.x, local.y, local.z);
        match blocks.kind(id) {
            BlockKind::Opaque => {
                level == Level::FULL && blocks.get(id).is_some_and(|it| !it.is_cube())
            }
            BlockKind::Liquid => emission(id) == [0; 3],
            _ => true,
        }
    };
    let corner = (child.node.coords() & 1).as_usizevec3() * HALF;
    let mut carry = |glow: Glow| {
        let own = USizeVec3::from(glow.place.coords());
        let mut near = [IVec3::ZERO].into_iter().chain(Face::ALL.map(Face::normal));
        if columns.contains(own.x / 2, own.z / 2) && near.any(|by| is_open(own.as_ivec3() + by)) {
            let coarse = corner + own / 2;
            out.push(Glow { place: Place::new(coarse.x, coarse.y, coarse.z), ..glow });
        }
    };
    record.glows.iter().copied().for_each(&mut carry);

    let voxels = record.voxels.view();
    let emits = |&id: &BlockId| emission(id) != [0; 3];
    if level == Level::FULL && voxels.palette.iter().any(emits) && child.has_changes(sources) {
        let values = Vec::from_iter(voxels.palette.iter().map(|id| u32::from(emits(id))));
        let (simd, mut mapping) = (Simd::detect(), Mapping::sparse(&values, 1));
        for x in 2 * columns.min.x as usize..2 * columns.max.x as usize {
            let lamps = simd.run(
                #[inline(always)]
                || mapping.row(simd, voxels.planes, x)[0].0,
            );
            for (z, y) in
                (0..SIZE).flat_map(|z| ones(lamps[z].into()).map(move |y| (z, y as usize)))
            {
                carry(Glow::lamp(Place::new(x, y, z), emission(voxels.get(x, y, z))));
            }
        }
    }
}

/// Sorts glows by their places, and adds up those that have the same.
pub(crate) fn merge_glows(glows: &mut Vec<Glow>) {
    glows.sort_unstable_by_key(|glow| glow.place);
    glows.dedup_by(|next, first| {
        let is_same = next.place == first.place;
        if is_same {
            first.add(*next);
        }
        is_same
    });
}
