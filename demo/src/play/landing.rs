//! Where a player who stops flying comes down.

use farvox::{Block, Body, NotLoaded, World};
use glam::{DVec3, IVec3, ivec3};

/// How far to the side a free place is looked for, in blocks.
const REACH: i32 = 6;

/// Moves a body that stands on a tree to the nearest free place on the ground beneath.
///
/// # Errors
/// No place was found, and one may be in a chunk that has yet to load.
pub fn leave_tree(body: &mut Body, world: &World) -> Result<(), NotLoaded> {
    let is = |position, test: fn(&Block) -> bool| {
        Ok::<_, NotLoaded>(world.blocks().get(world.block(position)?).is_some_and(test))
    };
    let feet = (body.feet() + DVec3::Y * 0.5).floor().as_ivec3();
    let around = |reach: i32| {
        (-reach..=reach).flat_map(move |x| (-reach..=reach).map(move |z| feet + ivec3(x, 0, z)))
    };
    for under in around(1).filter(|&at| body.overlaps(at)).map(|at| at - IVec3::Y) {
        if is(under, |block| block.is_solid() && !block.is_vegetation())? {
            return Ok(());
        }
    }
    if body.is_swimming() {
        return Ok(());
    }
    let free_place = |column: IVec3| {
        let place = column.with_y(world.ground(column)?);
        let is_blocked = is(place, Block::is_solid)? || is(place + IVec3::Y, Block::is_solid)?;
        Ok((!is_blocked).then_some(place))
    };
    let mut columns = Vec::from_iter(around(REACH));
    columns.sort_by_key(|column| column.distance_squared(feet));
    let mut outcome = Ok(());
    for column in columns {
        match free_place(column) {
            Ok(Some(place)) => {
                body.move_to(place.as_dvec3() + DVec3::new(0.5, 0.0, 0.5));
                return Ok(());
            }
            Ok(None) => {}
            // Once the world is idle nothing more will load: the tree stands over the void.
            Err(error) if !world.is_idle() => outcome = Err(error),
            Err(_) => {}
        }
    }
    outcome
}
