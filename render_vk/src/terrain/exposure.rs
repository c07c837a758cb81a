//! How far the eye has adapted to the dark.

use farvox::Light;

use crate::View;

/// The most that the picture is brightened by.
const MOST: f32 = 3.0;
/// The seconds that it takes to get two thirds of the way, into the dark and out of it.
const INTO_DARK: f64 = 1.6;
const INTO_LIGHT: f64 = 0.6;

#[derive(Clone, Copy)]
pub(super) struct Exposure {
    /// What the picture is multiplied by. It is 1 under the open sky.
    pub(super) factor: f32,
    /// The sky's light at the eye, which follows as smoothly.
    pub(super) sky: f32,
    seconds: Option<f64>,
}

impl Default for Exposure {
    fn default() -> Self {
        Self { factor: 1.0, sky: 15.0, seconds: None }
    }
}

impl Exposure {
    /// It follows the view's clock. Where that stands still or goes back, the eye has adapted at once.
    pub(super) fn follow(&mut self, light: Light, view: &View) {
        let brightness = |steps: u8| 0.78_f32.powi(15 - i32::from(steps));
        let outdoors = view.daylight().ambient().y;
        let lamps = brightness(light.colour().into_iter().max().unwrap_or(0));
        let here = (outdoors * brightness(light.sky())).max(0.25 * lamps);
        let wanted = (outdoors / here).powf(0.4).clamp(1.0, MOST);

        let passed = self.seconds.replace(view.seconds).map(|then| view.seconds - then);
        let left =
            |time: f64| passed.filter(|&it| it > 0.0).map_or(0.0, |it| (-it / time).exp() as f32);
        let time = if wanted > self.factor { INTO_DARK } else { INTO_LIGHT };
        self.factor = wanted * (self.factor / wanted).powf(left(time));
        self.sky += (f32::from(light.sky()) - self.sky) * (1.0 - left(INTO_LIGHT / 2.0));
    }
}
