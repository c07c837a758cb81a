//! Works out what placing, removing or opening a block changes, as a player expects it.

mod draft;
mod joins;
mod placing;
mod states;

use glam::{DVec3, IVec3};

use self::{draft::Draft, states::Side};
use super::Hit;
use crate::{
    edit::Edit,
    model::{BlockId, Preset},
    world::{NotLoaded, World},
};

/// The blocks that one act of building sets, those of its neighbours included.
///
/// It is worked out from the world as it is, and changes nothing until its [`edit`](Self::edit) is made.
///
/// ```
/// # use farvox::{BlockId, World, glam::DVec3};
/// # fn click(world: &mut World, eye: DVec3, look: DVec3, held: BlockId) -> Result<(), Box<dyn std::error::Error>> {
/// let Some(hit) = world.cast_ray(eye, look, 8.0, |it| it.is_solid() || it.shape().is_some())? else {
///     return Ok(());
/// };
/// let opening = world.plan_toggle(hit.position(), look)?;
/// if let Some(plan) = opening.or(world.plan_place(held, &hit, look)?) {
///     world.edit(plan.edit().undoable())?;
/// }
/// # Ok(()) }
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use = "a plan does nothing until its edit is given to the world"]
pub struct BuildPlan {
    blocks: Vec<(IVec3, BlockId)>,
}

impl BuildPlan {
    /// Each position that changes, once, with its new block. The block that was acted on is first.
    pub fn blocks(&self) -> &[(IVec3, BlockId)] {
        &self.blocks
    }

    /// One edit that sets them all.
    pub fn edit(&self) -> Edit {
        self.blocks.iter().map(|&(position, block)| Edit::set(position, block)).collect()
    }
}

impl World {
    /// Plans to put a block of the family of `block` where a ray along `look` made `hit`.
    ///
    /// It picks the state by the [`Preset`]: facing, half, hinge, corners, joins and waterlogging. A door gets
    /// both halves, a slab on a slab doubles, and layers stack. With no preset, `axis` follows the face that
    /// was hit and `facing` points back at the player. Other properties stay as `block` has them. Where the table
    /// lacks a state, it takes the nearest one.
    ///
    /// The block goes in front of the hit, or takes the place of a liquid or a plant that is not solid. There
    /// is no plan if something else is in the way, or `block` is not in the table.
    ///
    /// # Errors
    /// The place, or a block near it, is not loaded.
    pub fn plan_place(
        &self,
        block: BlockId,
        hit: &Hit,
        look: DVec3,
    ) -> Result<Option<BuildPlan>, NotLoaded> {
        let mut draft = Draft::new(self);
        if let Some(held) = draft.state(block) {
            placing::place(&mut draft, held, hit, look)?;
        }
        finish(draft)
    }

    /// Plans to take away the block at `position`, with the other half of a door. A waterlogged block leaves
    /// its liquid, and the neighbours let go of it. There is no plan for air.
    ///
    /// # Errors
    /// That block, or one near it, is not loaded.
    pub fn plan_remove(&self, position: IVec3) -> Result<Option<BuildPlan>, NotLoaded> {
        let mut draft = Draft::new(self);
        for (position, state) in draft.whole(position)? {
            let liquid = self.blocks().liquid_in(state.id).filter(|&liquid| liquid != state.id);
            draft.set(position, liquid.unwrap_or(BlockId::AIR))?;
        }
        finish(draft)
    }

    /// Plans to open or close the door, trapdoor or gate at `position`. A gate swings away from a player
    /// who looks along `look`. There is no plan for another block, or if the table lacks the other state.
    ///
    /// # Errors
    /// That block, or one near it, is not loaded.
    pub fn plan_toggle(
        &self,
        position: IVec3,
        look: DVec3,
    ) -> Result<Option<BuildPlan>, NotLoaded> {
        let mut draft = Draft::new(self);
        let halves = draft.whole(position)?;
        let opens = halves[0].1.value("open") != "true";
        for (position, state) in halves {
            let facing = match state.preset() {
                Some(Preset::Gate) if opens => {
                    let ahead = state.facing();
                    let is_behind = ahead.normal().as_dvec3().dot(look) < 0.0;
                    if is_behind { ahead.opposite() } else { ahead }
                }
                Some(Preset::Door | Preset::Trapdoor | Preset::Gate) => state.facing(),
                _ => return Ok(None),
            };
            let kept = ["half", "hinge"].map(|key| (key, state.value(key)));
            let wanted = [("open", states::flag(opens)), kept[0], kept[1]];
            // A gate that cannot swing this way swings the other.
            let mut choices = [facing, state.facing()].into_iter().map(Side::word);
            let found =
                choices.find_map(|side| state.with(&[&wanted[..], &[("facing", side)]].concat()));
            let Some(toggled) = found else { return Ok(None) };
            draft.set(position, toggled.id)?;
        }
        finish(draft)
    }
}

fn finish(mut draft: Draft<'_>) -> Result<Option<BuildPlan>, NotLoaded> {
    joins::update_neighbours(&mut draft)?;
    let blocks = draft.into_changes();
    Ok((!blocks.is_empty()).then_some(BuildPlan { blocks }))
}
