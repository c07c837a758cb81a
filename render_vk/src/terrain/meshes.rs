//! The table of nodes and their quads, kept up to date on the device by what changed.

use std::{mem, sync::Arc};

use bytemuck::Zeroable;
use farvox::{Changes, Face, Fade, Mesh, NODE_SIZE, Quad, QuadGroup, Show, Upload};
use farvox_draw::Run;
use farvox_shaders::constants::{
    GROUP_CAPS, GROUP_CUTOUT, GROUP_LIQUID, GROUP_TRANSLUCENT, GROUPS, LISTS, SHOWN_FADING_IN,
    SHOWN_FADING_OUT, SHOWN_WHOLE,
};
use glam::UVec3;

use super::{
    arena::{Arena, PageCopies},
    layout::Node,
    slot::Slot,
};
use crate::{
    Settings,
    error::{Result, within_limit},
    gpu::{Buffer, Commands, Device},
};

const NODE_BYTES: u64 = size_of::<Node>() as u64;

#[derive(Default)]
enum Quads {
    #[default]
    None,
    Waiting(Mesh),
    Resident(Run),
}

struct Entry {
    node: Node,
    quads: Quads,
    extent: [UVec3; 2],
    dirty: bool,
}

pub(super) struct Meshes {
    entries: Vec<Entry>,
    /// The entries that the device's table does not have yet.
    dirty: Vec<usize>,
    waiting_bytes: u64,
    /// The most commands that each list can get.
    pub(super) bounds: [u32; LISTS as usize],
    /// How far the fade has got, if one is under way.
    pub(super) fade: Option<f32>,
    pub(super) arena: Arena,
    pub(super) table: Buffer,
    pub(super) visible: Buffer,
    capacity: usize,
}

impl Node {
    /// How many of the groups whose bits are set have quads. Each counts once for either kind of quad.
    fn count(&self, groups: u32) -> u32 {
        ((groups | groups << GROUPS) & self.groups).count_ones()
    }

    /// The commands that the node adds to each list when nothing is culled.
    fn commands(&self) -> [u32; LISTS as usize] {
        self.commands_facing(0b11_1111)
    }

    /// The same, if only the opaque faces in these directions, as bits, are drawn.
    pub(super) fn commands_facing(&self, faces: u8) -> [u32; LISTS as usize] {
        let drawn = |groups| if self.shown == 0 { 0 } else { self.count(groups) };
        let opaque = drawn(u32::from(faces) | u32::from(faces & self.caps) << GROUP_CAPS);
        let [cutout, glass, liquid] =
            [GROUP_CUTOUT, GROUP_TRANSLUCENT, GROUP_LIQUID].map(|group| drawn(1 << group));
        let [fading_in, fading_out] = [SHOWN_FADING_IN, SHOWN_FADING_OUT]
            .map(|fade| if u32::from(self.shown) == fade { opaque + cutout } else { 0 });
        [opaque, cutout, glass, liquid, fading_in, fading_out]
    }
}

impl Entry {
    fn show(&mut self, &Show { caps, fade, .. }: &Show) {
        let node = &mut self.node;
        let shown = match fade {
            Some(Fade::In) => SHOWN_FADING_IN,
            Some(Fade::Out) => SHOWN_FADING_OUT,
            _ => SHOWN_WHOLE,
        };
        (node.shown, node.caps) = (shown as u8, caps.bits());
        let side = UVec3::splat(NODE_SIZE as u32);
        let only_caps = node.count(0b11_1111 << GROUP_CAPS) == node.groups.count_ones();
        let [mut low, mut high] = if only_caps { [side, UVec3::ZERO] } else { self.extent };
        for face in Face::ALL {
            if caps.contains(face) && node.count(1 << GROUP_CAPS << face.index()) > 0 {
                let mut sheet = [UVec3::ZERO, side];
                let end = usize::from(face.is_positive());
                sheet[1 - end][face.axis()] = sheet[end][face.axis()];
                (low, high) = (low.min(sheet[0]), high.max(sheet[1]));
            }
        }
        [node.low, node.high] =
            [low, high].map(|corner| corner.extend(0).to_array().map(|x| x as u8));
        // Spares the culling shader the many buried nodes.
        if node.commands() == [0; _] {
            node.shown = 0;
        }
    }
}

/// Copies the quads of both kinds, with the top faces sorted by height so that culling can cut them at the eye's.
fn with_tops_in_order(mesh: &Mesh, out: &mut Vec<Quad>) {
    out.clear();
    out.extend_from_slice(mesh.quads());
    out.extend_from_slice(bytemuck::cast_slice(mesh.shaped_quads()));
    let height = |quad: Quad| quad.voxel().y as usize;
    let tops = QuadGroup::Opaque(Face::PosY);
    let mut places = [0; NODE_SIZE as usize];
    mesh.group(tops).iter().for_each(|quad| places[height(*quad)] += 1);
    places
        .iter_mut()
        .fold(mesh.range(tops).start, |start, count| start + mem::replace(count, start));
    for &quad in mesh.group(tops) {
        let place = &mut places[height(quad)];
        out[*place] = quad;
        *place += 1;
    }
}

impl Meshes {
    pub(super) fn new(device: &Arc<Device>, settings: &Settings) -> Result<Self> {
        Ok(Self {
            entries: Vec::new(),
            dirty: Vec::new(),
            waiting_bytes: 0,
            bounds: [0; _],
            fade: None,
            arena: Arena::new(settings),
            table: Buffer::storage(device, NODE_BYTES)?,
            visible: Buffer::storage(device, 4)?,
            capacity: 0,
        })
    }

    pub(super) fn len(&self) -> u32 {
        self.entries.len() as u32
    }

    pub(super) fn nodes(&self) -> impl Iterator<Item = &Node> {
        self.entries.iter().map(|entry| &entry.node)
    }

    pub(super) fn waiting_bytes(&self) -> u64 {
        self.waiting_bytes
    }

    /// `frame` is the number of the next frame to be recorded.
    pub(super) fn apply(&mut self, changes: &Changes, frame: u64) {
        self.fade = changes.fade_progress();
        for upload in changes.uploads() {
            self.add(upload, frame);
        }
        for id in changes.hides() {
            self.edit(id.index(), |entry| entry.node.shown = 0);
        }
        for show in changes.shows() {
            self.edit(show.id.index(), |entry| entry.show(show));
        }
        for id in changes.frees() {
            self.remove(id.index(), frame);
        }
    }

    pub(super) fn clear(&mut self, frame: u64) {
        (0..self.entries.len()).for_each(|index| self.remove(index, frame));
        self.entries.clear();
        self.fade = None;
        self.dirty.clear();
    }

    fn add(&mut self, upload: &Upload, frame: u64) {
        let Upload { id, node: position, mesh, .. } = upload;
        self.remove(id.index(), frame);
        let mut node = Node {
            origin: position.min_block(),
            level: position.level().index(),
            ..Node::zeroed()
        };
        // Nodes that touch differ in their level's last two bits, or in a coordinate's last one.
        let odd = position.coords() & 1;
        node.depth_tag = (odd.x | odd.y << 1 | odd.z << 2) as u8 | (node.level & 3) << 3;
        // The cut-out faces have no end of their own, and so join the plants that follow them.
        let groups = || QuadGroup::all().filter(|&group| group != QuadGroup::Cutout);
        let shaped = groups().map(|group| mesh.quads().len() + mesh.shaped_range(group).end);
        for (group, end) in groups().map(|group| mesh.range(group).end).chain(shaped).enumerate() {
            node.starts[group + 1] = end as u32;
            node.groups |= u32::from(node.starts[group] < end as u32) << group;
        }
        self.waiting_bytes += mesh.bytes() as u64;
        self.edit(id.index(), |entry| {
            (entry.node, entry.extent, entry.quads) =
                (node, mesh.extent(), Quads::Waiting(mesh.clone()));
        });
    }

    fn remove(&mut self, index: usize, frame: u64) {
        let quads = self.edit(index, |entry| {
            entry.node = Node::zeroed();
            mem::take(&mut entry.quads)
        });
        match quads {
            Quads::None => {}
            Quads::Waiting(mesh) => self.waiting_bytes -= mesh.bytes() as u64,
            Quads::Resident(run) => self.arena.free(run, frame),
        }
    }

    fn edit<T>(&mut self, index: usize, change: impl FnOnce(&mut Entry) -> T) -> T {
        while self.entries.len() <= index {
            self.dirty.push(self.entries.len());
            self.entries.push(Entry {
                node: Node::zeroed(),
                quads: Quads::None,
                extent: [UVec3::ZERO; 2],
                dirty: true,
            });
        }
        let entry = &mut self.entries[index];
        let before = entry.node.commands();
        let result = change(entry);
        for ((bound, before), after) in
            self.bounds.iter_mut().zip(before).zip(entry.node.commands())
        {
            *bound = *bound - before + after;
        }
        if !mem::replace(&mut entry.dirty, true) {
            self.dirty.push(index);
        }
        result
    }

    fn grow_table(
        &mut self,
        device: &Arc<Device>,
        commands: Commands,
        slot: &mut Slot,
    ) -> Result<()> {
        let most = u64::from(device.capabilities().max_storage_bytes) / NODE_BYTES;
        within_limit("the number of meshes", self.entries.len() as u64, most)?;
        let capacity = (self.entries.len() as u64).next_power_of_two().max(1024).min(most);
        let table = Buffer::storage(device, capacity * NODE_BYTES)?;
        let visible = Buffer::storage(device, capacity * 4)?;
        commands.zero(&visible, 0, visible.size());
        slot.keep((mem::replace(&mut self.table, table), mem::replace(&mut self.visible, visible)));
        self.capacity = capacity as usize;
        (0..self.entries.len()).for_each(|index| self.edit(index, |_| ()));
        Ok(())
    }

    /// Records the copies of all that has changed, as part of the frame numbered `frame`.
    pub(super) fn upload(
        &mut self,
        device: &Arc<Device>,
        commands: Commands,
        slot: &mut Slot,
        frame: u64,
    ) -> Result<()> {
        if self.entries.len() > self.capacity {
            self.grow_table(device, commands, slot)?;
        }
        let bytes = self.waiting_bytes + self.dirty.len() as u64 * NODE_BYTES;
        let staging = slot.mesh_staging.start(device, bytes)?;
        let mut to_table = Vec::with_capacity(self.dirty.len());
        let mut ordered = Vec::new();
        let mut to_pages = PageCopies::new();
        for &index in &self.dirty {
            let entry = &mut self.entries[index];
            if let Quads::Waiting(mesh) = &entry.quads {
                let run = self.arena.take(device, mesh.bytes() as u32, frame)?;
                with_tops_in_order(mesh, &mut ordered);
                let copy = staging.put(bytemuck::cast_slice(&ordered), run.start.into());
                to_pages.entry(run.page).or_default().push(copy);
                self.waiting_bytes -= copy.size;
                (entry.node.address, entry.quads) = (self.arena.address(run), Quads::Resident(run));
            }
            to_table.push(staging.put(bytemuck::bytes_of(&entry.node), index as u64 * NODE_BYTES));
            entry.dirty = false;
        }
        self.dirty.clear();
        commands.copy(&staging.buffer, &self.table, &to_table);
        self.arena.copy(commands, staging, to_pages);
        Ok(())
    }
}
