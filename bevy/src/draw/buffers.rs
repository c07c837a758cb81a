//! Storage buffers that grow, and are written in ranges.
//!
//! The render world may still be drawing the last frame, so writes are gathered and made there, in order.

use bevy::{
    prelude::*,
    render::{
        MainWorld, Render, RenderApp, RenderSystems,
        render_resource::{Buffer, BufferDescriptor, BufferUsages},
        renderer::{RenderDevice, RenderQueue},
    },
};
use bytemuck::Pod;
use farvox::{LightChange, Mesh};
use farvox_draw::{Ranges, Run};

/// Rows that are at most this many bytes apart are written at once.
const GAP: usize = 2048;

/// Shared where it can be.
pub(super) enum Bytes {
    Quads(Mesh),
    ShapedQuads(Mesh),
    Light(LightChange),
    Copied(Vec<u8>),
}

impl Bytes {
    fn get(&self) -> &[u8] {
        match self {
            Self::Quads(mesh) => bytemuck::cast_slice(mesh.quads()),
            Self::ShapedQuads(mesh) => bytemuck::cast_slice(mesh.shaped_quads()),
            Self::Light(change) => farvox_draw::light_parts(change).map_or(&[], |it| it.1),
            Self::Copied(bytes) => bytes,
        }
    }
}

enum Transfer {
    Write(Buffer, u64, Bytes),
    /// All of the first, to the start of the second.
    Copy(Buffer, Buffer),
}

#[derive(Resource, Default)]
pub(super) struct Transfers(Vec<Transfer>);

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<Transfers>()
        .sub_app_mut(RenderApp)
        .init_resource::<Transfers>()
        .add_systems(ExtractSchedule, extract)
        .add_systems(Render, transfer.in_set(RenderSystems::PrepareResources));
}

fn extract(mut main: ResMut<MainWorld>, mut transfers: ResMut<Transfers>) {
    transfers.0.append(&mut main.resource_mut::<Transfers>().0);
}

fn transfer(mut transfers: ResMut<Transfers>, device: Res<RenderDevice>, queue: Res<RenderQueue>) {
    for transfer in transfers.0.drain(..) {
        match transfer {
            Transfer::Write(buffer, at, bytes) => queue.write_buffer(&buffer, at, bytes.get()),
            Transfer::Copy(from, to) => {
                let mut encoder = device.create_command_encoder(&default());
                encoder.copy_buffer_to_buffer(&from, 0, &to, 0, from.size());
                queue.submit([encoder.finish()]);
            }
        }
    }
}

/// The most that a world's quads can take, and its light.
pub(crate) fn most_bytes(device: &RenderDevice) -> u32 {
    let limits = device.limits();
    limits.max_storage_buffer_binding_size.min(limits.max_buffer_size).min(1 << 30) as u32 & !255
}

pub(super) struct Gpu<'a> {
    pub device: &'a RenderDevice,
    pub transfers: &'a mut Transfers,
    /// A buffer has been replaced, so materials have to be made again.
    pub has_rebound: bool,
}

impl Gpu<'_> {
    pub fn buffer(&mut self, size: u64) -> Buffer {
        self.has_rebound = true;
        let usage = BufferUsages::STORAGE | BufferUsages::COPY_SRC | BufferUsages::COPY_DST;
        self.device.create_buffer(&BufferDescriptor {
            label: Some("farvox"),
            size,
            usage,
            mapped_at_creation: false,
        })
    }

    /// Makes `buffer` at least `size` bytes long, and keeps what it holds.
    pub fn grow(&mut self, buffer: &mut Buffer, size: u64) {
        if size > buffer.size() {
            let roomy =
                (size + size / 2).next_multiple_of(1 << 16).min(most_bytes(self.device).into());
            let old = std::mem::replace(buffer, self.buffer(roomy));
            self.transfers.0.push(Transfer::Copy(old, buffer.clone()));
        }
    }

    pub fn write(&mut self, buffer: &Buffer, at: u32, bytes: Bytes) {
        if !bytes.get().is_empty() {
            self.transfers.0.push(Transfer::Write(buffer.clone(), at.into(), bytes));
        }
    }

    /// Writes the `changed` ones of a table's `rows`, and empties that list.
    pub fn write_rows<T: Pod>(&mut self, buffer: &Buffer, rows: &[T], changed: &mut Vec<usize>) {
        changed.sort_unstable();
        for near in changed.chunk_by(|a, b| (b - a) * size_of::<T>() <= GAP) {
            let bytes = bytemuck::cast_slice(&rows[near[0]..=near[near.len() - 1]]);
            self.write(buffer, (near[0] * size_of::<T>()) as u32, Bytes::Copied(bytes.into()));
        }
        changed.clear();
    }
}

/// A buffer whose ranges are handed out.
pub(super) struct Arena {
    pub buffer: Buffer,
    ranges: Ranges,
}

impl Arena {
    pub fn new(gpu: &mut Gpu) -> Self {
        let mut ranges = Ranges::default();
        ranges.add_page(most_bytes(gpu.device));
        Self { buffer: gpu.buffer(256), ranges }
    }

    /// `None` if it is full, which is logged.
    pub fn take(&mut self, bytes: usize, gpu: &mut Gpu) -> Option<Run> {
        let Some(run) = self.ranges.take(bytes.max(8) as u32) else {
            let most = most_bytes(gpu.device) >> 20;
            bevy::log::error_once!(
                "a voxel world needs over {most} MiB in one buffer, and is drawn in part; lower its radius"
            );
            return None;
        };
        gpu.grow(&mut self.buffer, (run.start + run.len).into());
        Some(run)
    }

    /// The queue makes a later write wait for the frames that read the range.
    pub fn free(&mut self, run: Run) {
        self.ranges.retire(run, 0);
        self.ranges.reclaim(0);
    }
}
