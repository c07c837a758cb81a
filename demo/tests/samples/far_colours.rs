//! The far colour error of real worlds, as `docs/levels.md` defines it.

use crate::run::{Folder, ends_with};
use crate::sample;

const TILE: usize = 32;

/// The mean colour of each tile of a square of land, seen from 1,800 blocks above the sea.
fn tiles(folder: &Folder, [x, z]: [i32; 2], wide: usize, detail: &str) -> Vec<[f64; 3]> {
    let fov = 2.0 * (wide as f64 / 2.0 / 1800.0).atan().to_degrees();
    let camera = format!("--pos {x},1864,{z} --look 0,-90 --fov {fov} --size {wide}x{wide}");
    folder.succeeds(&format!("shot --world w --out s.png --view holes {camera} {detail}"));
    let mut tiles = vec![[0.0; 3]; (wide / TILE).pow(2)];
    for (n, pixel) in folder.png("s.png").1.into_iter().enumerate() {
        let tile = &mut tiles[n / wide / TILE * (wide / TILE) + n % wide / TILE];
        (0..3).for_each(|c| tile[c] += f64::from(pixel[c]) / (TILE * TILE) as f64);
    }
    tiles
}

#[test]
fn real_worlds_keep_their_colours_from_afar() {
    for (version, centre, wide) in [("1.16", [240, -80], 160), ("1.19.4", [96, 96], 192)] {
        let folder = Folder::new();
        let mut import = folder.command("import minecraft --world w");
        ends_with(0, import.arg(sample(&format!("minecraft/{version}"))));
        let truth = tiles(&folder, centre, wide, "--radius 64 --levels 0");
        for (radius, most) in [(32, 10.0), (16, 10.0), (8, 7.0), (4, 10.0), (2, 10.0)] {
            let far = tiles(&folder, centre, wide, &format!("--radius {radius}"));
            let largest = |(a, b): (&[f64; 3], &[f64; 3])| {
                (0..3).map(|c| (a[c] - b[c]).abs()).fold(0.0, f64::max)
            };
            let error = far.iter().zip(&truth).map(largest).sum::<f64>() / truth.len() as f64;
            println!("{version}, radius {radius}: {error:.1}");
            assert!(error <= most, "{version}, radius {radius}: {error}");
        }
    }
}
