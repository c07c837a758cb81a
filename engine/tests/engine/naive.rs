//! A mesher that looks at one face at a time: the oracle for the real one.

use farvox::{
    BlockId, BlockKind, Blocks, Face, Level, Mesh, QuadGroup,
    glam::{IVec3, UVec3},
};

/// One voxel face: its group's place in a mesh, its direction, voxel, block and corner occlusion,
/// and whether it is a divider.
pub type UnitFace = (usize, usize, [i32; 3], BlockId, [u8; 4], bool);

fn place(group: QuadGroup) -> usize {
    QuadGroup::all().position(|other| other == group).unwrap()
}

/// The faces of a node, sorted. `block_at` takes positions from −1 to 32.
pub fn faces(level: Level, blocks: &Blocks, block_at: impl Fn(IVec3) -> BlockId) -> Vec<UnitFace> {
    use BlockKind::{Cutout, Liquid, Opaque, Plant, Translucent};
    let kind_at = |voxel| match blocks.get(block_at(voxel)).unwrap().kind() {
        Cutout if level != Level::FULL => Opaque,
        Plant if level != Level::FULL => BlockKind::Empty,
        kind => kind,
    };
    let colour = |voxel| blocks.get(block_at(voxel)).unwrap().colour(Face::PosY);
    let shades = |voxel| u8::from(matches!(kind_at(voxel), Opaque | Cutout));
    let mut found = Vec::new();
    for voxel in (0..32 * 32 * 32).map(|i| IVec3::new(i / 1024, i / 32 % 32, i % 32)) {
        let own = kind_at(voxel);
        for face in Face::ALL {
            let front = voxel + face.normal();
            let on_border = !(0..32).contains(&front[face.axis()]);
            let divides = matches!(own, Translucent | Liquid)
                && kind_at(front) == own
                && block_at(front) != block_at(voxel)
                && (own == Translucent || colour(front) != colour(voxel));
            let is_submerged = || matches!(kind_at(front + IVec3::Y), Liquid | Plant);
            let group = match (own, kind_at(front)) {
                (Plant, _) if matches!(face, Face::PosX | Face::PosZ) => QuadGroup::Plant,
                (Translucent, _) if divides => QuadGroup::Translucent,
                (Liquid, _) if divides => QuadGroup::Liquid,
                (Liquid, Plant) if face != Face::PosY && is_submerged() => continue,
                (Opaque, Opaque) | (Cutout, Opaque | Cutout) if on_border => QuadGroup::Cap(face),
                (_, Opaque) | (Cutout, Cutout) | (Liquid, Liquid) => continue,
                (Translucent | Liquid, Translucent) => continue,
                (Opaque, _) => QuadGroup::Opaque(face),
                (Cutout, _) => QuadGroup::Cutout,
                (Translucent, _) => QuadGroup::Translucent,
                (Liquid, _) => QuadGroup::Liquid,
                _ => continue,
            };
            let [u, v] = face.plane_axes().map(|axis| IVec3::AXES[axis]);
            let corners = [(-u, -v), (u, -v), (-u, v), (u, v)].map(|(u, v)| match group {
                QuadGroup::Opaque(_) | QuadGroup::Cutout => {
                    match shades(front + u) + shades(front + v) {
                        2 => 3,
                        sides => sides + shades(front + u + v),
                    }
                }
                _ => 0,
            });
            found.push((
                place(group),
                face.index(),
                voxel.into(),
                block_at(voxel),
                corners,
                divides,
            ));
        }
    }
    found.sort_unstable();
    found
}

/// The faces that the quads of `mesh` cover, sorted, with the occlusion that a rasteriser would
/// interpolate at their corners.
pub fn unmerge(mesh: &Mesh) -> Vec<UnitFace> {
    let mut found = Vec::new();
    for group in QuadGroup::all() {
        for quad in mesh.group(group) {
            let ([width, height], face) = (quad.size(), quad.face());
            let [u, v] = face.plane_axes().map(|axis| UVec3::AXES[axis]);
            let [a, b, c, d] = quad.occlusion();
            assert!(width == 1 || (a, c) == (b, d), "{quad:?} stretches its occlusion along u");
            assert!(height == 1 || (a, b) == (c, d), "{quad:?} stretches its occlusion along v");
            for n in 0..width * height {
                let voxel = (quad.voxel() + u * (n % width) + v * (n / width)).as_ivec3();
                let (block, divides) = (quad.block(), quad.is_divider());
                found.push((
                    place(group),
                    face.index(),
                    voxel.into(),
                    block,
                    [a, b, c, d],
                    divides,
                ));
            }
        }
    }
    found.sort_unstable();
    found
}

/// Panics with the first difference, in place of two lists of thousands.
pub fn assert_same(actual: &[UnitFace], expected: &[UnitFace], what: &str) {
    let pairs = actual.iter().zip(expected);
    assert_eq!(pairs.into_iter().find(|(a, b)| a != b), None, "{what}");
    assert_eq!(actual.len(), expected.len(), "{what}");
}
