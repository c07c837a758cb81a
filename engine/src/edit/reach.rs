//! Which meshes a change to a node makes out of date.

use glam::IVec3;

use crate::model::voxels::{Plane, SIZE, planes::union};

/// Which of the 27 nodes around one, itself too, have a changed voxel in their padded volume.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Reach(u32);

impl Reach {
    pub const ALL: Self = Self((1 << 27) - 1);

    pub fn of(changed: &Plane) -> Self {
        let mut any_x = [0; SIZE];
        for row in changed {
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
        Self(bits)
    }

    /// Whether no voxel changed.
    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// The nodes, as offsets from the one that changed.
    pub fn offsets(self) -> impl Iterator<Item = IVec3> {
        (0..27)
            .filter(move |n| self.0 >> n & 1 == 1)
            .map(|n| 1 - IVec3::new(n / 9, n % 3, n / 3 % 3))
    }
}
