//! Picks the place and the state for a new block.

use glam::{DVec3, IVec3};

use super::{
    draft::Draft,
    joins,
    states::{SIDES, Side, State, flag, toward},
};
use crate::{
    model::{BlockId, BlockKind, Face, Preset},
    query::Hit,
    world::NotLoaded,
};

/// Where the new block goes, and how the player came at that place.
#[derive(Clone, Copy)]
struct Aim {
    position: IVec3,
    /// The side of the supporting block that it is put against.
    face: Face,
    /// The point that was hit, from the middle of the new block.
    offset: DVec3,
    look: DVec3,
}

pub(super) fn place<'a>(
    draft: &mut Draft<'a>,
    held: State<'a>,
    hit: &Hit,
    look: DVec3,
) -> Result<(), NotLoaded> {
    let met = draft.get(hit.position)?;
    if let Some(grown) = grown(met, held, hit.face) {
        return draft.set(hit.position, grown.id).map(drop);
    }
    let (position, face) = match hit.face {
        _ if gives_way(met) => (hit.position, Face::PosY),
        Some(face) => (hit.position + face.normal(), face),
        None => return Ok(()),
    };
    let old = draft.get(position)?;
    if let Some(grown) = grown(old, held, None) {
        return draft.set(position, grown.id).map(drop);
    }
    if !gives_way(old) {
        return Ok(());
    }
    // A plant is met anywhere on its cube, and what takes its place stands on the ground.
    let point = if gives_way(met) { hit.point.with_y(position.y.into()) } else { hit.point };
    let aim = Aim { position, face, offset: point - position.as_dvec3() - 0.5, look };
    let held = torch_for(held, face);
    let mut wanted = orientation(draft, held, aim)?;
    wanted.push(("waterlogged", flag(is_wet_in(held, old))));
    let joins = joins::values(draft, position, held.nearest(&wanted), None)?;
    let state = held.nearest(&wanted).adjusted(&joins);

    let upper = position + IVec3::Y;
    let top = state.adjusted(&[("half", "upper")]);
    let has_top = state.value("half") == "lower" && top.id != state.id;
    if has_top && !gives_way(draft.get(upper)?) {
        return Ok(());
    }
    // What is left of a plant that was two blocks high goes too.
    let mut replaced = draft.whole(position)?;
    if has_top {
        replaced.extend(draft.whole(upper)?);
    }
    draft.set(position, state.id)?;
    for (at, old) in replaced.into_iter().filter(|old| old.0 != position) {
        let new = match has_top && at == upper {
            true => top.adjusted(&[("waterlogged", flag(is_wet_in(held, old)))]).id,
            false => old.table.liquid_in(old.id).unwrap_or(BlockId::AIR),
        };
        draft.set(at, new)?;
    }
    Ok(())
}

/// Whether a new block may take its place: air, liquids, plants and a dusting of snow.
fn gives_way(state: State<'_>) -> bool {
    let block = state.block;
    let is_slight = matches!(block.kind(), BlockKind::Empty | BlockKind::Liquid | BlockKind::Plant);
    !block.is_solid()
        && (state.preset() == Some(Preset::Layer) || is_slight && block.shape().is_none())
}

/// What a slab or a layer becomes with one more of its kind, which comes at its `face` if that is known.
fn grown<'a>(old: State<'a>, held: State<'a>, face: Option<Face>) -> Option<State<'a>> {
    let grown = match (old.preset().filter(|_| old.is_like(held))?, old.value("type"), face) {
        (Preset::Slab, "bottom", None | Some(Face::PosY))
        | (Preset::Slab, "top", None | Some(Face::NegY)) => Some(
            old.with(&[("type", "double")])?
                .nearest(&[("type", "double"), ("waterlogged", "false")]),
        ),
        (Preset::Layer, ..) => {
            let count = old.value("layers").parse::<u8>().ok()?.checked_add(1)?;
            old.with(&[("layers", &count.to_string())])
        }
        _ => None,
    };
    grown.filter(|grown| grown.id != old.id)
}

/// Whether `held` has a waterlogged state for the very liquid that is in `old`.
fn is_wet_in(held: State<'_>, old: State<'_>) -> bool {
    let liquid =
        |state: State<'_>| Some(state.table.get(state.table.liquid_in(state.id)?)?.state());
    liquid(old).is_some_and(|it| Some(it) == liquid(held.nearest(&[("waterlogged", "true")])))
}

/// Torches may come as two families, `…torch` for the floor and `…wall_torch` for walls.
fn torch_for(held: State<'_>, face: Face) -> State<'_> {
    let other = || {
        let stem = held.block.name().strip_suffix("torch")?;
        let stem = stem.strip_suffix("wall_").unwrap_or(stem);
        let name = format!("{stem}{}torch", if face.axis() == 1 { "" } else { "wall_" });
        // An import without states may have left a plain block of that name.
        let (id, _) = held.table.states(&name).find(|(_, it)| it.preset() == held.preset())?;
        Some(State::new(held.table, id)?.nearest(&Vec::from_iter(held.block.properties())))
    };
    (held.preset() == Some(Preset::Torch)).then(other).flatten().unwrap_or(held)
}

/// The properties that follow from the aim alone, and a door's hinge.
fn orientation(
    draft: &Draft<'_>,
    held: State<'_>,
    aim: Aim,
) -> Result<Vec<(&'static str, &'static str)>, NotLoaded> {
    let (ahead, is_on_wall) = (toward(aim.look, &SIDES), aim.face.axis() != 1);
    let is_high = if is_on_wall { aim.offset.y > 0.0 } else { aim.face == Face::NegY };
    let half = if is_high { "top" } else { "bottom" };
    let (away, shut) = (("facing", ahead.word()), ("open", "false"));
    let from_wall = ("facing", if is_on_wall { aim.face } else { ahead.opposite() }.word());
    Ok(match held.preset() {
        Some(Preset::Slab) => vec![("type", half)],
        Some(Preset::Stairs) => vec![away, ("half", half)],
        Some(Preset::Door) => {
            vec![("half", "lower"), away, shut, ("hinge", hinge(draft, aim, ahead)?)]
        }
        Some(Preset::Trapdoor) => vec![shut, ("half", half), from_wall],
        Some(Preset::Gate) => vec![away, shut],
        Some(Preset::Ladder) => vec![from_wall],
        Some(Preset::Layer) => vec![("layers", "1")],
        Some(Preset::Torch) if is_on_wall => vec![from_wall],
        Some(Preset::Torch) => vec![("facing", "up")],
        Some(Preset::Lantern) => vec![("hanging", flag(aim.face == Face::NegY))],
        Some(Preset::Fence | Preset::Wall | Preset::Pane | Preset::Carpet) => Vec::new(),
        None => {
            let steep = toward(aim.look, &Face::ALL).opposite().word();
            let can_tilt = held.family().any(|state| state.value("facing") == steep);
            let facing = if can_tilt { steep } else { ahead.opposite().word() };
            let mut wanted = vec![("axis", ["x", "y", "z"][aim.face.axis()]), ("facing", facing)];
            wanted.extend((held.value("half") == "upper").then_some(("half", "lower")));
            wanted
        }
    })
}

/// Beside another door it makes a pair with that. Otherwise the hinge is on the side that was hit.
fn hinge(draft: &Draft<'_>, aim: Aim, ahead: Face) -> Result<&'static str, NotLoaded> {
    let left = ahead.left();
    for (side, its, own) in [(left, "left", "right"), (left.opposite(), "right", "left")] {
        let other = draft.get(aim.position + side.normal())?;
        let is_door = other.preset() == Some(Preset::Door) && other.value("half") == "lower";
        if is_door && other.facing() == ahead && other.value("hinge") == its {
            return Ok(own);
        }
    }
    Ok(if aim.offset.dot(left.normal().as_dvec3()) < 0.0 { "right" } else { "left" })
}
