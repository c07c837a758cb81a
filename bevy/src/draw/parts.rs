//! A world's quads on the GPU, and the entities that draw them.

use std::ops::Range;

use bevy::{
    camera::{
        primitives::Aabb,
        visibility::{NoAutoAabb, RenderLayers},
    },
    light::NotShadowCaster,
    mesh::MeshTag,
    prelude::*,
    render::render_resource::Buffer,
};
use farvox::{Changes, Face, Fade, NODE_SIZE, NodePos, QuadGroup, Show, Upload};
use farvox_draw::{
    Run,
    constants::{SHOWN_FADING_IN, SHOWN_FADING_OUT, SHOWN_WHOLE},
};

use super::{
    buffers::{Arena, Bytes, Gpu},
    counting::{CountingMeshes, MOST_QUADS},
    material::Blending,
};
use crate::{Origin, origin::AtBlock};

/// What a span's quads are, in the bits above their count. `io.wgsl` has the same.
const SHAPED: u32 = 1 << 31;
const CAP: u32 = 1 << 30;
const CUTOUT: u32 = 1 << 29;
const GLASS: u32 = 1 << 28;
const LIQUID: u32 = 1 << 27;

/// The node's lowest block, its level with one of `SHOWN_*` above that, and up to 14 spans: each a count with its flags, and
/// the place of its first quad in the arena, in eights of bytes. The table's first row is the world's own.
type Row = [u32; 32];

/// The groups that one span draws, as the first and the last of them.
const SPANS: [(QuadGroup, QuadGroup, u32); 4] = [
    (QuadGroup::Opaque(Face::NegX), QuadGroup::Opaque(Face::PosZ), 0),
    (QuadGroup::Cutout, QuadGroup::Plant, CUTOUT),
    (QuadGroup::Liquid, QuadGroup::Liquid, LIQUID),
    (QuadGroup::Translucent, QuadGroup::Translucent, GLASS),
];

/// Quads that lie together.
#[derive(Clone, Copy)]
struct Span {
    flags: u32,
    count: u32,
    first: u32,
}

impl Span {
    fn blending(self) -> Blending {
        match self.flags {
            flags if flags & (GLASS | LIQUID) != 0 => Blending::Blended,
            flags if flags & CUTOUT != 0 => Blending::Masked,
            _ => Blending::Opaque,
        }
    }
}

/// On a part's entity. It says which material that needs.
#[derive(Component)]
pub(super) struct PartOf {
    pub world: Entity,
    pub blending: Blending,
}

struct Part {
    entity: Entity,
    row: usize,
    /// That of its quads, which a fade does not change.
    blending: Blending,
}

struct Node {
    pos: NodePos,
    run: Run,
    /// Those that are not empty, each with its side if it is a cap.
    spans: Vec<(Span, Option<Face>)>,
    extent: [Vec3; 2],
    parts: Vec<Part>,
}

pub(super) struct Parts {
    pub quads: Arena,
    pub table: Buffer,
    /// By the indices of their meshes' ids.
    nodes: Vec<Option<Node>>,
    rows: Vec<Row>,
    free_rows: Vec<usize>,
    changed_rows: Vec<usize>,
}

/// Where parts are spawned, and what with.
pub(super) struct Scene<'a, 'w, 's> {
    pub commands: &'a mut Commands<'w, 's>,
    pub meshes: &'a CountingMeshes,
    pub world: Entity,
    pub origin: Origin,
    pub shared: (RenderLayers, Visibility),
}

impl Parts {
    pub fn new(gpu: &mut Gpu) -> Self {
        let (quads, table) = (Arena::new(gpu), gpu.buffer(size_of::<Row>() as u64));
        Self {
            quads,
            table,
            nodes: Vec::new(),
            rows: vec![[0; _]],
            free_rows: Vec::new(),
            changed_rows: Vec::new(),
        }
    }

    pub fn entities(&self) -> impl Iterator<Item = Entity> {
        self.nodes.iter().flatten().flat_map(|node| &node.parts).map(|part| part.entity)
    }

    pub fn apply(&mut self, changes: &Changes, last_mipmap: u32, mut scene: Scene, gpu: &mut Gpu) {
        for upload in changes.uploads() {
            self.free(upload.id.index(), scene.commands);
            self.nodes.resize_with(self.nodes.len().max(upload.id.index() + 1), || None);
            self.nodes[upload.id.index()] = self.upload(upload, gpu);
        }
        changes.hides().iter().for_each(|id| self.hide(id.index(), scene.commands));
        changes.shows().iter().for_each(|show| self.show(show, &mut scene));
        changes.frees().iter().for_each(|id| self.free(id.index(), scene.commands));

        let own = [
            changes.fade_progress().unwrap_or(1.0).to_bits(),
            changes.eye_light().is_some().into(),
            last_mipmap,
        ];
        if self.rows[0][..3] != own {
            self.rows[0][..3].copy_from_slice(&own);
            self.changed_rows.push(0);
        }
        gpu.grow(&mut self.table, size_of_val(&*self.rows) as u64);
        gpu.write_rows(&self.table, &self.rows, &mut self.changed_rows);
    }

    fn upload(&mut self, Upload { node, mesh, .. }: &Upload, gpu: &mut Gpu) -> Option<Node> {
        let cubes = size_of_val(mesh.quads()) as u32;
        let run = self.quads.take(cubes as usize + size_of_val(mesh.shaped_quads()), gpu)?;
        gpu.write(&self.quads.buffer, run.start, Bytes::Quads(mesh.clone()));
        gpu.write(&self.quads.buffer, run.start + cubes, Bytes::ShapedQuads(mesh.clone()));
        let caps =
            Face::ALL.map(|face| ((QuadGroup::Cap(face), QuadGroup::Cap(face), CAP), Some(face)));
        let both = |((first, last, flags), side)| {
            let span = |range: Range<usize>, flags, start: u32, size| {
                (
                    Span {
                        flags,
                        count: range.len() as u32,
                        first: start / 8 + range.start as u32 * size,
                    },
                    side,
                )
            };
            let shaped = mesh.shaped_range(first).start..mesh.shaped_range(last).end;
            [
                span(mesh.range(first).start..mesh.range(last).end, flags, run.start, 1),
                span(shaped, flags | SHAPED, run.start + cubes, 2),
            ]
        };
        let spans = SPANS.map(|it| (it, None)).into_iter().chain(caps).flat_map(both);
        let extent = mesh.extent().map(|corner| Vec3::from(corner.as_vec3().to_array()));
        Some(Node {
            pos: *node,
            run,
            spans: spans.filter(|it| it.0.count > 0).collect(),
            extent,
            parts: Vec::new(),
        })
    }

    fn hide(&mut self, index: usize, commands: &mut Commands) {
        let node = self.nodes.get_mut(index).and_then(Option::as_mut);
        for part in node.into_iter().flat_map(|node| node.parts.drain(..)) {
            commands.entity(part.entity).try_despawn();
            self.free_rows.push(part.row);
        }
    }

    fn free(&mut self, index: usize, commands: &mut Commands) {
        self.hide(index, commands);
        self.nodes
            .get_mut(index)
            .and_then(Option::take)
            .into_iter()
            .for_each(|node| self.quads.free(node.run));
    }

    /// A node that is shown already keeps its entities, as far as it needs them.
    fn show(&mut self, show: &Show, scene: &mut Scene) {
        let Some(mut node) = self.nodes.get_mut(show.id.index()).and_then(Option::take) else {
            return;
        };
        let mut parts = Vec::new();
        for blending in Blending::ALL {
            let shown = node.spans.iter().filter(|(span, side)| {
                span.blending() == blending && side.is_none_or(|it| show.caps.contains(it))
            });
            for spans in split(shown.map(|it| it.0)) {
                let old = node
                    .parts
                    .iter()
                    .position(|it| it.blending == blending)
                    .map(|n| node.parts.swap_remove(n));
                let row = old
                    .as_ref()
                    .map(|it| it.row)
                    .or_else(|| self.free_rows.pop())
                    .unwrap_or(self.rows.len());
                self.rows.resize(self.rows.len().max(row + 1), [0; _]);
                self.rows[row] = row_of(node.pos, show.fade, &spans);
                self.changed_rows.push(row);
                let entity =
                    scene.place(old.map(|it| it.entity), &node, row, &spans, show.fade.is_some());
                parts.push(Part { entity, row, blending });
            }
        }
        self.nodes[show.id.index()] = Some(node);
        self.hide(show.id.index(), scene.commands);
        self.nodes[show.id.index()].as_mut().expect("it was just put back").parts = parts;
    }
}

/// Cuts spans into lists that one part can draw each.
fn split(spans: impl Iterator<Item = Span>) -> Vec<Vec<Span>> {
    let (mut lists, mut room) = (Vec::<Vec<Span>>::new(), 0);
    for mut span in spans {
        while span.count > 0 {
            if room == 0 {
                lists.push(Vec::new());
                room = MOST_QUADS;
            }
            let count = span.count.min(room);
            lists.last_mut().expect("one has room").push(Span { count, ..span });
            span.first += count * if span.flags & SHAPED != 0 { 2 } else { 1 };
            (span.count, room) = (span.count - count, room - count);
        }
    }
    lists
}

fn row_of(node: NodePos, fade: Option<Fade>, spans: &[Span]) -> Row {
    let shown = match fade {
        Some(Fade::In) => SHOWN_FADING_IN,
        Some(Fade::Out) => SHOWN_FADING_OUT,
        _ => SHOWN_WHOLE,
    };
    let head = node.min_block().as_uvec3().extend(u32::from(node.level().index()) | shown << 8);
    let mut words = head
        .to_array()
        .into_iter()
        .chain(spans.iter().flat_map(|it| [it.count | it.flags, it.first]));
    std::array::from_fn(|_| words.next().unwrap_or(0))
}

impl Scene<'_, '_, '_> {
    /// Makes `old`, or a new entity, draw `spans` of `node`.
    fn place(
        &mut self,
        old: Option<Entity>,
        node: &Node,
        row: usize,
        spans: &[Span],
        fades: bool,
    ) -> Entity {
        let has_cap = spans.iter().any(|span| span.flags & CAP != 0);
        let [low, high] =
            if has_cap { [Vec3::ZERO, Vec3::splat(NODE_SIZE as f32)] } else { node.extent };
        // Only a masked material may leave pixels out of the prepass and the shadows.
        let blending =
            spans[0].blending().max(if fades { Blending::Masked } else { Blending::Opaque });
        let looks = (
            Mesh3d(self.meshes.of_at_least(spans.iter().map(|span| span.count).sum())),
            PartOf { world: self.world, blending },
            // A sea's surface can be a voxel out of its place.
            Aabb::from_min_max(low - 1.0, high + 1.0),
        );
        if let Some(old) = old {
            return self.commands.entity(old).try_insert(looks).id();
        }
        let corner = IVec3::from(node.pos.min_block().to_array());
        let transform = Transform::from_translation(self.origin.to_scene(corner.as_dvec3()))
            .with_scale(Vec3::splat(node.pos.level().voxel_size() as f32));
        let all = (
            looks,
            transform,
            AtBlock(corner),
            MeshTag(row as u32),
            NoAutoAabb,
            self.shared.clone(),
        );
        match blending {
            Blending::Blended => self.commands.spawn((all, NotShadowCaster)).id(),
            _ => self.commands.spawn(all).id(),
        }
    }
}
