//! Keeps colliders in the chunks near avian3d's bodies.

mod collider;

use std::sync::Arc;

use avian3d::{
    dynamics::integrator::{CustomPositionIntegration, CustomVelocityIntegration},
    physics_transform::PhysicsTransformSystems,
    prelude::*,
};
use bevy::{
    ecs::entity_disabling::Disabled,
    platform::collections::{HashMap, HashSet},
    prelude::*,
};
use farvox::{Blocks, Level, NODE_SIZE, NodePos, Viewer, jobs::Job};

use crate::{
    ChunkEvent, ChunkMessage, IgnoreOrigin, OpenWorld, Origin, OriginShifted, VoxelPool,
    VoxelSystems,
    origin::{AtBlock, move_land},
};
use collider::{Neighbourhood, boxed, offsets};

/// A body needs the chunks within this many blocks and seconds of travel. Those within the second are made ready.
const NEEDED: (f32, f32) = (1.0, 0.05);
const PREPARED: (f32, f32) = (8.0, 0.5);
/// The most blocks that are looked ahead, and to each side of a large body.
const FARTHEST: f32 = 96.0;
/// The steps for which a chunk's colliders outlast the last body near it.
const LINGER: u64 = 128;

/// Gives the world that it is on static colliders near every dynamic and kinematic body, and keeps those chunks loaded.
#[derive(Component, Default)]
pub struct TerrainColliders {
    chunks: HashMap<IVec3, ChunkState>,
    table: Arc<Blocks>,
    step: u64,
}

/// On each collider of the terrain. Observe its `Add` to give it friction or layers.
#[derive(Component, Clone, Copy, Debug)]
#[non_exhaustive]
pub struct ChunkCollider {
    /// Its world's entity.
    pub world: Entity,
    /// Its lowest block, divided by 32.
    pub chunk: IVec3,
}

/// On a body until the ground around it has its colliders. A dynamic one is held still, and keeps its velocity. One that
/// the game moves, such as a kinematic player, is the game's to hold.
//
// Avian loses a body's contacts when `RigidBodyDisabled` is taken off, so its integration is switched off instead.
#[derive(Component, Clone, Copy, Debug)]
pub struct AwaitsGround {
    is_held: bool,
    /// The game's own `CustomVelocityIntegration` stays.
    keeps_custom_velocity: bool,
}

struct ChunkState {
    /// It keeps the chunk and its neighbours loaded.
    _viewer: Viewer,
    entities: Vec<Entity>,
    job: Option<Job<Vec<Collider>>>,
    is_outdated: bool,
    /// The step in which it first got its colliders, and the last in which a body was near.
    built_at: Option<u64>,
    wanted_at: u64,
}

pub(crate) fn plugin(app: &mut App) {
    let mark = mark_shifted.after(PhysicsTransformSystems::TransformToPosition);
    app.add_systems(FixedPostUpdate, (move_land, follow_bodies).before(PhysicsSystems::First))
        .add_systems(FixedPostUpdate, mark.in_set(PhysicsSystems::Prepare))
        .add_systems(PostUpdate, (shift_bodies, note_edits).after(VoxelSystems::Stream))
        .add_observer(clear);
}

type Positions<'w, 's> =
    Query<'w, 's, &'static mut Position, (Without<IgnoreOrigin>, Allow<Disabled>)>;

/// Avian would prefer a changed `Position` to a `Transform` that the game has set, so the change is not marked yet.
fn shift_bodies(mut shifts: MessageReader<OriginShifted>, mut positions: Positions) {
    for shift in shifts.read() {
        positions.iter_mut().for_each(|mut it| it.bypass_change_detection().0 += shift.by);
    }
}

/// Makes avian move the bounds of what has been shifted.
fn mark_shifted(mut shifts: MessageReader<OriginShifted>, mut positions: Positions) {
    if shifts.read().count() > 0 {
        positions.iter_mut().for_each(|mut it| it.set_changed());
    }
}

fn note_edits(mut messages: MessageReader<ChunkMessage>, mut worlds: Query<&mut TerrainColliders>) {
    // A chunk that shows a failed edit is unloaded and loaded again.
    for message in messages.read().filter(|it| it.event != ChunkEvent::Loaded) {
        let Ok(mut colliders) = worlds.get_mut(message.world) else { continue };
        for offset in offsets() {
            colliders.chunks.entry(message.chunk + offset).and_modify(|it| it.is_outdated = true);
        }
    }
}

/// Colliders go with their component, and with the world that they were made from.
fn clear(
    event: On<Discard, (TerrainColliders, OpenWorld)>,
    mut worlds: Query<&mut TerrainColliders>,
    mut commands: Commands,
) {
    if let Ok(mut colliders) = worlds.get_mut(event.entity) {
        let chunks = std::mem::take(&mut *colliders).chunks;
        chunks
            .into_values()
            .flat_map(|it| it.entities)
            .for_each(|entity| commands.entity(entity).try_despawn());
    }
}

/// A body that can move.
struct Mover {
    entity: Entity,
    /// Those of its `Transform` and its `Position`. Either may have been set since the last step.
    places: [Vec3; 2],
    /// How far its colliders can be from there.
    reach: f32,
    velocity: Vec3,
    is_dynamic: bool,
    is_asleep: bool,
}

impl Mover {
    /// The chunks within a margin of it, as it moves on. Some come twice.
    fn chunks(&self, origin: Origin, (blocks, seconds): (f32, f32)) -> impl Iterator<Item = IVec3> {
        let (way, margin) =
            ((self.velocity * seconds).clamp_length_max(FARTHEST), self.reach + blocks);
        let [first, second] = self.places;
        [Some(first), (second != first).then_some(second)].into_iter().flatten().flat_map(
            move |at| {
                let corners =
                    [at + way.min(Vec3::ZERO) - margin, at + way.max(Vec3::ZERO) + margin];
                let [low, high] =
                    corners.map(|it| origin.block_at(it).div_euclid(IVec3::splat(NODE_SIZE)));
                boxed(low, high)
            },
        )
    }
}

fn follow_bodies(
    mut commands: Commands,
    mut worlds: Query<(Entity, &mut TerrainColliders, Option<&mut OpenWorld>)>,
    bodies: Query<
        (
            Entity,
            &RigidBody,
            &Position,
            &LinearVelocity,
            Option<&RigidBodyColliders>,
            Has<Sleeping>,
        ),
        Without<RigidBodyDisabled>,
    >,
    holds: Query<(
        Option<&AwaitsGround>,
        Has<CustomPositionIntegration>,
        Has<CustomVelocityIntegration>,
    )>,
    shapes: Query<(&Collider, &ColliderTransform)>,
    transforms: TransformHelper,
    (origin, pool): (Res<Origin>, Res<VoxelPool>),
) -> Result {
    let is_sane = |it: &Vec3| it.abs().cmplt(Vec3::splat(1e9)).all();
    let mut movers = Vec::new();
    for (entity, kind, position, &LinearVelocity(velocity), colliders, is_asleep) in &bodies {
        if kind.is_static() || !is_sane(&velocity) {
            continue;
        }
        let Some(at) = crate::stream::position(&transforms, entity).filter(is_sane) else {
            continue;
        };
        let reaches = shapes.iter_many(colliders.into_iter().flat_map(|it| it.iter())).map(
            |(collider, place)| {
                let bounds = collider.aabb(place.translation, place.rotation);
                bounds.min.abs().max(bounds.max.abs()).length()
            },
        );
        let reach = reaches.fold(1.0, f32::max).min(FARTHEST);
        let places = [at, Some(position.0).filter(is_sane).unwrap_or(at)];
        movers.push(Mover {
            entity,
            places,
            reach,
            velocity,
            is_dynamic: kind.is_dynamic(),
            is_asleep,
        });
    }
    let mut rebuilt = HashSet::new();
    for (entity, mut colliders, world) in &mut worlds {
        let wanted = movers.iter().flat_map(|it| it.chunks(*origin, PREPARED));
        if let Some(mut world) = world {
            colliders.keep_up(
                wanted,
                (entity, &mut world),
                &pool,
                *origin,
                &mut commands,
                &mut rebuilt,
            )?;
        }
    }
    for mover in &movers {
        let (entity, needed) = (mover.entity, || mover.chunks(*origin, NEEDED));
        let has_ground =
            worlds.iter().all(|(_, world, _)| needed().all(|chunk| world.is_ready(chunk)));
        match (has_ground, holds.get(entity)?) {
            (false, (None, is_moved_by_game, keeps_custom_velocity)) => {
                let is_held = mover.is_dynamic && !is_moved_by_game;
                let mut body = commands.entity(entity);
                body.try_insert(AwaitsGround { is_held, keeps_custom_velocity });
                if is_held {
                    body.try_insert((CustomPositionIntegration, CustomVelocityIntegration));
                }
            }
            (true, (Some(waiting), ..)) => {
                let mut body = commands.entity(entity);
                body.try_remove::<AwaitsGround>();
                if waiting.is_held {
                    body.try_remove::<CustomPositionIntegration>();
                    if !waiting.keeps_custom_velocity {
                        body.try_remove::<CustomVelocityIntegration>();
                    }
                }
                commands.queue_silenced(WakeBody(entity));
            }
            _ if mover.is_asleep && needed().any(|chunk| rebuilt.contains(&chunk)) => {
                commands.queue_silenced(WakeBody(entity))
            }
            _ => {}
        }
    }
    Ok(())
}

impl TerrainColliders {
    /// Whether the colliders show every edit whose [`ChunkMessage`] has been written.
    pub fn is_current(&self) -> bool {
        self.chunks.values().all(|it| !it.is_outdated && it.job.is_none())
    }

    /// Avian needs a step to take a new collider in.
    fn is_ready(&self, chunk: IVec3) -> bool {
        self.chunks.get(&chunk).is_some_and(|it| it.built_at.is_some_and(|step| step < self.step))
    }

    fn keep_up(
        &mut self,
        wanted: impl Iterator<Item = IVec3>,
        (entity, world): (Entity, &mut farvox::World),
        pool: &VoxelPool,
        origin: Origin,
        commands: &mut Commands,
        rebuilt: &mut HashSet<IVec3>,
    ) -> Result {
        self.step += 1;
        let node = |chunk: IVec3| NodePos::new(Level::FULL, chunk.to_array().into());
        for chunk in wanted.filter(|it| it.abs().max_element() < farvox::WORLD_LIMIT / NODE_SIZE) {
            if !self.chunks.contains_key(&chunk) {
                let _viewer =
                    world.add_viewer((node(chunk).min_block() + NODE_SIZE / 2).as_dvec3(), 1)?;
                let new = ChunkState {
                    _viewer,
                    entities: Vec::new(),
                    job: None,
                    is_outdated: true,
                    built_at: None,
                    wanted_at: 0,
                };
                self.chunks.insert(chunk, new);
            }
            self.chunks.entry(chunk).and_modify(|it| it.wanted_at = self.step);
        }
        for (_, gone) in self.chunks.extract_if(|_, it| it.wanted_at + LINGER < self.step) {
            gone.entities.into_iter().for_each(|entity| commands.entity(entity).try_despawn());
        }
        if !Arc::ptr_eq(&self.table, &world.shared_blocks()) {
            self.table = world.shared_blocks();
            self.chunks.values_mut().for_each(|it| it.is_outdated = true);
        }
        // A collider has no face where its neighbour has a block. So all are made from one moment, and go in together;
        // else a body could slip between an old one and a new one.
        if self.chunks.values().filter_map(|it| it.job.as_ref()).any(|job| !job.is_finished()) {
            return Ok(());
        }
        for (&chunk, state) in &mut self.chunks {
            if let Some(colliders) = state.job.take().and_then(|mut job| job.take()) {
                // Entities are kept, since avian needs a step to take a new one in.
                let spare = state.entities.drain(colliders.len().min(state.entities.len())..);
                spare.for_each(|entity| commands.entity(entity).try_despawn());
                let corner = chunk * NODE_SIZE;
                let at = Transform::from_translation(origin.to_scene(corner.as_dvec3()));
                for (n, collider) in colliders.into_iter().enumerate() {
                    match state.entities.get(n) {
                        Some(&old) => _ = commands.entity(old).try_insert(collider),
                        None => {
                            let of = (ChunkCollider { world: entity, chunk }, AtBlock(corner));
                            state
                                .entities
                                .push(commands.spawn((RigidBody::Static, collider, at, of)).id());
                        }
                    }
                }
                state.built_at.get_or_insert(self.step);
                rebuilt.insert(chunk);
            }
            if state.is_outdated
                && let Ok(chunks) = offsets().map(|it| world.chunk(node(chunk + it))).collect()
            {
                let table = self.table.clone();
                // A pool that is full is tried again in the next step.
                state.job = pool
                    .job("collider")
                    .spawn(move |_| Neighbourhood(chunks).colliders(&table))
                    .ok();
                state.is_outdated = state.job.is_none();
            }
        }
        Ok(())
    }
}
