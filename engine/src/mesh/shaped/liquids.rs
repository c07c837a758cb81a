//! Writes the faces of liquids that do not fill their voxels.
//!
//! The height of a corner depends only on the four voxels around it and the four above those, so
//! neighbours agree on it. It is the top of the voxel if any of the four is full, or has liquid above it.
//! A full voxel therefore stays a cube, and is merged with the others.

use glam::IVec3;

use super::{Cell, Output, Scene, ShapedQuad, models::Model};
use crate::{
    mesh::{QuadGroup, classes::Class},
    model::{BlockKind, Face},
};

impl<'a> Scene<'a> {
    fn is(self, class: Class, at: IVec3) -> bool {
        let column = self.cells.set(class).map(|set| set.column(at.x as isize, at.z as isize));
        column.is_some_and(|column| column >> (at.y + 1) & 1 == 1)
    }

    fn model_at(self, at: IVec3) -> Option<&'a Model> {
        let cell = Cell::at(at.x as isize, at.y as isize, at.z as isize);
        self.is(Class::Shaped, at).then(|| self.model(cell))
    }

    /// How far the surface is below the top at the lowest corner in x and z of the voxel `at`, in 256ths.
    fn drop_at(self, at: IVec3) -> u8 {
        let (mut sum, mut count) = (0, 0);
        for voxel in [(0, 0), (1, 0), (0, 1), (1, 1)].map(|(x, z)| at - IVec3::new(x, 0, z)) {
            if self.is(Class::Liquid, voxel) {
                let low = self.model_at(voxel).filter(|model| model.kind == BlockKind::Liquid);
                match low.filter(|_| !self.is(Class::Liquid, voxel + IVec3::Y)) {
                    Some(model) => (sum, count) = (sum + u32::from(16 - model.height), count + 1),
                    None => return 0,
                }
            }
        }
        (16 * sum / count) as u8
    }

    #[inline(never)]
    pub(super) fn low_liquid(self, voxel: [u32; 3], model: &Model, out: &mut Output) {
        let at = IVec3::from(voxel.map(|v| v as i32));
        let drops = [0, 1].map(|x| [0, 1].map(|z| self.drop_at(at + IVec3::new(x, 0, z))));
        for face in Face::ALL {
            let front = at + face.normal();
            let is_closed =
                [Class::Opaque, Class::Translucent].iter().any(|&it| self.is(it, front))
                    || self.model_at(front).is_some_and(|it| it.closed.contains(face.opposite()));
            let is_on_side = face != Face::PosY || drops == [[0; 2]; 2];
            if self.is(Class::Liquid, front) || is_closed && is_on_side {
                continue;
            }
            let drops = [0, 1, 2, 3].map(|corner| {
                let mut end = [usize::from(face.is_positive()); 3];
                (end[face.plane_axes()[0]], end[face.plane_axes()[1]]) = (corner % 2, corner / 2);
                if end[1] == 1 { drops[end[0]][end[2]] } else { 0 }
            });
            let quad = ShapedQuad::liquid(voxel, model.block, face, drops);
            out.groups[QuadGroup::Liquid.index()].push(quad);
            out.heights |= 1 << voxel[1];
        }
    }
}
