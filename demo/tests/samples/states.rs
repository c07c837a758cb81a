//! Imported states, against the game's own list of them, its collision boxes and its light.

use std::{fs, ops::ControlFlow, path::Path};

use farvox::{Block, Editor, glam::IVec3};
use farvox_jobs::Pool;
use farvox_worldgen::{MinecraftWorld, Void};
use fastnbt::{LongArray, nbt};
use serde_json::Value;

use crate::sample;

/// States in one chunk: as many as a byte can index.
const PER_CHUNK: usize = 256;

struct State {
    name: String,
    /// In the order of the keys.
    properties: Vec<(String, String)>,
    is_default: bool,
    boxes: Vec<[f64; 6]>,
    /// The emission and the opacity of the default state.
    light: [u64; 2],
}

fn json(name: &str) -> Value {
    serde_json::from_slice(&fs::read(sample(&format!("minecraft-data/{name}"))).unwrap()).unwrap()
}

/// The game numbers a block's states with the last property running fastest, and `true` first.
fn all_states() -> Vec<State> {
    let (blocks, collisions) = (json("blocks.json"), json("blockCollisionShapes.json"));
    let mut states = Vec::new();
    for block in blocks.as_array().unwrap() {
        let name = block["name"].as_str().unwrap();
        let [first, last, default] =
            ["minStateId", "maxStateId", "defaultState"].map(|key| block[key].as_u64().unwrap());
        for id in first..=last {
            let (mut rest, mut properties) = ((id - first) as usize, Vec::new());
            for property in block["states"].as_array().unwrap().iter().rev() {
                let count = property["num_values"].as_u64().unwrap() as usize;
                let value = match property["type"].as_str() {
                    Some("bool") => ["true", "false"][rest % count],
                    _ => property["values"][rest % count].as_str().unwrap(),
                };
                properties.push((property["name"].as_str().unwrap().into(), value.into()));
                rest /= count;
            }
            properties.sort();
            let shapes = &collisions["blocks"][name];
            let shape = shapes.get((id - first) as usize).unwrap_or(shapes).to_string();
            let boxes = serde_json::from_value(collisions["shapes"][shape].clone()).unwrap();
            let light = ["emitLight", "filterLight"].map(|key| block[key].as_u64().unwrap());
            states.push(State {
                name: name.into(),
                properties,
                is_default: id == default,
                boxes,
                light,
            });
        }
    }
    states.retain(|state| !matches!(&*state.name, "air" | "cave_air" | "void_air"));
    states
}

/// An uncompressed region in which each chunk's lowest layer has the next states.
fn region(states: &[State]) -> Vec<u8> {
    let entry = |state: &State| {
        let properties = state.properties.iter().map(|(key, value)| (key.clone(), nbt!(value)));
        let properties = fastnbt::Value::Compound(properties.collect());
        nbt!({"Name": format!("minecraft:{}", state.name), "Properties": properties})
    };
    let long = |n: usize| i64::from_le_bytes(std::array::from_fn(|byte| (8 * n + byte) as u8));
    let mut file = vec![0; 8192];
    for (number, states) in states.chunks(PER_CHUNK).enumerate() {
        let palette = Vec::from_iter(states.iter().cycle().take(PER_CHUNK).map(entry));
        let data = LongArray::new((0..512).map(long).collect());
        let section = nbt!({"Y": 0_i8, "block_states": {"palette": palette, "data": data}});
        let bytes = fastnbt::to_bytes(&nbt!({"Status": "full", "sections": [section]})).unwrap();
        let start = file.len() / 4096;
        file.extend((bytes.len() as u32 + 1).to_be_bytes().into_iter().chain([3]).chain(bytes));
        file.resize(file.len().next_multiple_of(4096), 0);
        let place = (start << 8 | (file.len() / 4096 - start)) as u32;
        file[4 * number..][..4].copy_from_slice(&place.to_be_bytes());
    }
    file
}

/// Where [`region`] puts state `n`.
fn place(n: i32) -> IVec3 {
    IVec3::new(n / 256 % 32 * 16 + n % 16, 0, n / 8192 * 16 + n / 16 % 16)
}

/// Imports `path`, and gives the editor to `check`.
pub fn with_import(path: &Path, check: impl FnOnce(&Editor)) {
    let pool = Pool::builder().workers(2).build().unwrap();
    let mut editor = Editor::open(Void, None, &pool).unwrap();
    let source = MinecraftWorld::open(path).unwrap().with_states(true);
    let report = source.import(&mut editor, &pool, |_| ControlFlow::Continue(())).unwrap();
    assert_eq!(report.damage(), []);
    check(&editor);
}

/// The sixteenths that boxes fill: for each x and z, a bit for each y.
type Cells = [[u32; 16]; 16];

fn cells(boxes: impl IntoIterator<Item = [f64; 6]>) -> Cells {
    let mut cells = Cells::default();
    for corners in boxes {
        let [x0, y0, z0, x1, y1, z1] = corners.map(|along| (along * 16.0).round() as usize);
        let columns = cells[x0..x1].iter_mut().flat_map(|row| &mut row[z0..z1]);
        columns.for_each(|column| *column |= (1 << y1) - (1 << y0));
    }
    cells
}

fn collision(block: &Block) -> Cells {
    let corners = block.collision().iter().map(|it| it.corners());
    cells(corners.map(|[min, max]| [min.x, min.y, min.z, max.x, max.y, max.z]))
}

fn is_of_a_family(name: &str) -> bool {
    let last_words = "slab stairs fence wall pane bars door trapdoor gate ladder carpet torch";
    last_words.split(' ').any(|word| name.rsplit('_').next() == Some(word))
        || matches!(name, "snow" | "lantern" | "soul_lantern")
}

#[test]
fn every_state_is_kept_and_those_of_the_families_have_the_games_collision() {
    let (states, folder) = (all_states(), tempfile::tempdir().unwrap());
    fs::write(folder.path().join("r.0.0.mca"), region(&states)).unwrap();
    with_import(folder.path(), |editor| {
        let (table, mut probe) = (editor.blocks(), editor.probe());
        let (mut compared, mut wrong) = (0, Vec::new());
        for (n, state) in (0..).zip(&states) {
            let id = probe.block(place(n)).unwrap();
            let block = table.get(id).unwrap();
            assert_eq!(block.name(), format!("minecraft:{}", state.name));
            let properties = state.properties.iter().map(|(key, value)| (&**key, &**value));
            assert!(block.properties().eq(properties), "{}", block.state());
            assert_eq!(block.preset().is_some(), is_of_a_family(&state.name), "{}", state.name);
            if is_of_a_family(&state.name) {
                compared += 1;
                let is_default = table.find(block.name()) == Some(id);
                if collision(block) != cells(state.boxes.clone()) || is_default != state.is_default
                {
                    wrong.push(block.state());
                }
            }
        }
        assert!(
            wrong.is_empty(),
            "{} are wrong: {:#?}",
            wrong.len(),
            &wrong[..wrong.len().min(20)]
        );
        println!("{} states, of which {compared} are of the families", states.len());
        assert!(compared > 15_000, "{compared}");
    });
}

#[test]
fn every_default_state_has_the_games_emission_and_opacity() {
    let (mut states, folder) = (all_states(), tempfile::tempdir().unwrap());
    states.retain(|state| state.is_default);
    assert!(states.len() > 1000, "{}", states.len());
    fs::write(folder.path().join("r.0.0.mca"), region(&states)).unwrap();
    with_import(folder.path(), |editor| {
        let (mut probe, mut wrong) = (editor.probe(), Vec::new());
        for (n, state) in (0..).zip(&states) {
            let block = editor.blocks().get(probe.block(place(n)).unwrap()).unwrap();
            let ours = [block.emission().into_iter().max().unwrap(), block.opacity()];
            if ours.map(u64::from) != state.light {
                wrong.push(format!("{} has {ours:?}, not {:?}", block.state(), state.light));
            }
        }
        assert!(wrong.is_empty(), "{wrong:#?}");
    });
}

#[test]
fn village_has_its_stairs_slab_and_torch() {
    with_import(&sample("minecraft/village"), |editor| {
        let block = |at: [i32; 3]| editor.blocks().get(editor.probe().block(at.into()).unwrap());
        let [stairs, slab, torch] =
            [[121, 70, 277], [117, 67, 282], [117, 67, 276]].map(|at| block(at).unwrap());
        // These were read with another parser.
        let corner = "facing=west,half=bottom,shape=outer_right,waterlogged=false";
        assert_eq!(stairs.state(), format!("minecraft:oak_stairs[{corner}]"));
        assert_eq!(slab.state(), "minecraft:oak_slab[type=bottom,waterlogged=false]");
        assert_eq!(torch.state(), "minecraft:wall_torch[facing=west]");
        let volume = |it| collision(it).as_flattened().iter().map(|y| y.count_ones()).sum::<u32>();
        assert_eq!([stairs, slab, torch].map(volume), [2560, 2048, 0]);
    });
}
