//! The properties that follow from a block's neighbours: joins, the posts of walls, and the corners of stairs.

use std::collections::VecDeque;

use glam::IVec3;

use super::{
    draft::Draft,
    states::{SIDES, Side, State, flag},
};
use crate::{
    model::{BlockKind, Face, Preset, SideMask},
    world::NotLoaded,
};

/// A change spreads only down a column of walls, and from stairs to what joins them. This bounds that.
const MOST_UPDATES: usize = 1024;

type Values = Vec<(&'static str, &'static str)>;

/// Updates the blocks beside and under those that `draft` has changed.
pub(super) fn update_neighbours(draft: &mut Draft<'_>) -> Result<(), NotLoaded> {
    let mut queue = VecDeque::from_iter(draft.changed());
    for _ in 0..MOST_UPDATES {
        let Some(changed) = queue.pop_front() else { break };
        for face in SIDES.into_iter().chain([Face::NegY]) {
            let position = changed + face.normal();
            let state = draft.get(position)?;
            let is_affected = face != Face::NegY || state.preset() == Some(Preset::Wall);
            if is_affected {
                let wanted = values(draft, position, state, Some(face.opposite()))?;
                if draft.set(position, state.adjusted(&wanted).id)? {
                    queue.push_back(position);
                }
            }
        }
    }
    Ok(())
}

/// What the neighbours of `position` call for in `state`. With `only`, its joins on other sides stay, since
/// they may have been set by hand or by another game's rules.
pub(super) fn values(
    draft: &Draft<'_>,
    position: IVec3,
    state: State<'_>,
    only: Option<Face>,
) -> Result<Values, NotLoaded> {
    let beside = |side: Face| draft.get(position + side.normal());
    let joins = || {
        let mut joins = SIDES.map(|side| is_joined(state, side));
        for (join, side) in joins.iter_mut().zip(SIDES) {
            if only.is_none_or(|only| only == side) {
                *join = can_join(state, beside(side)?, side);
            }
        }
        Ok(joins)
    };
    Ok(match state.preset() {
        Some(Preset::Fence | Preset::Pane) => {
            SIDES.map(Side::word).into_iter().zip(joins()?.map(flag)).collect()
        }
        Some(Preset::Wall) => wall(joins()?, beside(Face::PosY)?),
        Some(Preset::Gate) => {
            let left = state.facing().left();
            let ends = [beside(left)?, beside(left.opposite())?];
            vec![("in_wall", flag(ends.iter().any(|end| end.preset() == Some(Preset::Wall))))]
        }
        Some(Preset::Stairs) => vec![("shape", corner(state, beside)?)],
        _ => Vec::new(),
    })
}

fn is_joined(state: State<'_>, side: Face) -> bool {
    matches!(state.value(side.word()), "true" | "low" | "tall")
}

/// Whether a fence, a wall or a pane joins `other`, which is at its `side`.
fn can_join(state: State<'_>, other: State<'_>, side: Face) -> bool {
    use Preset::{Fence, Gate, Pane, Wall};
    match (state.preset(), other.preset()) {
        (Some(Fence), Some(Fence)) | (Some(Wall | Pane), Some(Wall | Pane)) => true,
        (Some(Fence | Wall), Some(Gate)) => other.facing().axis() != side.axis(),
        _ => is_firm(other, side.opposite()),
    }
}

/// Whether `face` of a block is whole, solid and fixed. Leaves are not.
fn is_firm(state: State<'_>, face: Face) -> bool {
    let block = state.block;
    let is_leaves = block.is_vegetation() && block.kind() != BlockKind::Opaque;
    let moves = matches!(state.preset(), Some(Preset::Door | Preset::Trapdoor));
    let is_whole = match block.shape() {
        Some(shape) => shape.surface().sides[face.index()] == SideMask::WHOLE,
        None => block.kind() != BlockKind::Plant,
    };
    block.is_solid() && is_whole && !is_leaves && !moves
}

/// An arm is tall where it carries what is `above`. A straight wall has a post only to carry something.
fn wall(joins: [bool; 4], above: State<'_>) -> Values {
    let is_roofed = is_firm(above, Face::NegY);
    let has_arms = matches!(above.preset(), Some(Preset::Wall | Preset::Pane));
    let tall = SIDES.map(|side| is_roofed || has_arms && is_joined(above, side));
    let is_straight = joins[0] == joins[2] && joins[1] == joins[3] && joins.contains(&true);
    let is_level = (0..2).any(|n| joins[n] && tall[n] && tall[n + 2]);
    let has_post = match above.preset() {
        _ if !is_straight => true,
        Some(Preset::Wall) if above.value("up") != "false" => true,
        Some(Preset::Wall | Preset::Pane | Preset::Fence | Preset::Torch | Preset::Lantern) => {
            !is_level
        }
        _ => false,
    };
    let height = |n: usize| if joins[n] { ["low", "tall"][usize::from(tall[n])] } else { "none" };
    (0..4).map(|n| (SIDES[n].word(), height(n))).chain([("up", flag(has_post))]).collect()
}

/// Stairs turn a corner toward stairs that cross them, unless that would break a straight run.
fn corner<'a>(
    state: State<'_>,
    beside: impl Fn(Face) -> Result<State<'a>, NotLoaded>,
) -> Result<&'static str, NotLoaded> {
    let ahead = state.facing();
    let facing_at = |side| {
        let other: State<'_> = beside(side)?;
        let fits = other.preset() == state.preset() && other.value("half") == state.value("half");
        Ok(fits.then(|| other.facing()))
    };
    for (is_outer, side) in [(true, ahead), (false, ahead.opposite())] {
        let Some(across) = facing_at(side)?.filter(|it| it.axis() != ahead.axis()) else {
            continue;
        };
        if facing_at(if is_outer { across.opposite() } else { across })? != Some(ahead) {
            let shapes = [["inner_right", "inner_left"], ["outer_right", "outer_left"]];
            return Ok(shapes[usize::from(is_outer)][usize::from(across == ahead.left())]);
        }
    }
    Ok("straight")
}
