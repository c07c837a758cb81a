//! The two generators that have no relief.

use farvox::{Area, Blocks, Bounds, Generator, Ground, Identity, Survey, Volume, glam::IVec2};

use crate::blocks::{GRASS, STONE, blocks, id};
use crate::ground::paint_layer;

/// An endless plain: `grass` at y = −1, `stone` below and `air` above, on every level.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Flat;

/// Nothing but `air`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Void;

impl Generator for Flat {
    fn blocks(&self) -> Blocks {
        blocks()
    }

    fn survey(&self, _: Area) -> Box<dyn Survey> {
        Box::new(FlatSurvey)
    }

    fn identity(&self) -> Identity {
        Identity::new("flat")
    }
}

impl Generator for Void {
    fn blocks(&self) -> Blocks {
        blocks()
    }

    fn survey(&self, _: Area) -> Box<dyn Survey> {
        Box::new(VoidSurvey)
    }

    fn identity(&self) -> Identity {
        Identity::new("void")
    }
}

struct FlatSurvey;

impl Survey for FlatSurvey {
    fn bounds(&self, _: Area) -> Bounds {
        Bounds::UNKNOWN.solid_below(-1, id(STONE)).air_from(0)
    }

    fn fill(&self, volume: &mut Volume) {
        paint_layer(volume, i32::MIN..-1, id(STONE));
        paint_layer(volume, -1..0, id(GRASS));
    }

    fn ground(&self, _: IVec2) -> Option<Ground> {
        Some(Ground::new(0, id(GRASS)))
    }
}

struct VoidSurvey;

impl Survey for VoidSurvey {
    fn bounds(&self, _: Area) -> Bounds {
        Bounds::EMPTY
    }

    fn fill(&self, _: &mut Volume) {}
}
