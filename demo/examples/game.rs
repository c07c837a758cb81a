//! A small game: walk over purple hills with W A S D and Space, dig with the left button and build
//! with the right. Esc quits, and `game.farvox` keeps the changes.

use std::{
    collections::HashSet,
    sync::Arc,
    time::{Duration, Instant},
};

use anyhow::Result;
use farvox::{Block, BlockId, Blocks, Body, Edit, Identity, Save, World, glam::DVec3, jobs::Pool};
use farvox_render_vk::{Gpu, Renderer, Settings, View};
use farvox_worldgen::{HeightField, Layers};
use winit::{
    dpi::PhysicalPosition,
    event::{DeviceEvent, Event, MouseButton, WindowEvent},
    event_loop::EventLoop,
    keyboard::{KeyCode, PhysicalKey},
    window::{CursorGrabMode as Grab, Window},
};

// winit's closure form is deprecated, and far shorter than its trait.
#[allow(deprecated)]
fn main() -> Result<()> {
    let mut blocks = Blocks::new();
    let chalk = blocks.add(Block::new("chalk", [214, 206, 188]))?;
    let heather = blocks.add(Block::new("heather", [132, 92, 150]))?;
    let amber = blocks.add(Block::new("amber", [240, 160, 40]))?;
    let layers = Layers::new(blocks, chalk)
        .with_surface(move |spot| if spot.slope() < 0.9 { heather } else { chalk });
    let hills = HeightField::new(|x, z| {
        150.0 * (x / 410.0).sin() * (z / 530.0).sin() + 9.0 * (x / 31.0).sin() * (z / 23.0).sin()
    });

    let pool = Pool::builder().build()?;
    let save = Save::open_or_create("game.farvox")?;
    let hills = hills.with_layers(layers).with_identity(Identity::new("heather hills"));
    let builder = World::builder(hills).radius(3).levels(5).fade(Duration::from_millis(300));
    let mut world = builder.save(save).build(&pool)?;
    let ground = world.editor().probe().ground(0, 0)?.unwrap_or(0);
    let mut player = Body::new(DVec3::new(0.5, ground.into(), 0.5));
    let mut view = View::new(player.eye());

    let events = EventLoop::new()?;
    let window = Arc::new(events.create_window(Window::default_attributes())?);
    let gpu = Gpu::builder().build_for_window(window.clone())?;
    let mut renderer = Renderer::new(&gpu, world.blocks(), &Settings::default())?;
    let (mut keys, mut clock) = (HashSet::new(), Instant::now());

    // Returns whether the game goes on.
    let mut handle = move |event| -> Result<bool> {
        match event {
            Event::DeviceEvent { event: DeviceEvent::MouseMotion { delta: (x, y) }, .. }
                if window.has_focus() =>
            {
                view.yaw += x * 0.12;
                view.pitch = (view.pitch - y * 0.12).clamp(-90.0, 90.0);
            }
            Event::WindowEvent { event, .. } => match event {
                WindowEvent::CloseRequested => _ = keys.insert(PhysicalKey::Code(KeyCode::Escape)),
                WindowEvent::Focused(focused) => {
                    let grab = |mode| window.set_cursor_grab(mode).is_ok();
                    if focused {
                        // A locked cursor stays where it is, which may be over another program.
                        let size = window.inner_size();
                        let middle = PhysicalPosition::new(size.width / 2, size.height / 2);
                        _ = window.set_cursor_position(middle);
                    }
                    // Each platform has only one of the two.
                    let held = focused && (grab(Grab::Locked) || grab(Grab::Confined));
                    window.set_cursor_visible(!held);
                    if !held {
                        grab(Grab::None);
                    }
                }
                WindowEvent::KeyboardInput { event, .. } if event.state.is_pressed() => {
                    _ = keys.insert(event.physical_key)
                }
                WindowEvent::KeyboardInput { event, .. } => _ = keys.remove(&event.physical_key),
                WindowEvent::MouseInput { state, button, .. } if state.is_pressed() => {
                    let aim = world.cast_ray(player.eye(), view.axes()[2], 8.0, Block::is_solid);
                    let Ok(Some(hit)) = aim else { return Ok(true) };
                    if button == MouseButton::Left {
                        world.edit(Edit::set(hit.position(), BlockId::AIR))?;
                    } else if let Some(place) = hit.in_front().filter(|&at| !player.overlaps(at)) {
                        world.edit(Edit::set(place, amber))?;
                    }
                }
                _ => {}
            },
            Event::AboutToWait => {
                let held = |key| f64::from(keys.contains(&PhysicalKey::Code(key)));
                let right = view.axes()[0];
                let way = DVec3::Y.cross(right) * (held(KeyCode::KeyW) - held(KeyCode::KeyS))
                    + right * (held(KeyCode::KeyD) - held(KeyCode::KeyA));
                let seconds = std::mem::replace(&mut clock, Instant::now()).elapsed().as_secs_f64();
                let (walk, jump) = (way.normalize_or_zero() * 5.0, held(KeyCode::Space) > 0.0);
                let waits = player.advance(&world, walk, jump, seconds).is_err();
                window.set_title(&if waits {
                    "Loading".into()
                } else {
                    format!("At {:.1}", player.feet())
                });

                let changes = world.update(player.eye());
                renderer.apply(changes)?;
                view.follow(changes);
                world.take_faults().iter().for_each(|fault| eprintln!("{fault}"));
                renderer.present(&view, window.inner_size().into())?;
                window.request_redraw();
            }
            Event::LoopExiting => world.flush()?,
            _ => {}
        }
        Ok(!keys.contains(&PhysicalKey::Code(KeyCode::Escape)))
    };
    let mut outcome = Ok(());
    let failure = &mut outcome;
    events.run(move |event, events| {
        if !handle(event).map_err(|error| *failure = Err(error)).unwrap_or(false) {
            events.exit();
        }
    })?;
    outcome
}
