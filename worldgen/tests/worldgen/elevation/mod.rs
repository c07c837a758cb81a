//! Real places: the files that are read, the land that they make, and its place in a saved world.

mod archives;
mod files;
mod formats;
mod grids;
mod land;
mod paged;
mod quirks;
mod refusals;
mod saved;
mod tiles;

use farvox_worldgen::{Elevation, ElevationReader};

/// Land of `size` × `size` samples with the heights of `height(column, row)`.
fn land(size: usize, spacing: f64, mut height: impl FnMut(i32, i32) -> f32) -> Elevation {
    let heights = (0..size * size).map(|i| height((i % size) as i32, (i / size) as i32)).collect();
    ElevationReader::new().with_spacing(spacing).read_samples(size, heights).unwrap()
}

/// A rough island 3,000 m high. To its west the sea has a bed, and to its east only a surface.
fn island() -> Elevation {
    land(160, 61.7, |column, row| {
        let away = (column - 80).abs().max((row - 80).abs()) + (column - row).abs() / 4;
        let rough = (column * 37 + row * row * 11) % 23;
        let height = ((70 - away) * (70 - away).abs() * 6 / 10 + rough).max(-300);
        if column > 80 { height.max(0) as f32 } else { height as f32 + 0.25 }
    })
}
