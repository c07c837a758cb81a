//! The world that blocks are imported into.

use anyhow::Result;
use farvox::Editor;
use glam::DVec3;

use crate::{cli::Look, start::Start};

/// Makes the world start with the camera `distance` from `subject`, facing it.
pub fn start_facing(editor: &Editor, subject: DVec3, distance: f64) -> Result<()> {
    let mut pos = (subject + DVec3::new(-0.5, 0.5, 0.7) * distance).round();
    // Land that was there before must not hide the subject.
    let mut probe = editor.probe();
    for along in [1.0, 0.8, 0.6, 0.4] {
        let on_the_way = subject.lerp(pos, along).floor().as_ivec3();
        if let Some(top) = probe.top(on_the_way.x, on_the_way.z)? {
            pos.y = pos.y.max((subject.y + (f64::from(top + 4) - subject.y) / along).round());
        }
    }
    let pos = farvox::clamp_to_world(pos);
    let ahead = (subject - pos).normalize_or(DVec3::NEG_Z);
    let [yaw, pitch] = [ahead.x.atan2(-ahead.z), ahead.y.asin()].map(|a| a.to_degrees().round());
    let start = Start { pos, look: Look { yaw, pitch } };
    editor.set_attachment(Start::NAME, start.to_bytes())?;
    editor.flush()?;
    crate::source::warn(editor);
    Ok(())
}
