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

#[cfg(test)]
mod tests {
    use farvox::Probe;
    use farvox_jobs::Pool;
    use farvox_render_vk::View;
    use farvox_worldgen::Terrain;

    use super::*;
    use crate::play::pilot::Pilot;

    #[test]
    fn walking_starts_on_the_ground_wherever_it_starts_over_a_wood() {
        let wood = ivec3(2944, 0, 55_808);
        let (pool, mut probe) = (Pool::builder().build().unwrap(), Probe::new(Terrain::new(1)));
        let mut world = World::builder(Terrain::new(1)).radius(2).levels(0).build(&pool).unwrap();
        let height = probe.ground(wood.x, wood.z).unwrap().unwrap() + 30;
        while world.settle(wood.with_y(height).as_dvec3()).unwrap().is_some() {}
        let mut over_trees = 0;
        for start in (0..100).map(|n| wood + ivec3(n % 10 * 3, height, n / 10 * 3)) {
            let [top, ground] = [Probe::top, Probe::ground]
                .map(|find| find(&mut probe, start.x, start.z).unwrap().unwrap());
            over_trees += u32::from(top > ground + 2);
            let mut pilot = Pilot::new(View::new(start.as_dvec3() + 0.5));
            pilot.walk_or_fly();
            (0..16).for_each(|_| pilot.step(&world, 0.25));
            let feet = pilot.body.unwrap().feet().floor().as_ivec3();
            assert_eq!(probe.ground(feet.x, feet.z), Ok(Some(feet.y)), "from {start}");
        }
        assert!(over_trees > 20, "{over_trees}");
    }
}
