//! A box of the world as the peers take it: a byte for each block, with y running fastest, inside a wall of rock.

use farvox::{
    Blocks, Level, NodePos, Probe,
    glam::{IVec3, ivec3},
};

pub const ROCK: u8 = 15;

#[derive(Clone)]
pub struct Grid {
    /// The lowest block, and the size, of the box with its wall.
    pub min: IVec3,
    pub size: IVec3,
    pub opacity: Vec<u8>,
    /// Each with its index and its emission. Having the list spares the peers a search.
    pub lamps: Vec<(u32, [u8; 3])>,
    /// The sky, red, green and blue.
    pub light: [Vec<u8>; 4],
}

impl Grid {
    /// Copies `chunks` chunks along each axis from `first`. Nothing may be above them.
    pub fn new(probe: &mut Probe, blocks: &Blocks, first: NodePos, chunks: IVec3) -> Self {
        let (min, size) = (first.min_block() - 1, chunks * 32 + 2);
        let count = size.element_product() as usize;
        let light = [(); 4].map(|()| vec![0; count]);
        let mut grid = Self { min, size, opacity: vec![ROCK; count], lamps: Vec::new(), light };
        for chunk in chunks_from(first, chunks) {
            for at in blocks_of(chunk) {
                let id = probe.block(at).expect("the world is in memory");
                let (block, index) = (blocks.get(id).expect("it is in the table"), grid.index(at));
                grid.opacity[index] = block.opacity();
                grid.lamps.extend(
                    (block.emission() != [0; 3]).then_some((index as u32, block.emission())),
                );
            }
        }
        grid
    }

    #[inline]
    pub fn index(&self, at: IVec3) -> usize {
        let local = at - self.min;
        ((local.x * self.size.z + local.z) * self.size.y + local.y) as usize
    }

    pub fn position(&self, index: u32) -> IVec3 {
        let (index, IVec3 { y, z, .. }) = (index as i32, self.size);
        self.min + ivec3(index / y / z, index % y, index / y % z)
    }

    /// Whether the wall is too far from `at` to matter.
    pub fn is_deep_inside(&self, at: IVec3) -> bool {
        (at - self.min).min(self.min + self.size - 1 - at).min_element() > 14
    }
}

pub fn chunks_from(first: NodePos, count: IVec3) -> impl Iterator<Item = NodePos> {
    let at = move |n: i32| ivec3(n / count.y / count.z, n % count.y, n / count.y % count.z);
    (0..count.element_product()).map(move |n| NodePos::new(Level::FULL, first.coords() + at(n)))
}

pub fn blocks_of(chunk: NodePos) -> impl Iterator<Item = IVec3> {
    (0..1 << 15).map(move |n| chunk.min_block() + ivec3(n >> 10, n & 31, n >> 5 & 31))
}
