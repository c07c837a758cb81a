//! Trees whose coarse voxels each agree with one of their children.
//!
//! All that decides a plot's tree is taken at the block that the plot's voxel of level 3 samples,
//! which every finer level samples too. No other plot's crown reaches that block, so from level 3
//! up a column needs to know only its own plot.

use farvox::glam::IVec2;
use farvox::{Area, Level, Volume};

use super::cover::Cover;
use crate::area::WIDTH;
use crate::blocks::id;
use crate::nature::plots::{
    CANOPY_HEIGHT, CLOSED_CANOPY, LAST_LEVEL_WITH_LONE_TREES, PLOT_SHIFT, Plots, grows, mix,
    variant,
};
use crate::nature::species::{REACH, Shape, Species, is_tree, leaves};
use crate::sampling::{first_voxel_from, nearest_border, sampled_block};

/// The level on which a voxel is a plot. Below it trees have shapes.
const PLOT_LEVEL: Level = Level::new(PLOT_SHIFT).unwrap();
/// A trunk stands up to this many blocks from its plot's sample, along each axis.
const JITTER: i32 = 2;

#[derive(Clone, Copy)]
pub(super) struct Tree {
    /// The trunk's block.
    at: IVec2,
    /// The first block above the ground at the plot's sample.
    foot: i32,
    species: u8,
    variant: u8,
}

/// The voxels around an area of `level` that hold the sample of a plot whose tree reaches into it.
pub(super) fn margin(level: Level) -> usize {
    if level < PLOT_LEVEL { ((REACH + JITTER - 1) >> level.index()) as usize + 1 } else { 0 }
}

/// The trees of the plots that `cover` samples, if they have shapes on `level`.
pub(super) fn shaped(plots: &Plots, cover: &Cover, level: Level) -> Box<[Tree]> {
    if level >= PLOT_LEVEL {
        return Box::default();
    }
    let [xs, zs] = [0, 1].map(|axis| {
        let points = cover.points[axis].iter().enumerate();
        points.filter(|&(_, &block)| sampled_block(PLOT_LEVEL, block >> PLOT_SHIFT) == block)
    });
    let pairs = xs.flat_map(|(x, _)| zs.clone().map(move |(z, _)| [x, z]));
    pairs.filter_map(|column| Tree::new(plots, cover, column)).collect()
}

/// How many blocks the woods raise a column of `cover` on `level`, and the leaves that top it.
pub(super) fn canopy(
    plots: &Plots,
    cover: &Cover,
    level: Level,
    column: [usize; 2],
) -> (i32, Option<u8>) {
    let i = column[0] * cover.points[1].len() + column[1];
    if level < PLOT_LEVEL || cover.density[i] == 0 || !is_tree(cover.species[i]) {
        return (0, None);
    }
    let (tree, closed) = (Tree::new(plots, cover, column), cover.density[i] > CLOSED_CANOPY);
    // A column still agrees with its child if its height differs by a quarter of its voxel. That
    // lets single trees give way to an even canopy, one level at a time.
    let leeway = (level.voxel_size() - PLOT_LEVEL.voxel_size()) / 2;
    let own = tree.map_or(0, |tree| stem(tree.shape(plots)));
    let rise = if closed { CANOPY_HEIGHT as i32 } else { 0 }.clamp(own - leeway, own + leeway);
    let species = match level.index() {
        ..=LAST_LEVEL_WITH_LONE_TREES => tree.map(|tree| tree.species),
        _ => closed.then_some(cover.species[i]),
    };
    (rise, species.map(leaves))
}

/// The height of the crown above the trunk.
fn stem(shape: &Shape) -> i32 {
    32 - shape.crown[0][REACH as usize][REACH as usize].leading_zeros() as i32
}

impl Tree {
    /// The tree of the plot whose sample is `column` of `cover`. Boulders are left out, since they
    /// would stand above the samples.
    fn new(plots: &Plots, cover: &Cover, [x, z]: [usize; 2]) -> Option<Self> {
        let i = x * cover.points[1].len() + z;
        let sample = IVec2::new(cover.points[0][x], cover.points[1][z]);
        let dice = plots.dice(sample.x >> PLOT_SHIFT, sample.y >> PLOT_SHIFT);
        let jitter = |bits: u32| (bits & 31) as i32 * (2 * JITTER + 1) / 32 - JITTER;
        (is_tree(cover.species[i]) && grows(dice, cover.density[i])).then(|| Self {
            at: sample + IVec2::new(jitter(dice), jitter(dice >> 5)),
            foot: cover.bed[i],
            species: mix(dice, cover.species[i]),
            variant: variant(dice),
        })
    }

    fn shape(self, plots: &Plots) -> &Shape {
        plots.shape(self.species, self.variant)
    }

    /// Whether the crown may reach into `area`.
    fn reaches(self, area: Area) -> bool {
        let [first, last] = [-REACH, REACH].map(|by| (self.at + by) >> area.level().index());
        last.cmpge(area.min()).all() && first.cmplt(area.min() + area.size() as i32).all()
    }

    /// The first voxel of `level` above the tree.
    fn top(self, plots: &Plots, level: Level) -> i32 {
        ((self.foot + self.shape(plots).height - 1) >> level.index()) + 1
    }
}

/// The first voxel above all of `trees` that reach into `area`.
pub(super) fn top(plots: &Plots, trees: &[Tree], area: Area) -> i32 {
    let tops = trees.iter().filter(|tree| tree.reaches(area));
    tops.map(|tree| tree.top(plots, area.level())).max().unwrap_or(i32::MIN)
}

/// Paints `trees`. Their trunks go down without end, for the ground and the sea to cover.
pub(super) fn paint(plots: &Plots, trees: &[Tree], volume: &mut Volume) {
    let (level, area) = (volume.level(), volume.area());
    let near = |tree: &&Tree| tree.reaches(area) && tree.top(plots, level) > volume.min().y;
    let mut trees: Vec<Tree> = trees.iter().filter(near).copied().collect();
    trees.sort_by_key(|tree| tree.species);
    let trunk = |tree: &Tree| {
        let column = ((tree.at >> level.index()) - area.min()).as_uvec2();
        (column.max_element() < area.size() as u32).then_some(column.as_usizevec2())
    };

    for wood in trees.chunk_by(|a, b| a.species == b.species) {
        let mut mask = [[0; WIDTH]; WIDTH];
        for tree in wood {
            let shape = tree.shape(plots);
            // Along one axis: each column of the volume that samples the crown, and where it does.
            let [xs, zs] = [0, 1].map(|axis| {
                let (edge, min) = (tree.at[axis] - REACH, area.min()[axis]);
                let end = first_voxel_from(level, edge + 2 * REACH + 1);
                (first_voxel_from(level, edge).max(min)..end.min(min + area.size() as i32))
                    .map(move |v| ((v - min) as usize, (sampled_block(level, v) - edge) as usize))
            });
            for (x, row) in xs.map(|(x, within)| (x, &shape.crown[0][within])) {
                for (z, crown) in zs.clone().map(|(z, within)| (z, row[within])) {
                    if crown != 0 {
                        let low = (tree.foot + crown.trailing_zeros() as i32) >> level.index();
                        let high = nearest_border(level, tree.foot + crown.ilog2() as i32 + 1);
                        mask[x][z] |= volume.column_bits(low..high.max(low + 1));
                    }
                }
            }
            if let Some(at) = trunk(tree) {
                let top = nearest_border(level, tree.foot + stem(shape));
                mask[at.x][at.y] |= volume.column_bits(i32::MIN..top);
            }
        }
        volume.paint(id(leaves(wood[0].species)), &mask);
    }
    for tree in trees.iter().filter(|_| level.index() + 1 < PLOT_SHIFT) {
        let bits =
            volume.column_bits(i32::MIN..(tree.foot + tree.shape(plots).trunk) >> level.index());
        if let Some(at) = trunk(tree) {
            let log = Species::ALL[usize::from(tree.species)].trunk();
            volume.paint_column(at.x, at.y, bits, id(log));
        }
    }
}
