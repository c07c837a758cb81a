//! The ready-made shapes. Each is drawn here facing north, and turned from there.

use super::{Block, BlockKind, Shape, ShapeBox, Turn};
use crate::model::Face;

/// A ready-made kind of shaped block, for [`Family::of`](super::Family::of).
///
/// The properties have the names and meanings that Minecraft gives them, and the first value of each is
/// the default. `facing` is `north` (−Z), `east` (+X), `south` or `west`, and the four *joins* are
/// properties with those names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Preset {
    /// `type` is `bottom`, `top` or `double`.
    Slab,
    /// They rise toward `facing`. `half` is `bottom` or `top`, and `shape` is `straight`, `inner_left`,
    /// `inner_right`, `outer_left` or `outer_right`.
    Stairs,
    /// Each join is `false` or `true`. It stops what moves up to a height of one and a half blocks.
    Fence,
    /// Each join is `none`, `low` or `tall`, and `up` (`true` or `false`) is the post. It is as hard to
    /// jump as a fence.
    Wall,
    /// Each join is `false` or `true`.
    Pane,
    /// One half of a door, which is entered toward `facing`. `half` is `lower` or `upper`, `hinge` is `left`
    /// or `right`, and `open` is `false` or `true`.
    Door,
    /// `half` is `bottom` or `top`. While `open` it stands at the side opposite `facing`.
    Trapdoor,
    /// A gate in a fence, which swings toward `facing` while `open`. It is lower `in_wall`.
    Gate,
    /// It hangs on the side opposite `facing`.
    Ladder,
    /// One sixteenth thick.
    Carpet,
    /// As of snow: `layers`, from 1 to 8, of two sixteenths each. One sinks into the top layer.
    Layer,
    /// It is not solid. `facing` is `up`, or the side that it points to from a wall. The flame has the
    /// look of the block's top face.
    Torch,
    /// It stands, or is `hanging`. The cap has the look of the block's top face.
    Lantern,
}

type Values = &'static [&'static str];

pub(super) const SIDES: Values = &["north", "east", "south", "west"];
pub(super) const FLAG: Values = &["false", "true"];
const HALVES: Values = &["bottom", "top"];

fn part([x0, y0, z0, x1, y1, z1]: [u8; 6]) -> ShapeBox {
    ShapeBox::new([x0, y0, z0], [x1, y1, z1])
}

fn parts<const N: usize>(corners: [[u8; 6]; N]) -> Vec<ShapeBox> {
    corners.map(part).into()
}

/// A box that has the look of the block's top all round.
fn trim(corners: [u8; 6]) -> ShapeBox {
    Face::ALL.into_iter().fold(part(corners), |it, side| it.with_texture(side, Face::PosY))
}

/// `boxes`, and their mirror images across the middle from west to east.
fn paired(boxes: Vec<ShapeBox>) -> Vec<ShapeBox> {
    boxes.into_iter().flat_map(|it| [it, it.turned(Turn::MIRROR_X)]).collect()
}

impl Preset {
    /// In the order of their codes in a world file.
    pub(crate) const ALL: [Self; 13] = {
        use Preset::*;
        [
            Slab, Stairs, Fence, Wall, Pane, Door, Trapdoor, Gate, Ladder, Carpet, Layer, Torch,
            Lantern,
        ]
    };

    pub(super) fn properties(self) -> Vec<(&'static str, Values)> {
        let joins = |values| SIDES.iter().map(move |&side| (side, values));
        let (facing, open) = (("facing", SIDES), ("open", FLAG));
        match self {
            Self::Slab => vec![("type", &["bottom", "top", "double"])],
            Self::Stairs => {
                let shapes =
                    &["straight", "inner_left", "inner_right", "outer_left", "outer_right"];
                vec![facing, ("half", HALVES), ("shape", shapes)]
            }
            Self::Fence | Self::Pane => joins(FLAG).collect(),
            Self::Wall => {
                let post: Values = &["true", "false"];
                joins(&["none", "low", "tall"]).chain([("up", post)]).collect()
            }
            Self::Door => {
                vec![facing, ("half", &["lower", "upper"]), ("hinge", &["left", "right"]), open]
            }
            Self::Trapdoor => vec![facing, ("half", HALVES), open],
            Self::Gate => vec![facing, ("in_wall", FLAG), open],
            Self::Ladder => vec![facing],
            Self::Carpet => vec![],
            Self::Layer => vec![("layers", &["1", "2", "3", "4", "5", "6", "7", "8"])],
            Self::Torch => vec![("facing", &["up", "north", "east", "south", "west"])],
            Self::Lantern => vec![("hanging", FLAG)],
        }
    }

    /// Gives one state the shape, the collision and the stand-in that its properties call for. A property
    /// that is missing or has another value counts as its default.
    ///
    /// The shape is drawn as the block's kind. Slabs, stairs, walls, panes, doors and deep layers keep
    /// that kind as their [stand-in](Block::with_shape), and the rest become plants.
    #[must_use]
    pub fn apply(self, block: Block) -> Block {
        let facing = block.property("facing").and_then(Turn::toward).unwrap_or_default();
        let turned = |boxes: Vec<ShapeBox>| Shape::of(boxes).turned(facing);
        let (drawn, collision) = self.boxes(&block);
        let is_bulky = match self {
            Self::Slab | Self::Stairs | Self::Wall | Self::Pane | Self::Door => true,
            Self::Layer => layers(&block) >= 4,
            _ => false,
        };
        let (kind, is_vegetation) = (block.kind(), block.is_vegetation());
        let is_solid = !collision.as_ref().unwrap_or(&drawn).is_empty();
        let mut block = block.with_solid(is_solid).with_vegetation(is_vegetation);
        block.preset = Some(self);
        block.shape = (drawn != [ShapeBox::CUBE]).then(|| turned(drawn).with_kind(kind));
        block.collision = collision.filter(|_| is_solid).map(turned);
        block.with_kind(if is_bulky { kind } else { BlockKind::Plant })
    }

    /// The boxes that are drawn, and those that stop what moves if they are others.
    fn boxes(self, block: &Block) -> (Vec<ShapeBox>, Option<Vec<ShapeBox>>) {
        let value = |key| block.property(key).unwrap_or_default();
        let is = |key| value(key) == "true";
        let in_half = |boxes: Vec<ShapeBox>, half: &str| {
            let flip = |it: ShapeBox| if half == "top" { it.upside_down() } else { it };
            boxes.into_iter().map(flip).collect()
        };
        // A post, and for each side that is joined the arm that `arm` gives for its value.
        let joined = |post: Option<[u8; 6]>, arm: &dyn Fn(&str) -> Vec<ShapeBox>| {
            let sides = SIDES.iter().zip(Turn::all());
            let sides = sides.filter(|(side, _)| matches!(value(side), "true" | "low" | "tall"));
            let arms = sides.flat_map(|(side, turn)| {
                arm(value(side)).into_iter().map(move |it| it.turned(turn))
            });
            Vec::from_iter(arms.chain(post.map(part)))
        };
        let (slab, leaf) = ([0, 0, 0, 16, 8, 16], [0, 0, 13, 16, 16, 16]);
        match self {
            Self::Slab if value("type") == "double" => (vec![ShapeBox::CUBE], None),
            Self::Slab => (in_half(parts([slab]), value("type")), None),
            Self::Stairs => {
                let step = [0, 8, 0, 16, 16, 8];
                let boxes = match value("shape") {
                    "inner_left" => parts([slab, step, [0, 8, 8, 8, 16, 16]]),
                    "inner_right" => parts([slab, step, [8, 8, 8, 16, 16, 16]]),
                    "outer_left" => parts([slab, [0, 8, 0, 8, 16, 8]]),
                    "outer_right" => parts([slab, [8, 8, 0, 16, 16, 8]]),
                    _ => parts([slab, step]),
                };
                (in_half(boxes, value("half")), None)
            }
            Self::Fence => {
                let bars = |_: &str| parts([[7, 6, 0, 9, 9, 6], [7, 12, 0, 9, 15, 6]]);
                let barrier = |_: &str| parts([[6, 0, 0, 10, 24, 6]]);
                let posts = [16, 24].map(|top| Some([6, 0, 6, 10, top, 10]));
                (joined(posts[0], &bars), Some(joined(posts[1], &barrier)))
            }
            Self::Wall => {
                let post = |top| (value("up") != "false").then_some([4, 0, 4, 12, top, 12]);
                let arm =
                    |join: &str| parts([[5, 0, 0, 11, if join == "tall" { 16 } else { 14 }, 11]]);
                let barrier = |_: &str| parts([[5, 0, 0, 11, 24, 11]]);
                (joined(post(16), &arm), Some(joined(post(24), &barrier)))
            }
            Self::Pane => {
                (joined(Some([7, 0, 7, 9, 16, 9]), &|_| parts([[7, 0, 0, 9, 16, 7]])), None)
            }
            Self::Door if is("open") => {
                let x = if value("hinge") == "right" { 13 } else { 0 };
                (parts([[x, 0, 0, x + 3, 16, 16]]), None)
            }
            Self::Door => (parts([leaf]), None),
            Self::Trapdoor if is("open") => (parts([leaf]), None),
            Self::Trapdoor => (in_half(parts([[0, 0, 0, 16, 3, 16]]), value("half")), None),
            Self::Gate => {
                let barrier = if is("open") { vec![] } else { parts([[0, 0, 6, 16, 24, 10]]) };
                (gate(is("open"), if is("in_wall") { 2 } else { 5 }), Some(barrier))
            }
            Self::Ladder => {
                let rungs = parts([1, 5, 9, 13].map(|y| [1, y, 14, 15, y + 2, 15]));
                ([paired(parts([[2, 0, 15, 4, 16, 16]])), rungs].concat(), Some(parts([leaf])))
            }
            Self::Carpet => (parts([[0, 0, 0, 16, 1, 16]]), None),
            Self::Layer => {
                let layer = |count: u8| (count > 0).then(|| part([0, 0, 0, 16, 2 * count, 16]));
                let [drawn, firm] = [0, 1].map(|less| Vec::from_iter(layer(layers(block) - less)));
                (drawn, Some(firm))
            }
            Self::Torch if Turn::toward(value("facing")).is_some() => {
                let (stick, bracket) = (part([7, 3, 13, 9, 11, 15]), part([7, 5, 15, 9, 7, 16]));
                (vec![stick, bracket, trim([7, 11, 13, 9, 13, 15])], Some(vec![]))
            }
            Self::Torch => {
                (vec![part([7, 0, 7, 9, 8, 9]), trim([7, 8, 7, 9, 10, 9])], Some(vec![]))
            }
            Self::Lantern => {
                let y = u8::from(is("hanging"));
                let (body, cap) = ([5, y, 5, 11, y + 7, 11], [6, y + 7, 6, 10, y + 9, 10]);
                let rims = [y, y + 6].map(|y| trim([5, y, 5, 11, y + 1, 11]));
                let hook = trim([7, y + 9, 7, 9, if is("hanging") { 16 } else { 11 }, 9]);
                (vec![part(body), rims[0], rims[1], trim(cap), hook], Some(parts([body, cap])))
            }
        }
    }
}

fn layers(block: &Block) -> u8 {
    let count = block.property("layers").and_then(|count| count.parse().ok());
    count.filter(|count| (1..=8).contains(count)).unwrap_or(1)
}

/// Two posts from the height `y` up, each with a wing of two bars and an upright.
fn gate(is_open: bool, y: u8) -> Vec<ShapeBox> {
    let ([x0, z0, x1, z1], [x2, z2, x3, z3]) =
        if is_open { ([0, 3, 2, 7], [0, 1, 2, 3]) } else { ([2, 7, 6, 9], [6, 7, 8, 9]) };
    paired(parts([
        [0, y, 7, 2, y + 11, 9],
        [x0, y + 1, z0, x1, y + 4, z1],
        [x0, y + 7, z0, x1, y + 10, z1],
        [x2, y + 1, z2, x3, y + 10, z3],
    ]))
}
