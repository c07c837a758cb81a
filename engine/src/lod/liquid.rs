//! Which coarse voxels are liquid.
//!
//! A surface goes to the border between voxels that is nearest to its true height, however deep the liquid
//! is, so a lake is level. If the bed is in the way, that gives way and moves down.

use super::{
    bits::{EVEN, columns, count},
    shape::Shape,
    window::Window,
};

/// One coarse column, with all of its voxels decided.
#[derive(Clone, Copy, Default)]
pub(super) struct Column {
    pub solid: u64,
    pub liquid: u64,
    /// The tops of liquids whose true surface lies lower.
    pub rounded_up: u64,
    /// The voxels that are solid only because the one above gave way.
    pub moved_down: u64,
}

impl Column {
    /// A column that has `links`, which are known only for the wanted ones.
    #[inline(always)]
    pub fn new(window: &Window<'_>, shape: &Shape, x: usize, z: usize, links: u64) -> Self {
        let thin = shape.thin[x][z] | links;
        let (solid, liquid) = (shape.full[x][z] | thin, window.liquid(x, z));
        if liquid[0] | liquid[1] | liquid[2] | liquid[3] == 0 {
            return Self { solid, ..Self::default() };
        }
        let (children, mut liquid) =
            (window.words.solid.at(x, z), window.with_sunken_plants(x, z, liquid));
        let too_high = match window.words.inexact[x][z] {
            0 => [0; 4],
            _ => window.read(x, z, |node| &node.rounded_up),
        };
        let (mut surfaces, mut air, mut rounded_up) = ([0; 4], [0; 4], 0);
        for c in 0..4 {
            // The window ends at the highest bit, but a liquid need not.
            let top = liquid[c] & !(liquid[c] >> 1) & u64::MAX >> 1;
            let open = top & !(children[c] >> 1);
            // A surface half way up a voxel is rounded the other way from last time.
            let (down, up) = (top & EVEN & too_high[c], open & EVEN & !too_high[c]);
            let moved = (down & open) >> 1 | up << 1;
            liquid[c] = liquid[c] & !down | moved;
            surfaces[c] = (open & !EVEN | moved) >> 1;
            air[c] = !(liquid[c] | children[c]);
            rounded_up |= up | (open & !EVEN & too_high[c]) >> 1;
        }
        let (wet, air, within) = (columns(surfaces), count(air), count(liquid));
        // A wall or a mast that stands in the liquid does not give way.
        let surface = wet.three | wet.two & surfaces[window.decider];
        let flooded = wet.all | surface & !thin & !(solid & solid >> 2);
        let decider = liquid[window.decider];
        let body = within.two & !air.four | within.four & decider & decider >> 1;
        let mut liquid = (flooded | body & !solid) & EVEN;
        // What was rounded away under a liquid must leave no bubble.
        for _ in 0..2 {
            liquid |= liquid >> 2 & !solid & !air.four;
        }
        let moved_down = (solid & liquid) >> 2 & !solid & !liquid;
        let rounded_up = rounded_up & liquid & !(liquid >> 2);
        Self { solid: solid & !liquid | moved_down, liquid, rounded_up, moved_down }
    }
}
