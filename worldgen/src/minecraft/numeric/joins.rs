//! The properties that the game did not save until 1.13, but worked out from a block's neighbours.

use farvox::{Block, BlockKind, Preset, glam::IVec3};

/// Clockwise from above.
const SIDES: [(&str, IVec3); 4] =
    [("north", IVec3::NEG_Z), ("east", IVec3::X), ("south", IVec3::Z), ("west", IVec3::NEG_X)];

/// Cubes that nothing joins.
const SMOOTH: [&str; 4] = ["pumpkin", "jack_o_lantern", "melon", "shulker_box"];

pub(in crate::minecraft) fn depends_on_neighbours(block: &Block) -> bool {
    use Preset::{Door, Fence, Gate, Pane, Stairs, Wall};
    matches!(block.preset(), Some(Door | Fence | Gate | Pane | Stairs | Wall))
}

/// The properties of `block` that follow from what is `around` it, which is `None` for air.
pub(in crate::minecraft) fn joins<'a>(
    block: &'a Block,
    around: impl Fn(IVec3) -> Option<&'a Block>,
) -> Vec<(&'static str, &'a str)> {
    let beside = |side: usize| around(SIDES[side % 4].1);
    let joined = || [0, 1, 2, 3].map(|side| beside(side).is_some_and(|it| meets(block, side, it)));
    let named = |joins: [bool; 4], values: [&'static str; 2]| {
        Vec::from_iter(SIDES.iter().zip(joins).map(|(side, is)| (side.0, values[usize::from(is)])))
    };
    let flag = |is: bool| if is { "true" } else { "false" };
    match block.preset() {
        Some(Preset::Fence | Preset::Pane) => named(joined(), ["false", "true"]),
        Some(Preset::Wall) => {
            let joins = joined();
            let is_straight =
                matches!(joins, [true, false, true, false] | [false, true, false, true]);
            let post = ("up", flag(!is_straight || around(IVec3::Y).is_some()));
            [named(joins, ["none", "low"]), vec![post]].concat()
        }
        Some(Preset::Gate) => {
            let ends = [1, 3].map(|turn| beside(facing(block) + turn).and_then(Block::preset));
            vec![("in_wall", flag(ends.contains(&Some(Preset::Wall))))]
        }
        Some(Preset::Door) => {
            let (toward, keys) = match block.property("half") {
                Some("upper") => (IVec3::NEG_Y, ["facing", "open"]),
                _ => (IVec3::Y, ["hinge", "powered"]),
            };
            let other = around(toward).filter(|it| it.name() == block.name());
            keys.into_iter().filter_map(|key| Some((key, other?.property(key)?))).collect()
        }
        Some(Preset::Stairs) => vec![("shape", corner(block, beside))],
        _ => Vec::new(),
    }
}

fn facing(block: &Block) -> usize {
    SIDES.iter().position(|side| Some(side.0) == block.property("facing")).unwrap_or(0)
}

/// Whether a fence, a pane or a wall joins the `other` block on its `side`.
fn meets(block: &Block, side: usize, other: &Block) -> bool {
    let is_nether = |block: &Block| block.name().contains("nether_brick");
    match (block.preset(), other.preset()) {
        (Some(Preset::Fence), Some(Preset::Fence)) => is_nether(block) == is_nether(other),
        (own, theirs) if own == theirs => true,
        (Some(Preset::Fence | Preset::Wall), Some(Preset::Gate)) => facing(other) % 2 != side % 2,
        (_, Some(Preset::Stairs)) => facing(other) == (side + 2) % 4,
        _ => {
            let is_cube = other.is_solid() && other.shape().is_none();
            is_cube
                && other.kind() != BlockKind::Cutout
                && !SMOOTH.iter().any(|ending| other.name().ends_with(ending))
        }
    }
}

/// Stairs turn a corner where they meet others crosswise, unless that would break a straight row.
fn corner<'a>(block: &Block, beside: impl Fn(usize) -> Option<&'a Block>) -> &'static str {
    let own = facing(block);
    let stairs = |side: usize| {
        let is_alike = |it: &&Block| {
            it.preset() == Some(Preset::Stairs) && it.property("half") == block.property("half")
        };
        beside(side).filter(is_alike).map(facing)
    };
    for (turn, shapes) in [(0, ["outer_right", "outer_left"]), (2, ["inner_right", "inner_left"])] {
        if let Some(other) = stairs(own + turn).filter(|other| other % 2 != own % 2)
            && stairs(other + 2 + turn) != Some(own)
        {
            return shapes[usize::from(other == (own + 3) % 4)];
        }
    }
    "straight"
}
