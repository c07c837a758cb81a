//! What a patch becomes on the levels above 0, for generators.

use std::sync::Arc;

use glam::{IVec3, UVec3};
use rustc_hash::FxHashMap;

use super::{
    Patch,
    climb::{BesideDamage, NodeContent, gather},
    stale::{Change, Stale},
};
use crate::{
    lod::{Sources, Workspace},
    model::{
        Block, BlockId, BlockKind, Blocks, Error, Level, NODE_SIZE, NodePos, Record, Turn,
        voxels::{
            Canvas, SIZE, Voxels, VoxelsRef,
            planes::{NONE, ones},
        },
    },
};

/// One level of a [`Patch`], from [`Patch::levels`]. Positions are in voxels of that level.
#[derive(Clone, Debug, Default)]
pub struct CoarsePatch {
    voxels: Vec<(IVec3, BlockId)>,
    lamps: Vec<(IVec3, [u8; 3])>,
}

impl CoarsePatch {
    /// The voxels that it changes.
    pub fn voxels(&self) -> &[(IVec3, BlockId)] {
        &self.voxels
    }

    /// Its lamps, as [`Survey::lamps`](crate::Survey::lamps) gives them.
    pub fn lamps(&self) -> &[(IVec3, [u8; 3])] {
        &self.lamps
    }

    fn add(&mut self, node: NodePos, record: &Record, plain: &Plain, blocks: &Blocks) {
        let at =
            |[x, y, z]: [usize; 3]| node.min_voxel() + IVec3::new(x as i32, y as i32, z as i32);
        let changed = Canvas::difference(record.voxels.view(), plain.voxels(node).view());
        for (x, z) in (0..SIZE * SIZE).map(|n| (n / SIZE, n % SIZE)) {
            for y in ones(changed[x][z].into()).map(|y| y as usize) {
                let block = record.voxels.get(x, y, z);
                // A generator's plant is air above level 0.
                if block != plain.ground && blocks.kind(block) != BlockKind::Plant {
                    self.voxels.push((at([x, y, z]), block));
                }
            }
        }
        let lamps = record.glows.iter();
        let lamps = lamps.map(|glow| (at(glow.place.coords()), glow.emission_on(node.level())));
        self.lamps.extend(lamps.filter(|lamp| lamp.1 != [0; 3]));
    }
}

/// Level ground that ends at y = 0.
struct Plain {
    ground: BlockId,
    below: Arc<Voxels>,
    above: Arc<Voxels>,
}

impl Plain {
    fn new(ground: BlockId) -> Self {
        let filled = |block| Arc::new(Canvas::new(VoxelsRef::filled(&block)).pack());
        Self { ground, below: filled(ground), above: filled(BlockId::AIR) }
    }

    fn voxels(&self, node: NodePos) -> Arc<Voxels> {
        if node.coords().y < 0 { self.below.clone() } else { self.above.clone() }
    }
}

impl Patch {
    /// What the patch becomes on each level from 1 to `last`, by the rule that carries edits up the levels.
    ///
    /// It is pasted on level ground that ends at y = 0, with its lowest corner at 0, `-buried`, 0.
    ///
    /// # Errors
    /// [`Error::UnknownBlock`]: `blocks` lacks one of its blocks. It also fails if `blocks` has no room for one more.
    pub fn levels(
        &self,
        blocks: &Blocks,
        buried: u16,
        last: Level,
    ) -> Result<Vec<CoarsePatch>, Error> {
        for block in self.blocks() {
            blocks.turned(block, Turn::NONE)?;
        }
        let mut blocks = blocks.clone();
        let plain = Plain::new(blocks.add(Block::new("farvox:ground", [128; 3]))?);
        let (generated, workspace) = (|node| plain.voxels(node), Workspace::default());
        let sources = Sources { generated: &generated, blocks: &blocks, workspace: &workspace };

        let mut records = self.chunks(IVec3::NEG_Y * i32::from(buried), &plain);
        let mut changes: Vec<_> = records.keys().copied().map(Change::whole).collect();
        let mut levels = Vec::new();
        for _ in 0..last.index() {
            let read = |node| NodeContent::new(&Ok(records.get(&node).cloned()));
            let families = gather(&Stale::above(changes), BesideDamage::Derive, None, read)?;
            let mut level = CoarsePatch::default();
            (records, changes) = Default::default();
            for update in families.iter().filter_map(|family| family.derive(sources)) {
                changes.push(update.change);
                if let Some(record) = update.record {
                    level.add(update.change.node, &record, &plain, &blocks);
                    records.insert(update.change.node, record);
                }
            }
            levels.push(level);
        }
        Ok(levels)
    }

    /// The chunks that the patch changes when its lowest corner is at `corner`.
    fn chunks(&self, corner: IVec3, plain: &Plain) -> FxHashMap<NodePos, Arc<Record>> {
        let mut canvases = FxHashMap::<NodePos, Box<Canvas>>::default();
        let size = self.size();
        for (x, z) in (0..size.x).flat_map(|x| (0..size.z).map(move |z| (x, z))) {
            for cell in (0..size.y).map(|y| UVec3::new(x, y, z)) {
                let Some(block) = self.get(cell) else { continue };
                let at = corner + cell.as_ivec3();
                let node = NodePos::containing(Level::FULL, at);
                let new = || Box::new(Canvas::new(plain.voxels(node).view()));
                let [x, y, z] = (at & (NODE_SIZE - 1)).as_usizevec3().to_array();
                canvases.entry(node).or_insert_with(new).paint_column(x, z, 1 << y, block);
            }
        }
        let changed = canvases.into_iter().filter(|(_, canvas)| *canvas.changed() != NONE);
        let record =
            |canvas: &Canvas| Arc::new(Record::chunk(canvas.pack().into(), Box::default()));
        changed.map(|(node, canvas)| (node, record(&canvas))).collect()
    }
}
