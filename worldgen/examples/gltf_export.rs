//! A renderer with no Vulkan: it keeps a scene from the changes alone, and writes it as glTF.
//!
//! ```sh
//! cargo run --release -p farvox-worldgen --example gltf_export -- world.glb
//! ```

use std::collections::BTreeMap;
use std::error::Error;

use farvox::glam::{DVec3, IVec3, UVec3, Vec3};
use farvox::jobs::Pool;
use farvox::{
    Block, BlockId, Blocks, Changes, Edit, Face, FaceSet, Family, Generator, MeshId, NodePos,
    Patch, Preset, Quad, QuadGroup, ShapedQuad, Upload, World,
};
use farvox_worldgen::Terrain;
use serde_json::{Value, json};

/// A quad of either kind, as glTF needs it.
struct Polygon {
    corners: [Vec3; 4],
    triangles: [[usize; 3]; 2],
    normal: Vec3,
    srgb: [u8; 3],
    occlusion: [f32; 4],
}

impl Polygon {
    fn of_cubes(quad: &Quad, blocks: &Blocks) -> Self {
        Self {
            corners: quad.corners(),
            triangles: quad.triangles(),
            normal: quad.normal(),
            srgb: colour(blocks, quad.block(), quad.face()),
            occlusion: quad.occlusion().map(f32::from),
        }
    }

    fn of_shape(quad: &ShapedQuad, blocks: &Blocks) -> Self {
        let textured = quad.texture().map(|face| colour(blocks, quad.block(), face));
        Self {
            corners: quad.corners(),
            triangles: quad.triangles(),
            normal: quad.normal(),
            srgb: textured.or(quad.colour()).unwrap_or_default(),
            occlusion: quad.occlusion(),
        }
    }
}

fn colour(blocks: &Blocks, block: BlockId, face: Face) -> [u8; 3] {
    blocks.get(block).map_or([0; 3], |block| block.colour(face))
}

/// All that a renderer has to keep.
#[derive(Default)]
struct Scene {
    meshes: BTreeMap<MeshId, Upload>,
    shown: BTreeMap<MeshId, FaceSet>,
}

impl Scene {
    fn apply(&mut self, changes: &Changes) {
        self.meshes.extend(changes.uploads().iter().map(|upload| (upload.id, upload.clone())));
        changes.hides().iter().for_each(|id| _ = self.shown.remove(id));
        self.shown.extend(changes.shows().iter().map(|show| (show.id, show.caps)));
        changes.frees().iter().for_each(|id| _ = self.meshes.remove(id));
    }

    /// The scene as a binary glTF, with `origin` at its middle, where floats are finest.
    fn to_glb(&self, blocks: &Blocks, origin: DVec3) -> Vec<u8> {
        let mut gltf = Gltf::default();
        for (id, caps) in &self.shown {
            let Upload { node, mesh, .. } = &self.meshes[id];
            let [mut solid, mut clear] = [Vec::new(), Vec::new()];
            for group in QuadGroup::all() {
                let list = match group {
                    // A cap closes the seam with another level, and is drawn only where there is one.
                    QuadGroup::Cap(face) if !caps.contains(face) => continue,
                    QuadGroup::Liquid | QuadGroup::Translucent => &mut clear,
                    _ => &mut solid,
                };
                list.extend(mesh.group(group).iter().map(|it| Polygon::of_cubes(it, blocks)));
                list.extend(
                    mesh.shaped_group(group).iter().map(|it| Polygon::of_shape(it, blocks)),
                );
            }
            gltf.add_node(*node, origin, [solid, clear]);
        }
        gltf.finish()
    }
}

#[derive(Default)]
struct Gltf {
    buffer: Vec<u8>,
    views: Vec<Value>,
    accessors: Vec<Value>,
    meshes: Vec<Value>,
    nodes: Vec<Value>,
}

impl Gltf {
    /// Adds `node`, with the quads of each of the two materials.
    fn add_node(&mut self, node: NodePos, origin: DVec3, quads: [Vec<Polygon>; 2]) {
        let used = quads.iter().enumerate().filter(|(_, quads)| !quads.is_empty());
        let parts: Vec<Value> = used.map(|(n, quads)| self.add_quads(quads, n)).collect();
        if !parts.is_empty() {
            self.nodes.push(json!({
                "name": node.to_string(),
                "mesh": self.meshes.len(),
                "translation": (node.min_block().as_dvec3() - origin).to_array(),
                "scale": vec![node.level().voxel_size(); 3],
            }));
            self.meshes.push(json!({ "primitives": parts }));
        }
    }

    fn add_quads(&mut self, quads: &[Polygon], material: usize) -> Value {
        let colours = |quad: &Polygon| {
            let linear = Vec3::from(quad.srgb.map(|byte| (f32::from(byte) / 255.0).powf(2.2)));
            quad.occlusion.map(|shut| linear * (1.0 - 0.2 * shut))
        };
        let indices = (0..).step_by(4).zip(quads).flat_map(|(first, quad): (u32, _)| {
            quad.triangles.into_iter().flatten().map(move |corner| first + corner as u32)
        });
        let about = json!({ "type": "SCALAR", "componentType": 5125, "count": 6 * quads.len() });
        json!({
            "material": material,
            "indices": self.add_accessor(indices.flat_map(u32::to_le_bytes), about),
            "attributes": {
                "POSITION": self.add_vectors(quads.iter().flat_map(|quad| quad.corners).collect()),
                "NORMAL": self.add_vectors(quads.iter().flat_map(|quad| [quad.normal; 4]).collect()),
                "COLOR_0": self.add_vectors(quads.iter().flat_map(colours).collect()),
            },
        })
    }

    fn add_vectors(&mut self, vectors: Vec<Vec3>) -> usize {
        let [min, max] =
            [Vec3::min, Vec3::max].map(|f| vectors.iter().copied().fold(vectors[0], f));
        let about = json!({
            "type": "VEC3", "componentType": 5126, "count": vectors.len(),
            "min": min.to_array(), "max": max.to_array(),
        });
        self.add_accessor(vectors.iter().flat_map(Vec3::to_array).flat_map(f32::to_le_bytes), about)
    }

    fn add_accessor(&mut self, bytes: impl Iterator<Item = u8>, mut about: Value) -> usize {
        let start = self.buffer.len();
        self.buffer.extend(bytes);
        about["bufferView"] = self.views.len().into();
        self.views.push(
            json!({ "buffer": 0, "byteOffset": start, "byteLength": self.buffer.len() - start }),
        );
        self.accessors.push(about);
        self.accessors.len() - 1
    }

    fn finish(self) -> Vec<u8> {
        let matte = |alpha| json!({ "metallicFactor": 0, "baseColorFactor": [1, 1, 1, alpha] });
        let document = json!({
            "asset": { "version": "2.0", "generator": "Farvox" },
            "scene": 0,
            "scenes": [{ "nodes": Vec::from_iter(0..self.nodes.len()) }],
            "materials": [
                { "pbrMetallicRoughness": matte(1.0), "doubleSided": true },
                { "pbrMetallicRoughness": matte(0.7), "alphaMode": "BLEND" },
            ],
            "nodes": self.nodes,
            "meshes": self.meshes,
            "accessors": self.accessors,
            "bufferViews": self.views,
            "buffers": [{ "byteLength": self.buffer.len() }],
        });
        let mut text = document.to_string().into_bytes();
        text.resize(text.len().next_multiple_of(4), b' ');
        let [whole, text_len, buffer_len] =
            [28 + text.len() + self.buffer.len(), text.len(), self.buffer.len()]
                .map(|len| u32::try_from(len).expect("a glTF holds 4 GiB").to_le_bytes());
        [
            &b"glTF\x02\0\0\0"[..],
            &whole,
            &text_len,
            b"JSON",
            &text,
            &buffer_len,
            b"BIN\0",
            &self.buffer,
        ]
        .concat()
    }
}

/// Flies from `from` to `eye`, and exports what is drawn there, with the eye at the origin. It first builds a
/// flight of stairs beside the eye, so that there are shapes to export.
fn export(land: impl Generator, from: DVec3, eye: DVec3) -> Result<Vec<u8>, Box<dyn Error>> {
    let pool = Pool::builder().build()?;
    let mut world = World::builder(land).radius(2).levels(5).shapes(true).build(&pool)?;
    let stairs =
        world.add_family(&Family::of(Preset::Stairs, Block::new("stairs", [170, 130, 80])))?;
    let flight = Patch::from_fn(UVec3::new(3, 8, 8), |at| (at.y + at.z == 7).then_some(stairs))?;
    world.edit(Edit::paste(eye.as_ivec3() + IVec3::new(2, 0, -8), flight))?;
    let mut scene = Scene::default();
    for viewer in [from, eye] {
        while let Some(changes) = world.settle(viewer)? {
            scene.apply(changes);
        }
    }
    Ok(scene.to_glb(world.blocks(), eye))
}

fn main() -> Result<(), Box<dyn Error>> {
    let path = std::env::args_os().nth(1).ok_or("name the .glb file to write")?;
    let terrain = Terrain::new(1);
    let eye = terrain.spawn().position();
    Ok(std::fs::write(path, export(terrain, eye, eye)?)?)
}

#[test]
fn another_reader_finds_the_land_and_the_stairs_covered_exactly_once() {
    let height = |x: f64, z: f64| 300.0 + 60.0 * (x / 150.0).sin() * (z / 200.0).cos();
    let eye = DVec3::new(300.0, 370.0, -100.0);
    let bytes = export(farvox_worldgen::HeightField::new(height), DVec3::Y * 300.0, eye).unwrap();
    let file = gltf::Gltf::from_slice(&bytes).unwrap();

    // Seen from above, a closed surface has as much area as the ground plan under it.
    let (mut area, mut low, mut high) = (0.0, DVec3::MAX, DVec3::MIN);
    let mut treads = BTreeMap::new();
    for node in file.default_scene().unwrap().nodes() {
        let (shift, _, [scale, ..]) = node.transform().decomposed();
        for part in node.mesh().unwrap().primitives() {
            let reader = part.reader(|_| file.blob.as_deref());
            let place = |at| (Vec3::from(at) * scale + Vec3::from(shift)).as_dvec3() + eye;
            let points: Vec<DVec3> = reader.read_positions().unwrap().map(place).collect();
            let normals: Vec<[f32; 3]> = reader.read_normals().unwrap().collect();
            let indices: Vec<u32> = reader.read_indices().unwrap().into_u32().collect();
            for triangle in indices.as_chunks::<3>().0 {
                let [a, b, c] = triangle.map(|index| points[index as usize]);
                let front = (b - a).cross(c - a);
                assert_eq!(front.normalize().as_vec3(), normals[triangle[0] as usize].into());
                if front.y > 0.0 && (a.y - height(a.x, a.z)).abs() < f64::from(1.5 * scale) {
                    (area, low, high) = (area + front.y / 2.0, low.min(a), high.max(b).max(c));
                } else if front.y > 0.0 && a.y > eye.y && scale == 1.0 {
                    *treads.entry((2.0 * (a.y - eye.y)) as i32).or_insert(0.0) += front.y / 2.0;
                }
            }
        }
    }
    assert_eq!((high.x - low.x, high.z - low.z), (5120.0, 5120.0));
    assert_eq!(area, 5120.0 * 5120.0);
    assert_eq!(treads, (1..=16).map(|height| (height, 1.5)).collect());
}
