//! The chunks of the old world that a migration carries over.

use std::{ops::Range, sync::Arc};

use glam::{IVec2, IVec3, Vec3Swizzles};
use rustc_hash::FxHashMap;

use super::land::chunk_at;
use crate::{
    edit::{footprint::Footprint, generated::GeneratedCache, piece::check_in_world},
    model::{
        BlockId, Blocks, Error, Generator, Level, NodePos, Record, SaveError, SaveErrorKind,
        voxels::Voxels,
    },
    save::{Archive, Save},
};

const MOST_KEPT: u64 = 1 << 22;
const GENERATED_CACHE_BYTES: usize = 16 << 20;

pub(super) struct OldWorld {
    pub archive: Archive,
    pub generator: Option<OldGenerator>,
    /// For each column, the heights of its edited and kept chunks, rising.
    heights: FxHashMap<IVec2, Vec<i32>>,
}

pub(super) struct OldGenerator {
    pub cache: GeneratedCache,
    /// For each of its blocks, the id in the new world.
    ids: Vec<BlockId>,
}

impl OldGenerator {
    pub fn chunk(&self, chunk: NodePos) -> Arc<Voxels> {
        let voxels = self.cache.node(chunk);
        let palette = voxels.view().palette.iter().map(|id| self.ids[usize::from(id.index())]);
        Voxels::new(palette.collect(), voxels.view().planes.into()).into()
    }
}

impl OldWorld {
    /// It appends the old world's blocks to `blocks`, and gives records in those ids.
    pub fn open(
        save: &Save,
        blocks: &mut Blocks,
        generator: Option<Arc<dyn Generator>>,
        boxes: &[[IVec3; 2]],
    ) -> Result<Self, Error> {
        let kept = footprints(boxes)?;
        let archive = save.archive(blocks, true)?;
        let identity = save.identity().expect("a world that has records is not new").clone();
        let generator = match generator {
            None if boxes.is_empty() => None,
            None => return Err(Error::OldGeneratorNeeded { identity }),
            Some(other) if other.identity() != identity => {
                let other = other.identity();
                let message = format!("the old world was made with {identity}, not {other}");
                return Err(SaveError::new(SaveErrorKind::OtherGenerator, message).into());
            }
            Some(generator) => {
                let own = Arc::new(generator.blocks());
                let ids = own.iter().map(|(_, block)| {
                    blocks.id_of(block).map_or_else(|| blocks.append(block.clone()), Ok)
                });
                let ids = ids.collect::<Result<_, _>>()?;
                let cache = GeneratedCache::new(generator, own, GENERATED_CACHE_BYTES);
                Some(OldGenerator { cache, ids })
            }
        };
        let mut heights = FxHashMap::<_, Vec<_>>::default();
        let edited = archive.all_nodes(Level::FULL)?;
        for chunk in edited.into_iter().chain(kept.iter().flat_map(Footprint::chunks)) {
            heights.entry(chunk.coords().xz()).or_default().push(chunk.coords().y);
        }
        for heights in heights.values_mut() {
            heights.sort_unstable();
            heights.dedup();
        }
        Ok(Self { archive, generator, heights })
    }

    /// The columns that have such chunks.
    pub fn columns(&self) -> Vec<IVec2> {
        let mut columns = Vec::from_iter(self.heights.keys().copied());
        super::land::sort_by_tile(&mut columns);
        columns
    }

    fn heights(&self, column: IVec2) -> &[i32] {
        self.heights.get(&column).map_or(&[], |heights| heights)
    }

    pub fn chunks(&self, column: IVec2) -> impl Iterator<Item = NodePos> {
        self.heights(column).iter().map(move |&y| chunk_at(column, y))
    }

    pub fn contains(&self, chunk: NodePos) -> bool {
        self.heights(chunk.coords().xz()).binary_search(&chunk.coords().y).is_ok()
    }

    /// The unbroken stacks of chunks in `column`, from the bottom up.
    pub fn stacks(&self, column: IVec2) -> impl Iterator<Item = Range<i32>> {
        let runs = self.heights(column).chunk_by(|below, above| below + 1 == *above);
        runs.map(|run| run[0]..run[run.len() - 1] + 1)
    }

    /// Any chunk as the old world has it. `None` if that takes the generator, and there is none.
    pub fn read(&self, chunk: NodePos) -> Result<Option<Arc<Record>>, Error> {
        let generated = |it: &OldGenerator| Record::chunk(it.chunk(chunk), Box::default()).into();
        Ok(self.archive.read(chunk)?.or_else(|| self.generator.as_ref().map(generated)))
    }
}

fn footprints(boxes: &[[IVec3; 2]]) -> Result<Vec<Footprint>, Error> {
    boxes.iter().try_for_each(|&corners| check_in_world(corners))?;
    let all = Vec::from_iter(boxes.iter().map(|[min, max]| Footprint::Box(min >> 5, max >> 5)));
    match all.iter().map(Footprint::count).fold(0, u64::saturating_add) {
        ..=MOST_KEPT => Ok(all),
        chunks => Err(Error::EditTooLarge { chunks, limit: MOST_KEPT }),
    }
}
