//! Downsamples an octant into its parent.

use std::sync::Arc;

use bytemuck::Zeroable;
use glam::{IVec2, USizeVec3};

use super::{
    Child, HALF, RING, Rect, Sources,
    bits::{EVEN, any, count},
    body,
    comparison::OctantBits,
    liquid::Column,
    look::Looks,
    shape::{Shape, fraction},
    trust::Trust,
    window::{FLOOR, Grid, Stack, Voxel, WIDE, Window, Words},
};
use crate::model::{
    BlockId, BlockKind, Face, Fraction, NodePos, Place, Simd,
    simd::one_turn_at_a_time,
    voxels::{Canvas, Voxels, VoxelsRef, planes::ones},
};

/// A child and the 26 around it, by x, z and y.
pub(crate) struct Around<'a>(pub [[[&'a Child; 3]; 3]; 3]);

impl<'a> Around<'a> {
    /// The stacks of three children in the window of these `columns` of the octant.
    pub(super) fn stacks_under(columns: Rect) -> Rect {
        columns.grown(RING).coarser(HALF.ilog2() as i32).moved(IVec2::ONE)
    }

    pub(super) fn stack(&self, x: usize, z: usize) -> [&'a Child; 3] {
        self.0[x][z]
    }

    /// What the octant sees in the stack at `x`, `z`.
    ///
    /// Generating an untouched stack would cost more than all the rest. The generated land on that border
    /// of the octant's own stack stands in for it.
    pub(super) fn view(&self, x: usize, z: usize, sources: Sources<'_>) -> Stack<'a> {
        let stack = self.stack(x, z);
        let is_stand_in = (x, z) != (1, 1) && !stack.iter().any(|child| child.has_changes(sources));
        let nodes = match is_stand_in {
            true => self.stack(1, 1).map(|child| child.as_generated(sources)),
            false => stack.map(|child| child.contents(sources)),
        };
        Stack { nodes, is_stand_in }
    }
}

/// A coarse node while its octants are made.
pub(crate) struct Downsample<'a> {
    node: NodePos,
    sources: Sources<'a>,
    generated: Option<Arc<Voxels>>,
    canvas: Option<Box<Canvas>>,
    /// In order within each octant.
    fractions: Vec<(Place, Fraction)>,
}

#[derive(Zeroable)]
pub(super) struct Scratch {
    words: Words,
    shape: Shape,
    firm: Grid,
}

/// The voxels of an octant that are written together.
#[derive(Default)]
struct Wholesale {
    air: OctantBits,
    bodies: OctantBits,
    /// Those of the only solid block that is near.
    solids: OctantBits,
    only_solid: BlockId,
}

impl<'a> Downsample<'a> {
    /// It writes to `canvas`, in which the octants to come must be as generated. With none, the whole
    /// node is.
    pub fn new(node: NodePos, sources: Sources<'a>, canvas: Option<Box<Canvas>>) -> Self {
        Self { node, sources, generated: None, canvas, fractions: Vec::new() }
    }

    fn generated(&mut self) -> &Voxels {
        self.generated.get_or_insert_with(|| (self.sources.generated)(self.node))
    }

    #[inline(always)]
    fn canvas(&mut self) -> &mut Canvas {
        self.canvas
            .get_or_insert_with(|| Canvas::new((self.sources.generated)(self.node).view()).into())
    }

    /// The voxels, unless it had none and wrote none, and the fractions in any order.
    pub fn finish(self) -> (Option<Box<Canvas>>, Vec<(Place, Fraction)>) {
        (self.canvas, self.fractions)
    }

    /// Makes `columns` of the octant over the child in the middle of `around`. It panics if the generator
    /// does.
    pub fn add(&mut self, around: &Around<'_>, columns: Rect) {
        let sources = self.sources;
        let child = around.stack(1, 1)[1];
        let corner = (child.node.coords() & 1).as_usizevec3() * HALF;
        Simd::detect().run(
            #[inline(always)]
            || {
                let Some(trust) = &Trust::new(around, columns, sources) else { return };
                let mut wholesale = Wholesale::default();
                if !add_without_a_surface(around, trust, sources, &mut wholesale) {
                    self.add_surface(around, trust, corner, &mut wholesale);
                }
                let Wholesale { air, bodies, solids, only_solid } = &wholesale;
                let own = child.contents(sources).voxels.view();
                let parts = [
                    (VoxelsRef::filled(&BlockId::AIR), air),
                    (own, bodies),
                    (VoxelsRef::filled(only_solid), solids),
                ];
                for (from, voxels) in parts {
                    if any(voxels) {
                        body::write(from, voxels, corner, self.canvas());
                    }
                }
            },
        );
    }

    /// Writes the voxels that are seen or partly filled, and leaves the rest in `wholesale`.
    #[inline(always)]
    fn add_surface(
        &mut self,
        around: &Around<'_>,
        trust: &Trust<'_>,
        corner: USizeVec3,
        wholesale: &mut Wholesale,
    ) {
        let mut scratch = self.sources.workspace.take_scratch();
        let Scratch { words, shape, firm } = &mut *scratch;
        let window = &Window::new(around, trust.columns, self.sources, words);
        shape.find(window);
        let [xs, zs] = window.columns.grown(1).ranges();
        for x in xs {
            one_turn_at_a_time();
            for z in 0..WIDE {
                firm[x][z] = shape.full[x][z] | shape.thin[x][z];
            }
            for z in zs.clone().filter(|_| window.has_liquid) {
                firm[x][z] = Column::new(window, shape, x, z, 0).solid;
            }
        }
        wholesale.only_solid = window.only_solid.unwrap_or_default();
        let ([xs, zs], looks) = (trust.columns.ranges(), Looks { window, shape, firm });
        for x in xs {
            for z in zs.clone() {
                if trust.candidates[x][z] != 0 {
                    self.add_column(looks, trust, [x, z], corner, wholesale);
                }
            }
        }
        self.sources.workspace.give_back(scratch);
    }

    #[inline(always)]
    fn add_column(
        &mut self,
        looks: Looks<'_, '_>,
        trust: &Trust<'_>,
        [own_x, own_z]: [usize; 2],
        corner: USizeVec3,
        wholesale: &mut Wholesale,
    ) {
        let (Looks { window, shape, .. }, x, z) = (looks, own_x + RING, own_z + RING);
        let own = |bits: &OctantBits| u64::from(bits[own_x][own_z]) << FLOOR;
        let column = Column::new(window, shape, x, z, shape.links[x][z]);
        let (exposed, was) = (looks.exposed(x, z, column.solid), trust.own);
        let wrong = column.solid ^ own(&was.solid) | column.liquid ^ own(was.liquid());
        let taken =
            own(&trust.candidates) & (own(&was.touched) | own(was.wood()) | wrong | exposed);

        let (inexact, any, all) = (window.words.inexact[x][z], shape.any[x][z], shape.all[x][z]);
        let mut bodies = column.solid & all & !exposed & !inexact;
        if column.liquid != 0 {
            bodies |= column.liquid & count(window.liquid(x, z)).all;
        }
        let solids = if window.only_solid.is_some() { column.solid & any & !bodies } else { 0 };
        let (at_x, at_z) = (corner.x + own_x, corner.z + own_z);
        let height = |bit: u32| corner.y + (bit - FLOOR) as usize / 2;
        let (mut solid, mut air) = (column.solid, !(column.solid | column.liquid));
        for bit in ones(taken & !(air | bodies | solids)) {
            let voxel = Voxel { x, z, bit };
            let mut block = match column.solid >> bit & 1 {
                1 => looks.of_solid(voxel, column.solid),
                _ => looks.of_liquid(voxel),
            };
            // A plant that equals the generated one would be read as air.
            if let Some(plant) =
                block.filter(|&block| self.sources.blocks.kind(block) == BlockKind::Plant)
                && self.generated().get(at_x, height(bit), at_z) == plant
            {
                block = looks.other_than(voxel, plant);
            }
            match block {
                Some(block) => _ = self.canvas().paint_column(at_x, at_z, 1 << height(bit), block),
                None => (solid, air) = (solid & !(1 << bit), air | 1 << bit),
            }
        }
        let narrow = |voxels: u64| ((taken & voxels) >> FLOOR) as u32;
        wholesale.air[own_x][own_z] = narrow(air);
        wholesale.bodies[own_x][own_z] = narrow(bodies);
        wholesale.solids[own_x][own_z] = narrow(solids);

        let (partial, bulk) =
            (inexact | any ^ all | solid ^ all | column.rounded_up, shape.bulk(x, z));
        for bit in ones((own(&trust.reached) | taken) & partial & EVEN) {
            let has = |word: u64| word >> bit & 1 == 1;
            // A bed that has moved down takes what it holds along.
            let contents = Voxel { x, z, bit: if has(column.moved_down) { bit + 2 } else { bit } };
            let mut fraction = match has(column.moved_down << 2) {
                true => Fraction::default(),
                false => fraction(window, contents, bulk >> contents.bit & 1 == 1),
            };
            fraction.is_rounded_up = has(column.rounded_up);
            if fraction != Fraction::plain(has(solid)) {
                self.fractions.push((Place::new(at_x, height(bit), at_z), fraction));
            }
        }
    }
}

/// Decides an octant that is all air, or all solid and buried, and says whether it is. These need no window.
#[inline(always)]
fn add_without_a_surface(
    around: &Around<'_>,
    trust: &Trust<'_>,
    sources: Sources<'_>,
    wholesale: &mut Wholesale,
) -> bool {
    let [_, own, above] = around.stack(1, 1);
    let (own, needed) = (own.contents(sources), Around::stacks_under(trust.columns));
    let is_empty =
        own.classes.solid.is_none() && own.classes.liquid.is_none() && own.inexact.is_none();
    let is_buried = |face: Face| {
        let USizeVec3 { x, y, z } = (face.normal() + 1).as_usizevec3();
        !needed.contains(x, z) || {
            let Stack { nodes, is_stand_in } = around.view(x, z, sources);
            // A liquid's surface could come down beside the octant.
            nodes[y].is_solid_on(if is_stand_in { face } else { face.opposite() })
                && (nodes[2].classes.liquid.is_none() || nodes[2].is_solid_on(Face::NegY))
        }
    };
    let (taken, solid) = if is_empty && above.contents(sources).classes.liquid.is_none() {
        (&mut wholesale.air, 0)
    } else if own.is_all_solid() && Face::ALL.into_iter().all(is_buried) {
        (&mut wholesale.bodies, !0)
    } else {
        return false;
    };
    let was = trust.own;
    for x in 0..HALF {
        one_turn_at_a_time();
        for z in 0..HALF {
            let wrong = was.solid[x][z] ^ solid | was.liquid()[x][z];
            taken[x][z] = trust.candidates[x][z] & (was.touched[x][z] | was.wood()[x][z] | wrong);
        }
    }
    true
}
