//! The light of imported worlds, against the light that the game stored in them.

use std::{collections::HashMap, fs, io::Read};

use farvox::glam::{IVec2, IVec3};
use fastnbt::ByteArray;
use flate2::read::ZlibDecoder;
use serde::Deserialize;

use crate::{sample, states::with_import};

/// The names before 1.18 are the aliases.
#[derive(Deserialize)]
struct Column {
    #[serde(rename = "xPos")]
    x: i32,
    #[serde(rename = "zPos")]
    z: i32,
    #[serde(rename = "Status")]
    status: String,
    #[serde(alias = "Sections", default)]
    sections: Vec<Section>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Section {
    y: i8,
    sky_light: Option<ByteArray>,
    block_light: Option<ByteArray>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct OldChunk {
    level: Option<Column>,
}

fn finished_columns(region: &[u8]) -> HashMap<IVec2, Column> {
    let word = |at: usize| u32::from_be_bytes(region[at..at + 4].try_into().unwrap()) as usize;
    let starts = (0..1024).map(|n| (word(4 * n) >> 8) * 4096).filter(|&start| start > 0);
    let columns = starts.map(|start| {
        let mut bytes = Vec::new();
        ZlibDecoder::new(&region[start + 5..][..word(start) - 1]).read_to_end(&mut bytes).unwrap();
        let old = fastnbt::from_bytes::<OldChunk>(&bytes).unwrap().level;
        old.unwrap_or_else(|| fastnbt::from_bytes(&bytes).unwrap())
    });
    columns.filter(|it| it.status == "full").map(|it| (IVec2::new(it.x, it.z), it)).collect()
}

/// Each voxel with a stored level from 1 to 14, its channel (0 for the sky, 1 for blocks) and that level,
/// in the order of our chunks.
fn partly_lit(columns: &HashMap<IVec2, Column>) -> Vec<(IVec3, usize, u8)> {
    let is_inner =
        |at: IVec2| (0..9).all(|n| columns.contains_key(&(at + IVec2::new(n % 3 - 1, n / 3 - 1))));
    let mut voxels = Vec::new();
    for (at, column) in columns.iter().filter(|(at, _)| is_inner(**at)) {
        for section in &column.sections {
            let corner = IVec3::new(at.x, section.y.into(), at.y) * 16;
            for (channel, bytes) in [&section.sky_light, &section.block_light].iter().enumerate() {
                let bytes = bytes.iter().flat_map(|it| it.iter()).map(|&byte| byte as u8);
                let levels = (0..).zip(bytes.flat_map(|byte| [byte & 15, byte >> 4]));
                voxels.extend(levels.filter(|(_, level)| (1..15).contains(level)).map(
                    |(n, level)| {
                        (corner + IVec3::new(n % 16, n / 256, n / 16 % 16), channel, level)
                    },
                ));
            }
        }
    }
    voxels.sort_by_key(|&(at, ..)| ((at >> 5_i32).to_array(), at.to_array()));
    voxels
}

fn check(world: &str, region: &str) {
    let folder = sample(&format!("minecraft/{world}"));
    let columns = finished_columns(&fs::read(folder.join("region").join(region)).unwrap());
    with_import(&folder, |editor| {
        let mut probe = editor.probe();
        let (mut counts, mut wrong) = ([0; 2], [Vec::new(), Vec::new()]);
        for (at, channel, stored) in partly_lit(&columns) {
            let light = probe.light(at).unwrap();
            let ours = [light.sky(), light.colour().into_iter().max().unwrap()][channel];
            counts[channel] += 1;
            if ours != stored {
                let state = editor.blocks().get(probe.block(at).unwrap()).unwrap().state();
                wrong[channel].push(format!("{state} at {at} has {ours}, not {stored}"));
            }
        }
        let shares = [0, 1].map(|n| 100.0 - 100.0 * wrong[n].len() as f64 / f64::from(counts[n]));
        for (n, name) in ["sky", "block"].into_iter().enumerate() {
            println!("{world}: {name} light agrees at {:.3}% of {} voxels", shares[n], counts[n]);
        }
        for n in 0..2 {
            let some = Vec::from_iter(wrong[n].iter().step_by(wrong[n].len() / 20 + 1));
            assert!(counts[n] > 1000 && shares[n] >= 99.5, "{some:#?}");
        }
    });
}

#[test]
fn light_of_1_16_is_the_games() {
    check("1.16", "r.0.-1.mca");
}

#[test]
fn light_of_1_19_is_the_games() {
    check("1.19.4", "r.0.0.mca");
}

#[test]
fn light_of_the_village_is_the_games() {
    check("village", "r.0.0.mca");
}
