//! What is drawn over the world: help, messages, and the engine at work.

mod charts;
mod edges;
mod history;
mod painter;
mod panels;
mod sights;
mod toolbox;

use std::time::{Duration, Instant};

use anyhow::Result;
use egui::{Align2, ClippedPrimitive, Color32, Context, LayerId, Vec2, ViewportId, Visuals};
use farvox_render_vk::{Gpu, Mode, ash::vk};
use winit::{event::WindowEvent, window::Window};

use self::{history::History, painter::Painter};
use super::{hands::Hands, others::Others, pilot::Pilot};
use crate::{cli::Options, scene::Scene};

const MESSAGE_TIME: Duration = Duration::from_secs(6);
/// The points that the panels and the help need. In a smaller window the overlay shrinks, as long as
/// it can be read.
const ROOM: Vec2 = Vec2::new(560.0, 450.0);
const LEAST_ZOOM: f32 = 0.7;
/// From the window's edge to a pane, and to what is in it.
const INSET: f32 = 8.0;
const MARGIN: f32 = 16.0;

/// What the overlay shows and controls.
pub struct Subject<'a> {
    pub scene: &'a Scene,
    pub pilot: &'a mut Pilot,
    pub hands: &'a mut Hands,
    pub others: Option<&'a Others>,
    pub options: &'a Options,
    pub arena_bytes: u64,
    /// Whether the mouse turns the camera, and so has no cursor.
    pub looking: bool,
}

pub struct Overlay {
    pub shows_help: bool,
    pub shows_panels: bool,
    /// What has been typed into the block picker, while that is open.
    pub search: Option<String>,
    /// An error that stays on show until it is over or Esc is pressed.
    pub trouble: Option<String>,
    input: egui_winit::State,
    /// In pixels.
    cursor: egui::Pos2,
    painter: Painter,
    pub history: History,
    /// The world's settings while a slider is held.
    draft: Option<Options>,
    message: (String, Instant),
    shader_error: Option<String>,
    shapes: Vec<ClippedPrimitive>,
}

/// Text on as few lines as the window allows.
fn wrapped(ui: &mut egui::Ui, text: &str, colour: Color32) {
    let width = ui.ctx().content_rect().width() - 2.0 * MARGIN;
    let font = egui::TextStyle::Body.resolve(ui.style());
    ui.label(ui.painter().layout(text.into(), font, colour, width.max(1.0)));
}

impl Overlay {
    pub fn new(gpu: &Gpu, window: &Window, format: vk::Format) -> Result<Self> {
        let context = Context::default();
        let mut visuals = Visuals::dark();
        visuals.window_fill = Color32::from_rgba_unmultiplied(16, 20, 28, 225);
        visuals.window_shadow = egui::Shadow::NONE;
        visuals.widgets.noninteractive.fg_stroke.color = Color32::from_gray(200);
        context.set_theme(egui::Theme::Dark);
        context.set_visuals(visuals);
        let scale = Some(window.scale_factor() as f32);
        Ok(Self {
            shows_help: false,
            shows_panels: false,
            search: None,
            trouble: None,
            input: egui_winit::State::new(
                context,
                ViewportId::ROOT,
                window,
                scale,
                None,
                Some(4096),
            ),
            cursor: egui::Pos2::ZERO,
            painter: Painter::new(gpu, format)?,
            history: History::new(),
            draft: None,
            message: (
                "F1: keys      E: blocks      F: walk      Esc: free the mouse".into(),
                Instant::now(),
            ),
            shader_error: None,
            shapes: Vec::new(),
        })
    }

    /// Returns whether the overlay took the event. It takes no input while the mouse is `looking`.
    pub fn event(&mut self, window: &Window, event: &WindowEvent, looking: bool) -> bool {
        let context = self.input.egui_ctx();
        // egui's own answer is for where the cursor was in the last frame.
        let layer = context.layer_id_at(self.cursor / context.pixels_per_point());
        let on_pane = layer.is_some_and(|layer| layer.order != egui::Order::Background);
        let taken = match event {
            WindowEvent::MouseInput { .. } | WindowEvent::MouseWheel { .. } => on_pane,
            WindowEvent::KeyboardInput { .. } => {
                self.search.is_some() || context.wants_keyboard_input()
            }
            _ => {
                if let WindowEvent::CursorMoved { position, .. } = event {
                    self.cursor = egui::pos2(position.x as f32, position.y as f32);
                }
                let _ = self.input.on_window_event(window, event);
                return false;
            }
        };
        let is_release =
            matches!(event, WindowEvent::MouseInput { state, .. } if !state.is_pressed());
        if (taken && !looking) || is_release {
            let _ = self.input.on_window_event(window, event);
        }
        taken && !looking
    }

    /// Shows `text` for a few seconds, and prints it.
    pub fn tell(&mut self, text: String) {
        log!("{text}");
        self.message = (text, Instant::now());
    }

    /// An error stays on show until the shaders compile again.
    #[cfg(feature = "shaderc")]
    pub fn shaders_reloaded(&mut self, outcome: Result<(), String>) {
        self.shader_error = outcome.err();
        match &self.shader_error {
            Some(error) => log!("the old shaders stay: {error}"),
            None => self.tell("the shaders are reloaded".into()),
        }
    }

    /// Lays out this frame's overlay. Returns the world's settings if they have been changed.
    pub fn lay_out(&mut self, window: &Window, mut subject: Subject) -> Result<Option<Options>> {
        let context = self.input.egui_ctx().clone();
        let size = window.inner_size().to_logical(window.scale_factor());
        let fit = (Vec2::new(size.width, size.height) / ROOM).min_elem();
        // In steps, because each new size draws the font again.
        context.set_zoom_factor(((fit * 20.0 + 0.01).floor() / 20.0).clamp(LEAST_ZOOM, 1.0));
        let mut draft = self.draft.take().unwrap_or_else(|| subject.options.clone());
        let mut held = false;
        let mut output = context.run(self.input.take_egui_input(window), |context| {
            if subject.pilot.view.mode != Mode::Holes {
                held = self.windows(context, &mut subject, &mut draft);
            }
        });
        self.painter.update_textures(output.textures_delta)?;
        if subject.looking {
            output.platform_output.cursor_icon = egui::CursorIcon::None;
        }
        self.input.handle_platform_output(window, output.platform_output);
        self.shapes = context.tessellate(output.shapes, output.pixels_per_point);

        let shape = |options: &Options| (options.radius(), options.levels(), options.slices);
        self.draft = Some(draft).filter(|draft| shape(draft) != shape(subject.options));
        Ok(self.draft.take_if(|_| !held))
    }

    fn windows(&mut self, context: &Context, subject: &mut Subject, draft: &mut Options) -> bool {
        let pane = |name: &'static str, corner: Align2| {
            let inset = corner.to_sign() * -INSET;
            egui::Window::new(name)
                .title_bar(false)
                .resizable(false)
                .fade_in(false)
                .anchor(corner, inset)
        };
        sights::draw(&context.layer_painter(LayerId::background()), subject);
        let corner = if self.shows_panels { Align2::RIGHT_BOTTOM } else { Align2::LEFT_BOTTOM };
        pane("status", corner).show(context, |ui| ui.horizontal(|ui| toolbox::status(ui, subject)));
        if let Some(search) = &mut self.search {
            let (blocks, block) = (subject.scene.world.blocks(), &mut subject.hands.block);
            let shown = pane("blocks", Align2::CENTER_CENTER)
                .show(context, |ui| toolbox::picker(ui, search, blocks, *block));
            if let Some(chosen) = shown.and_then(|shown| shown.inner?) {
                (*block, self.search) = (chosen, None);
            }
        }
        let mut held = false;
        if self.shows_panels {
            pane("engine", Align2::LEFT_TOP).show(context, |ui| {
                ui.set_width(290.0);
                panels::engine(ui, &self.history, subject);
            });
            pane("controls", Align2::RIGHT_TOP).show(context, |ui| {
                ui.set_width(204.0);
                held = panels::controls(ui, draft, subject.pilot);
                ui.separator();
                panels::memory(ui, &self.history, subject);
            });
        }
        if self.shows_help {
            pane("help", Align2::CENTER_CENTER).show(context, panels::help);
        }
        if let Some(error) = self.trouble.as_ref().or(self.shader_error.as_ref()) {
            pane("error", Align2::CENTER_TOP)
                .show(context, |ui| wrapped(ui, error, Color32::LIGHT_RED));
        }
        if self.message.1.elapsed() < MESSAGE_TIME && !self.shows_help {
            pane("message", Align2::CENTER_BOTTOM)
                .anchor(Align2::CENTER_BOTTOM, [0.0, -48.0])
                .show(context, |ui| wrapped(ui, &self.message.0, ui.visuals().text_color()));
        }
        held
    }

    pub fn paint(&mut self, commands: vk::CommandBuffer, extent: vk::Extent2D) -> Result<()> {
        let scale = painter::scale(extent, self.input.egui_ctx().viewport_rect().size());
        self.painter.paint(commands, extent, scale, &self.shapes)
    }
}
