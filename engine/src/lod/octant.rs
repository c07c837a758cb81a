//! Downsamples an octant into its parent.

use std::sync::Arc;

use glam::{IVec2, USizeVec3};

use super::{
    Child, HALF, RING, Rect, Sources,
    bits::{EVEN, count, even_bits, ones, to_even_bits},
    body,
    comparison::OctantBits,
    liquid::Column,
    look::Looks,
    shape::Shape,
    trust::Trust,
    window::{FLOOR, Grid, Voxel, WIDE, Window},
};
use crate::model::{
    BlockId, BlockKind, Face, Fraction, NodePos, Place, Simd,
    voxels::{Canvas, Voxels, VoxelsRef},
};

/// A child and the 26 around it, by x, z and y. Only [those that are needed](Self::stacks_under) are there.
pub(crate) struct Around<'a>(pub [[Option<[&'a Child; 3]>; 3]; 3]);

impl<'a> Around<'a> {
    /// The stacks of three children that these `columns` of the octant depend on.
    pub fn stacks_under(columns: Rect) -> Rect {
        columns.grown(RING).coarser(HALF.ilog2() as i32).moved(IVec2::ONE)
    }

    pub(super) fn stack(&self, x: usize, z: usize) -> [&'a Child; 3] {
        self.0[x][z].expect("the caller has read every stack under the columns")
    }
}

/// A coarse node while its octants are made.
pub(crate) struct Downsample<'a> {
    node: NodePos,
    sources: Sources<'a>,
    /// The generated node and what has been written over it, once there is anything to write.
    voxels: Option<(Arc<Voxels>, Canvas)>,
    /// In order within each octant.
    pub fractions: Vec<(Place, Fraction)>,
}

/// The voxels of an octant that are written together.
#[derive(Default)]
struct Wholesale {
    air: OctantBits,
    bodies: OctantBits,
}

/// The voxels of an octant's column, in a word of the window.
#[inline(always)]
fn widen(bits: u32) -> u64 {
    u64::from(to_even_bits(bits)) << FLOOR
}

#[inline(always)]
fn narrow(word: u64) -> u32 {
    even_bits((word >> FLOOR) as u32)
}

impl<'a> Downsample<'a> {
    pub fn new(node: NodePos, sources: Sources<'a>) -> Self {
        Self { node, sources, voxels: None, fractions: Vec::new() }
    }

    /// The voxels so far, which start as generated.
    pub fn canvas(&mut self) -> &mut Canvas {
        &mut self.voxels().1
    }

    fn voxels(&mut self) -> &mut (Arc<Voxels>, Canvas) {
        self.voxels.get_or_insert_with(|| {
            let generated = (self.sources.generated)(self.node);
            let canvas = Canvas::new(generated.view());
            (generated, canvas)
        })
    }

    /// The voxels, unless none was written, and the fractions.
    pub fn finish(mut self) -> (Option<Canvas>, Vec<(Place, Fraction)>) {
        self.fractions.sort_by_key(|entry| entry.0);
        (self.voxels.map(|voxels| voxels.1), self.fractions)
    }

    /// Makes `columns` of the octant over the child in the middle of `around`. It panics if the generator
    /// does.
    pub fn add(&mut self, around: &Around<'_>, columns: Rect) {
        let sources = self.sources;
        let Some(trust) = Trust::new(around, columns, sources) else { return };
        let child = around.stack(1, 1)[1];
        let corner = (child.node.coords() & 1).as_usizevec3() * HALF;
        let plain = without_a_surface(around, &trust, sources);
        Simd::detect().run(
            #[inline(always)]
            || {
                let wholesale = match plain {
                    Some(wholesale) => wholesale,
                    None => self.add_surface(
                        &Window::new(around, trust.columns, sources),
                        &trust,
                        corner,
                    ),
                };
                let own = child.contents(sources).voxels.view();
                let air = VoxelsRef::filled(&BlockId::AIR);
                for (from, voxels) in [(air, &wholesale.air), (own, &wholesale.bodies)] {
                    if *voxels != OctantBits::default() {
                        body::write(from, voxels, corner, self.canvas());
                    }
                }
            },
        );
    }

    /// Writes the voxels that are seen or partly filled, and gives the rest.
    #[inline(always)]
    fn add_surface(
        &mut self,
        window: &Window<'_>,
        trust: &Trust<'_>,
        corner: USizeVec3,
    ) -> Wholesale {
        let (shape, mut firm): (_, Grid<u64>) = (Shape::new(window), [[0; WIDE]; WIDE]);
        let [xs, zs] = window.columns.grown(1).ranges();
        for x in xs {
            zs.clone().for_each(|z| firm[x][z] = Column::new(window, &shape, x, z, 0).solid);
        }
        let (looks, mut wholesale) =
            (Looks { window, shape: &shape, firm: &firm }, Wholesale::default());
        let [xs, zs] = trust.columns.ranges();
        for x in xs {
            for z in zs.clone().filter(|&z| trust.candidates[x][z] != 0) {
                [wholesale.air[x][z], wholesale.bodies[x][z]] =
                    self.add_column(&looks, trust, x, z, corner);
            }
        }
        wholesale
    }

    /// Gives the column's voxels of air, and its bodies.
    #[inline(always)]
    fn add_column(
        &mut self,
        looks: &Looks<'_, '_>,
        trust: &Trust<'_>,
        own_x: usize,
        own_z: usize,
        corner: USizeVec3,
    ) -> [u32; 2] {
        let (Looks { window, shape, .. }, x, z) = (*looks, own_x + RING, own_z + RING);
        let own = |bits: &OctantBits| widen(bits[own_x][own_z]);
        let column = Column::new(window, shape, x, z, shape.links[x][z]);
        let exposed = looks.exposed(x, z, column.solid);
        let wrong =
            column.solid ^ own(&trust.own.solid) | column.liquid ^ own(&trust.own.liquid.generated);
        let taken = own(&trust.candidates) & (own(&trust.own.touched) | wrong | exposed);

        let inexact = window.words.inexact[x][z];
        let mut bodies = column.solid & shape.all[x][z] & !exposed & !inexact;
        if column.liquid != 0 {
            bodies |= column.liquid & count(window.read(x, z, |node| &node.classes.liquid)).all;
        }
        let at = |bit: u32| corner + USizeVec3::new(own_x, (bit - FLOOR) as usize / 2, own_z);
        let (mut solid, mut air) = (column.solid, !(column.solid | column.liquid));
        for bit in ones(taken & !air & !bodies) {
            let (voxel, at) = (Voxel { x, z, bit }, at(bit));
            let block = match column.solid >> bit & 1 {
                1 => looks.of_solid(voxel, column.solid),
                _ => looks.of_liquid(voxel),
            };
            let blocks = self.sources.blocks;
            let (generated, canvas) = self.voxels();
            // A plant that equals the generated one would be read as air.
            let is_hidden = |&block: &BlockId| {
                blocks.kind(block) == BlockKind::Plant && generated.get(at.x, at.y, at.z) == block
            };
            match block.filter(is_hidden).map_or(block, |plant| looks.other_than(voxel, plant)) {
                Some(block) => _ = canvas.paint_column(at.x, at.z, 1 << at.y, block),
                None => (solid, air) = (solid & !(1 << bit), air | 1 << bit),
            }
        }

        let partial = inexact | shape.any[x][z] ^ shape.all[x][z] | solid ^ shape.all[x][z];
        for bit in ones((own(&trust.reached) | taken) & (partial | column.rounded_up) & EVEN) {
            let has = |word: u64| word >> bit & 1 == 1;
            let bit_of_contents = if has(column.moved_down) { bit + 2 } else { bit };
            let mut fraction = match has(column.moved_down << 2) {
                true => Fraction::default(),
                false => shape.fraction(window, Voxel { x, z, bit: bit_of_contents }),
            };
            fraction.is_rounded_up = has(column.rounded_up);
            if fraction != Fraction::plain(has(solid)) {
                let at = at(bit);
                self.fractions.push((Place::new(at.x, at.y, at.z), fraction));
            }
        }
        [narrow(taken & air), narrow(taken & bodies)]
    }
}

/// What becomes of an octant that is all air, or all solid and buried. These need no window.
fn without_a_surface(
    around: &Around<'_>,
    trust: &Trust<'_>,
    sources: Sources<'_>,
) -> Option<Wholesale> {
    let [_, own, above] = around.stack(1, 1);
    let own = own.contents(sources);
    let is_empty =
        own.classes.solid.is_none() && own.classes.liquid.is_none() && own.inexact.is_none();
    let is_buried = |face: Face| {
        let ([x, y, z], needed) =
            ((face.normal() + 1).to_array(), Around::stacks_under(trust.columns));
        let [x, y, z] = [x, y, z].map(|n| n as usize);
        let is_closed = |y: usize, side| around.stack(x, z)[y].contents(sources).is_solid_on(side);
        // A liquid's surface could come down beside the octant.
        let is_dry = || around.stack(x, z)[2].contents(sources).classes.liquid.is_none();
        !needed.contains(x, z)
            || is_closed(y, face.opposite()) && (is_dry() || is_closed(2, Face::NegY))
    };
    let taken = |wrong: fn(u32, u32) -> u32| -> OctantBits {
        std::array::from_fn(|x| {
            std::array::from_fn(|z| {
                let wrong = wrong(trust.own.solid[x][z], trust.own.liquid.generated[x][z]);
                trust.candidates[x][z] & (trust.own.touched[x][z] | wrong)
            })
        })
    };
    if is_empty && above.contents(sources).classes.liquid.is_none() {
        Some(Wholesale { air: taken(|solid, liquid| solid | liquid), ..Wholesale::default() })
    } else if own.is_all_solid() && Face::ALL.into_iter().all(is_buried) {
        Some(Wholesale { bodies: taken(|solid, _| !solid), ..Wholesale::default() })
    } else {
        None
    }
}
