//! Tests a generator against what the engine asks of it.

use std::{
    collections::BTreeSet,
    fmt,
    panic::{AssertUnwindSafe, catch_unwind},
};

use farvox::{
    Area, BlockId, BlockKind, Blocks, Generator, Level, NODE_SIZE, NodePos, Volume,
    glam::{IVec2, IVec3, USizeVec3, Vec3Swizzles, ivec3},
};

use crate::area::columns;

const SIDE: usize = NODE_SIZE as usize;
/// The coarsest level of the default view.
const LAST_LEVEL: u8 = 8;
/// The most nodes that are checked in a column at its top, at its bottom and around the given height.
const NODES_AT_EACH: i32 = 3;

/// What [`check_generator`] has found, and where.
#[derive(Clone, Debug)]
pub struct GeneratorFault {
    kind: GeneratorFaultKind,
    level: Level,
    voxel: IVec3,
    detail: String,
}

/// Which rule a generator breaks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum GeneratorFaultKind {
    /// A voxel is not what the bounds promise. The engine would cut it off.
    OutsideBounds,
    /// A node's padding is not what its neighbour holds. That leaves holes or walls between them.
    Padding,
    /// A voxel depends on something besides its level and position, such as the surveyed area or a counter.
    Impure,
    /// The surface of a level lies several voxels from that of the level below. The land would jump.
    Drift,
    /// A voxel's block is not in the generator's table.
    UnknownBlock,
    /// The generator panics.
    Panic,
}

impl GeneratorFault {
    /// Which rule is broken.
    pub fn kind(&self) -> GeneratorFaultKind {
        self.kind
    }

    /// The level on which it shows.
    pub fn level(&self) -> Level {
        self.level
    }

    /// The voxel of that level.
    pub fn voxel(&self) -> IVec3 {
        self.voxel
    }
}

impl fmt::Display for GeneratorFault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (level, IVec3 { x, y, z }) = (self.level.index(), self.voxel);
        write!(f, "at voxel {x},{y},{z} of level {level}")?;
        if level > 0 {
            let IVec3 { x, y, z } = self.voxel << level;
            write!(f, " (block {x},{y},{z})")?;
        }
        write!(f, ": {}", self.detail)
    }
}

impl std::error::Error for GeneratorFault {}

/// Tests `generator` on the levels 0 to 8, in the four columns of nodes that are nearest to the block `around`.
/// Call it in a game's tests, with a place in each kind of land and at each kind of structure.
///
/// In each column it fills the nodes at both ends of the bounds, those just outside, and those near `around`.
///
/// ```
/// use farvox_worldgen::{HeightField, check_generator};
///
/// let hills = HeightField::new(|x, z| 30.0 * (x / 90.0).sin() * (z / 70.0).cos());
/// check_generator(&hills, [100, 0, -40].into()).unwrap();
/// ```
///
/// # Errors
/// The first fault, from the finest level up.
pub fn check_generator(generator: &dyn Generator, around: IVec3) -> Result<(), GeneratorFault> {
    let checker = Checker { generator, blocks: generator.blocks() };
    for level in (0..=LAST_LEVEL).filter_map(Level::new) {
        let first = NodePos::containing(level, around - level.node_size() / 2).coords();
        for by in [IVec3::ZERO, IVec3::X, IVec3::Z, ivec3(1, 0, 1)] {
            let column = NodePos::new(level, first + by);
            for node in guarded(column, || Ok(checker.nodes(column)))? {
                guarded(node, || checker.check(node))?;
            }
        }
    }
    Ok(())
}

fn fault(kind: GeneratorFaultKind, node: NodePos, voxel: IVec3, detail: String) -> GeneratorFault {
    GeneratorFault { kind, level: node.level(), voxel, detail }
}

fn guarded<T>(
    node: NodePos,
    work: impl FnOnce() -> Result<T, GeneratorFault>,
) -> Result<T, GeneratorFault> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        let text = farvox::panic_message(&*panic);
        let detail = format!("the generator panics in or beside the node that starts here: {text}");
        Err(fault(GeneratorFaultKind::Panic, node, node.min_voxel(), detail))
    })
}

/// Each voxel of `volume` with its position in the world.
fn voxels(volume: &Volume) -> impl Iterator<Item = (IVec3, BlockId)> {
    let size = volume.size();
    (0..size.pow(3)).map(move |n| {
        let at = USizeVec3::new(n / size / size, n % size, n / size % size);
        (volume.min() + at.as_ivec3(), volume.get(at.x, at.y, at.z))
    })
}

fn block_at(volume: &Volume, voxel: IVec3) -> Option<BlockId> {
    let at = (voxel - volume.min()).as_uvec3().as_usizevec3();
    (at.max_element() < volume.size()).then(|| volume.get(at.x, at.y, at.z))
}

struct Checker<'a> {
    generator: &'a dyn Generator,
    blocks: Blocks,
}

impl Checker<'_> {
    /// The nodes to check in the column of `near`.
    fn nodes(&self, near: NodePos) -> Vec<NodePos> {
        let (area, middle) = (Area::under(near), near.coords().y);
        let open = self.generator.survey(area).bounds(area).open();
        let end = |y: i32| (y != i32::MIN && y != i32::MAX).then_some(y >> NODE_SIZE.ilog2());
        let ends = [end(open.start).map(|y| y - 1), Some(middle), end(open.end).map(|y| y - 1)];
        let heights = ends.into_iter().flatten().flat_map(|y| y..y + NODES_AT_EACH);
        let node = |y| NodePos::new(near.level(), near.coords().with_y(y));
        BTreeSet::from_iter(heights).into_iter().map(node).collect()
    }

    fn filled(&self, mut volume: Volume, surveyed: Area) -> Volume {
        self.generator.survey(surveyed).fill(&mut volume);
        volume
    }

    /// `node` as the engine has it: bounds come before voxels.
    fn generated(&self, node: NodePos) -> Volume {
        let (area, mut volume) = (Area::under(node), Volume::new(node));
        let survey = self.generator.survey(area);
        survey.bounds(area).generate(&*survey, &mut volume);
        volume
    }

    fn name(&self, id: BlockId) -> String {
        self.blocks
            .get(id)
            .map_or_else(|| format!("block {}", id.index()), |it| format!("`{}`", it.state()))
    }

    fn check(&self, node: NodePos) -> Result<(), GeneratorFault> {
        use GeneratorFaultKind::*;
        let area = Area::under(node);
        let own = self.filled(Volume::new(node), area);
        let padded = self.filled(Volume::padded(node), area.padded());
        if let Some((at, id)) = voxels(&own).find(|it| self.blocks.get(it.1).is_none()) {
            let detail = format!("{} is not in the generator's table of blocks", self.name(id));
            return Err(fault(UnknownBlock, node, at, detail));
        }
        let compare = |kind, first: &Volume, second: &Volume, when: &str| {
            let mut both =
                voxels(first).filter_map(|(at, id)| Some((at, id, block_at(second, at)?)));
            both.find(|it| it.1 != it.2).map_or(Ok(()), |(at, first, second)| {
                let detail =
                    format!("it is {}, but {} {when}", self.name(first), self.name(second));
                Err(fault(kind, node, at, detail))
            })
        };
        compare(Impure, &own, &self.filled(Volume::new(node), area), "when it is filled again")?;
        let wide = Area::new(node.level(), area.min() - IVec2::new(31, 36), 101);
        compare(Impure, &own, &self.filled(Volume::new(node), wide), "from a wider survey")?;
        self.check_answers(node, wide)?;

        for volume in [&own, &padded] {
            let bounds = self.generator.survey(volume.area()).bounds(volume.area());
            let promised = |(at, id): (IVec3, _)| Some((at, id, bounds.uniform(at.y..at.y + 1)?));
            if let Some((at, id, promised)) =
                voxels(volume).filter_map(promised).find(|it| it.1 != it.2)
            {
                let (found, promised, open) = (self.name(id), self.name(promised), bounds.open());
                let detail = format!("it is {found}, but the bounds {open:?} promise {promised}");
                return Err(fault(OutsideBounds, node, at, detail));
            }
        }
        compare(Padding, &own, &padded, "when its node is filled with padding")?;
        for face in farvox::Face::ALL {
            let neighbour = self.generated(node.neighbour(face));
            compare(
                Padding,
                &padded,
                &neighbour,
                "in its own node, whose neighbour has it as padding",
            )?;
        }
        self.check_drift(&padded)
    }

    /// A survey's ground and lamps must not depend on its area. `wide` holds that of `node`.
    fn check_answers(&self, node: NodePos, wide: Area) -> Result<(), GeneratorFault> {
        let area = Area::under(node);
        let surveys = [area.padded(), wide].map(|it| self.generator.survey(it));
        let impure = |at, what| {
            fault(GeneratorFaultKind::Impure, node, at, format!("{what} differs in a wider survey"))
        };
        for (x, z, _) in columns(area, area) {
            let at = node.min_voxel() + ivec3(x as i32, 0, z as i32);
            if surveys[0].ground(at.xz()) != surveys[1].ground(at.xz()) {
                return Err(impure(at, "`Survey::ground`"));
            }
        }
        if node.level() == Level::FULL {
            return Ok(());
        }
        let [own, other] = surveys.map(|survey| {
            let lamps = survey.lamps(node).into_iter();
            let inside = lamps.filter(|lamp| lamp.0 >> NODE_SIZE.ilog2() == node.coords());
            BTreeSet::from_iter(inside.map(|(at, light)| (at.to_array(), light)))
        });
        let differing = own.symmetric_difference(&other).next();
        differing.map_or(Ok(()), |lamp| Err(impure(lamp.0.into(), "`Survey::lamps`")))
    }

    /// Caves and small things may be missing from a level, so only the top of the ground counts, and only if it is
    /// wrong in a quarter of the columns.
    /// `coarse` is padded.
    fn check_drift(&self, coarse: &Volume) -> Result<(), GeneratorFault> {
        let node = coarse.node();
        let Some(finer) = node.level().index().checked_sub(1).and_then(Level::new) else {
            return Ok(());
        };
        let is_solid = |id| {
            self.blocks
                .get(id)
                .is_some_and(|it| matches!(it.kind(), BlockKind::Opaque | BlockKind::Cutout))
        };
        // Its eight children, and the four under them.
        let children: [Volume; 12] = std::array::from_fn(|n| {
            let corner = USizeVec3::new(n & 1, n >> 2, n >> 1 & 1).as_ivec3() - IVec3::Y;
            self.generated(NodePos::new(finer, node.coords() * 2 + corner))
        });
        let child = |x: usize, y: usize, z: usize| {
            let child = &children[x / SIDE + 2 * (z / SIDE) + 4 * (y / SIDE)];
            is_solid(child.get(x % SIDE, y % SIDE, z % SIDE))
        };
        let wrong = (0..SIDE * SIDE).filter_map(|n| {
            let (x, z) = (n / SIDE, n % SIDE);
            let are_all = |mut heights: std::ops::Range<usize>, solid| {
                heights.all(|y| (0..4).all(|n| child(2 * x + n / 2, y, 2 * z + n % 2) == solid))
            };
            // With the padding, a solid voxel's index is the height of its top face in the node.
            let top = (1..SIDE + 2).rfind(|&y| is_solid(coarse.get(x + 1, y, z + 1))).unwrap_or(0);
            let fine_top = SIDE + 2 * top;
            let is_high = (1..=SIDE).contains(&top) && are_all(fine_top - 6..3 * SIDE, false);
            let is_low = top + 3 <= SIDE && are_all(fine_top..fine_top + 6, true);
            (is_high || is_low).then(|| (USizeVec3::new(x, top, z).as_ivec3(), is_high))
        });
        let wrong: Vec<_> = wrong.collect();
        if wrong.len() < SIDE * SIDE / 4 {
            return Ok(());
        }
        let (at, way) = (node.min_voxel() + wrong[0].0, if wrong[0].1 { "above" } else { "below" });
        let detail = format!(
            "the ground is 3 voxels or more {way} that of level {}, as in {} of the 1024 columns from {}",
            finer.index(),
            wrong.len(),
            node.min_voxel().xz(),
        );
        Err(fault(GeneratorFaultKind::Drift, node, at, detail))
    }
}
