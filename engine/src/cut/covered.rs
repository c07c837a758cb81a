//! The box of root nodes around the anchor in which every point is drawn.

use glam::IVec3;

use super::Cut;
use crate::model::{Face, Span};

#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Covered(Option<Span>);

impl Covered {
    pub fn span(self) -> Option<Span> {
        self.0
    }

    /// The part that is within `range`; or nothing, if `centre` has left the box.
    #[must_use]
    pub fn within(self, range: Span, centre: IVec3) -> Self {
        Self(self.0.map(|span| span.intersection(range)).filter(|span| span.contains(centre)))
    }

    pub fn spans(self, range: Span) -> bool {
        self.0.is_some_and(|span| span.intersection(range) == range)
    }

    /// Pushes each side out for as long as the slab beyond it is drawn and within `range`. It looks
    /// only if the range has `moved` or the cut has changed on its root level.
    pub fn grow(&mut self, cut: &mut Cut, range: Span, centre: IVec3, moved: bool) {
        if !(std::mem::take(&mut cut.root_grew) || moved) {
            return;
        }
        let drawn = |slab: Span| {
            let in_cut =
                |pos| cut.columns.get(pos).is_some_and(|it| it.ready.covers(slab.heights()));
            slab.intersection(range) == slab && slab.columns(cut.root).all(in_cut)
        };
        self.0 = self.0.or(Some(Span::around(centre, 0)).filter(|&seed| drawn(seed)));
        let Some(span) = &mut self.0 else { return };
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
                    *span = span.hull(slab);
                }
                grows
            });
        }
    }
}
