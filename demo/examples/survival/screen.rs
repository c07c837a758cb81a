//! Draws the land and the creatures.

use std::sync::Arc;

use anyhow::Result;
use farvox::glam::{Quat, Vec3, vec3};
use farvox_render_vk::{Gpu, Instance, Model, ModelId, Renderer, Settings, View};
use winit::window::Window;

use crate::game::Game;

pub struct Screen {
    pub window: Arc<Window>,
    pub view: View,
    renderer: Renderer,
    creature: ModelId,
    /// A dot just before the eye, to aim with.
    sight: ModelId,
}

impl Screen {
    pub fn new(window: Arc<Window>, game: &Game) -> Result<Self> {
        let gpu = Gpu::builder().build_for_window(window.clone())?;
        let mut renderer = Renderer::new(&gpu, game.world.blocks(), &Settings::default())?;
        let creature = renderer.add_model(&Model::from_boxes([
            (vec3(-0.3, 0.0, -0.15), vec3(-0.05, 0.5, 0.15), [90, 70, 120]),
            (vec3(0.05, 0.0, -0.15), vec3(0.3, 0.5, 0.15), [90, 70, 120]),
            (vec3(-0.35, 0.5, -0.3), vec3(0.35, 1.5, 0.3), [150, 120, 190]),
            (vec3(-0.25, 1.15, 0.3), vec3(-0.08, 1.3, 0.34), [255, 240, 90]),
            (vec3(0.08, 1.15, 0.3), vec3(0.25, 1.3, 0.34), [255, 240, 90]),
        ])?)?;
        let dot = Model::from_boxes([(Vec3::splat(-0.001), Vec3::splat(0.001), [255; 3])])?;
        let sight = renderer.add_model(&dot)?;
        let mut view = View::new(game.player.eye());
        view.wind = true;
        Ok(Self { window, view, renderer, creature, sight })
    }

    pub fn draw(&mut self, game: &mut Game, seconds: f64) -> Result<()> {
        let changes = game.world.update(game.player.eye());
        self.renderer.apply(changes)?;
        self.view.follow(changes);
        (self.view.hour, self.view.seconds) = (game.hour, self.view.seconds + seconds);
        let creatures = game.creatures.bodies.iter().map(|body| {
            let way = (game.player.feet() - body.feet()).as_vec3();
            Instance::new(self.creature, body.feet())
                .with_rotation(Quat::from_rotation_y(way.x.atan2(way.z)))
        });
        let sight = Instance::new(self.sight, self.view.eye + 0.2 * self.view.axes()[2]);
        self.renderer.set_instances(&Vec::from_iter(creatures.chain([sight])))?;
        self.renderer.present(&self.view, self.window.inner_size().into())?;
        game.world.take_faults().iter().for_each(|fault| eprintln!("{fault}"));
        Ok(())
    }
}
