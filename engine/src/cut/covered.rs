//! The box of top-level nodes around the anchor in which every point is drawn.

use super::Nodes;
use crate::{
    model::Face,
    shells::{Place, Ranges, Span},
};

#[derive(Default)]
pub(crate) struct Covered {
    span: Option<Span>,
    may_grow: bool,
}

impl Covered {
    pub fn span(&self) -> Option<Span> {
        self.span
    }

    pub fn may_grow(&mut self) {
        self.may_grow = true;
    }

    /// Gives up what is outside the new range; and all of it, if the anchor has left the box.
    pub fn shrink(&mut self, ranges: Ranges) {
        let kept = self.span.map(|span| span.intersection(ranges.nodes(ranges.top)));
        let kept = kept.filter(|span| span.contains(ranges.centre(ranges.top)));
        self.may_grow |= kept != Some(ranges.nodes(ranges.top));
        self.span = kept;
    }

    /// Pushes each side out for as long as the slab beyond it is drawn.
    pub fn grow(&mut self, nodes: &Nodes, ranges: Ranges) {
        if !std::mem::take(&mut self.may_grow) {
            return;
        }
        let (grid, range) = (&nodes[ranges.top], ranges.nodes(ranges.top));
        let drawn = |slab: Span| {
            let in_cut =
                |cell| grid.get(cell).is_some_and(|shell| shell.known.place != Place::Hidden);
            slab.intersection(range) == slab && slab.cells().all(in_cut)
        };
        self.span = self
            .span
            .or(Some(Span::around(ranges.centre(ranges.top), 0)).filter(|&seed| drawn(seed)));
        let Some(span) = &mut self.span else { return };
        // A side that is blocked stays blocked, since its slab only gets wider.
        let mut sides = Face::ALL.to_vec();
        while !sides.is_empty() {
            sides.retain(|face| {
                let (axis, mut slab) = (face.axis(), *span);
                slab.min[axis] =
                    if face.is_positive() { span.max[axis] } else { span.min[axis] - 1 };
                slab.max[axis] = slab.min[axis] + 1;
                let grows = drawn(slab);
                if grows {
                    *span = Span { min: span.min.min(slab.min), max: span.max.max(slab.max) };
                }
                grows
            });
        }
    }
}
