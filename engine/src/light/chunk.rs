//! The light of one chunk.

use std::sync::Arc;

use crate::model::{
    Light,
    voxels::{Plane, planes::index_of},
};

/// The four bits of one channel's brightness, from the lowest.
pub(super) type Channel = [Plane; 4];

/// A channel that is dark all over takes no memory, and equal colours share theirs.
pub(crate) struct ChunkLight {
    pub(super) sky: Option<Arc<Channel>>,
    pub(super) colours: [Option<Arc<Channel>>; 3],
}

impl ChunkLight {
    pub fn get(&self, x: usize, y: usize, z: usize) -> Light {
        let brightness = |channel: &Option<Arc<Channel>>| {
            let planes = channel.as_deref().map_or(&[][..], |planes| planes);
            index_of(planes.iter().map(|plane| plane[x][z] >> y & 1 == 1)) as u8
        };
        Light::new(brightness(&self.sky), self.colours.each_ref().map(brightness))
    }
}
