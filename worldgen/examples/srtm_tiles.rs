//! Writes 5 × 5 SRTM tiles of 3601² samples to a folder, to measure with: 650 MB of rough mountains.

use std::{env, error::Error, fs, path::PathBuf};

use farvox::Simd;
use farvox_worldgen::{Grid, Noise};

const SIDE: usize = 3601;

fn main() -> Result<(), Box<dyn Error>> {
    let folder = PathBuf::from(env::args_os().nth(1).ok_or("name a folder for the tiles")?);
    fs::create_dir_all(&folder)?;
    let metres = [2400.0, 2000.0, 1600.0, 1100.0, 600.0, 300.0, 130.0, 50.0, 20.0, 10.0];
    let (noise, mut heights) = (Noise::new(1, 1024, &metres), vec![0.0; SIDE * SIDE]);
    for (row, column) in (0..25).map(|n| (n / 5, n % 5)) {
        // Neighbours share the samples of their edge.
        let first = [row, column].map(|tiles| tiles * (SIDE as i32 - 1));
        noise.fill_2d(Simd::detect(), Grid::new(first, [SIDE; 2]), &mut heights);
        let samples = heights.iter().map(|height| ((height + 1500.0) as i16).max(0).to_be_bytes());
        let name = format!("N{}E{:03}.hgt", 48 - row, 6 + column);
        fs::write(folder.join(name), Vec::from_iter(samples).as_flattened())?;
    }
    Ok(())
}
