//! Which meshes, and whose light, a change to a node makes out of date.

use glam::IVec3;

use crate::{
    light::lit_from,
    model::{
        NodePos, Span,
        voxels::{Plane, SIZE, planes::union},
    },
};

/// Which of the 27 nodes around one, itself too, have a changed voxel in their padded volume.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Reach {
    nodes: u32,
    /// By x, y and z, a bit for each coordinate that a changed voxel has.
    coords: [u32; 3],
}

impl Reach {
    pub const ALL: Self = Self { nodes: (1 << 27) - 1, coords: [!0; 3] };

    pub fn of(changed: &Plane) -> Self {
        let (mut any_x, mut xs) = ([0; SIZE], 0);
        for (x, row) in changed.iter().enumerate() {
            xs |= u32::from(union(row) != 0) << x;
            for z in 0..SIZE {
                any_x[z] |= row[z];
            }
        }
        let mut bits = 0;
        for row in [&changed[0], &any_x, &changed[SIZE - 1]] {
            for column in [row[0], union(row), row[SIZE - 1]] {
                bits = bits << 3 | (column & 1) << 2 | u32::from(column != 0) << 1 | column >> 31;
            }
        }
        let zs = (0..SIZE).fold(0, |zs, z| zs | u32::from(any_x[z] != 0) << z);
        Self { nodes: bits, coords: [xs, union(&any_x), zs] }
    }

    /// Whether no voxel changed.
    pub fn is_empty(self) -> bool {
        self.nodes == 0
    }

    /// The chunks whose light can change if this is the reach of `chunk`. The sky falls as far as it likes, so those
    /// just below are always among them.
    pub fn light(self, chunk: NodePos) -> Span {
        let [xs, ys, zs] = self.coords;
        lit_from(chunk, [xs, ys | 1, zs])
    }

    /// The nodes, as offsets from the one that changed.
    pub fn offsets(self) -> impl Iterator<Item = IVec3> {
        (0..27)
            .filter(move |n| self.nodes >> n & 1 == 1)
            .map(|n| 1 - IVec3::new(n / 9, n % 3, n / 3 % 3))
    }
}
