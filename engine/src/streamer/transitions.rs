//! Every change of a shell's state, with what follows from it for the cut, the queue and the events.

use std::{mem::take, sync::Arc};

use farvox_jobs::Handle;

use super::{ColumnId, PendingId, Shell, ShellColumn, Streamer, Target};
use crate::{
    model::{EditId, Event, Heights, NodePos, Record},
    stages::{Blank, Data, Product, Slot, Stage},
};

impl Streamer {
    /// Changes what the centres want of a column, which may bring it into range or take it out.
    pub(super) fn change_range(&mut self, id: ColumnId, change: impl FnOnce(&mut ShellColumn)) {
        let column = self.shells.get_or_insert(id);
        change(column);
        let claims = column.claims.iter().map(|claim| Heights::from(claim.clone()));
        let range = claims.fold(Heights::from(column.drawn.clone()), |all, claim| &all | &claim);
        let (left, entered) = (&column.range - &range, &range - &column.range);
        let is_gone = range.is_empty();
        column.range = range;
        if !left.is_empty() {
            self.unload(id, &left);
            if id.is_meshing() {
                self.cut.remove(id.pos, &left);
            }
            if self.link.light && id.has_light() {
                self.lights.remove(id.pos, &left);
            }
        }
        if is_gone {
            self.shells.remove(id);
            if self.link.light && id.stage == Stage::ChunkData {
                self.forget_sky(id.pos);
            }
        } else if !entered.is_empty() {
            self.want(id, &entered);
        }
    }

    /// Makes shells that hold nothing want a job.
    pub(super) fn want(&mut self, id: ColumnId, heights: &Heights) {
        let column = self.shells.get_mut(id).expect("a shell that is wanted is in range");
        column.wanted = &column.wanted | heights;
        if !std::mem::replace(&mut column.is_queued, true) {
            self.queue.push(id, column);
        }
    }

    /// Forgets what a shell holds, rejects its job, and has it loaded again.
    pub(super) fn reload(&mut self, target: Target) {
        let (id, height) = (target.column(), Heights::one(target.y()));
        self.unload(id, &height);
        self.want(id, &height);
    }

    fn unload(&mut self, id: ColumnId, heights: &Heights) {
        if self.has_events(id) {
            let loaded = self.shells.get(id).map(ShellColumn::loaded).unwrap_or_default();
            self.emit_events(id, &(&loaded & heights), Event::Unloaded);
        }
        if self.shells.clear(id, heights) {
            self.note_change(id);
        }
    }

    /// Ends the work of wanted shells that are plain sky or rock.
    pub(super) fn finish_blank(&mut self, id: ColumnId, blank: &Blank) {
        let heights = blank.heights();
        if heights.is_empty() {
            return;
        }
        if self.link.light && id.has_light() {
            self.lights.put_blank(id.pos, blank);
        }
        let column = self.shells.get_mut(id).expect("a shell that ends is in range");
        column.wanted = &column.wanted - &heights;
        if id.is_meshing() {
            self.cut.fill_blank(id.pos, blank);
        } else {
            column.blank.add(blank);
            self.emit_events(id, &heights, Event::Loaded);
            self.note_change(id);
        }
    }

    pub(super) fn start(&mut self, target: Target, job: PendingId, slot: Handle<Slot>) {
        let column = self.shells.get_mut(target.column()).expect("a wanted shell is in range");
        column.wanted.remove(target.y());
        column.shells.push((target.y(), Shell::Pending(job, slot)));
    }

    /// Ends the work of a shell that is wanted or pending, with its result or as failed.
    pub(super) fn finish(&mut self, target: Target, mut product: Option<Product>) {
        if !self.link.light {
            self.store(target, product);
        } else if matches!(target.stage, Stage::ChunkData | Stage::Sky) {
            let summary = product.as_mut().and_then(|product| self.summarise(product));
            self.store(target, product);
            self.note_cover(target.cell, summary);
        } else {
            self.note_for_light(target, product.as_mut());
            self.store(target, product);
        }
    }

    fn store(&mut self, target: Target, product: Option<Product>) {
        let (id, y) = (target.column(), target.y());
        let column = self.shells.get_mut(id).expect("a shell that ends is in range");
        column.wanted.remove(y);
        let index = column.shells.iter().position(|shell| shell.0 == y);
        let mut slot = match index.map(|index| column.shells.swap_remove(index)) {
            Some((_, Shell::Pending(_, slot))) => Some(slot),
            _ => None,
        };
        match product {
            Some(Product::Data(data)) => {
                let (bytes, version) = (data.bytes, EditId::NONE);
                column.shells.push((y, Shell::Done { data, slot: slot.take(), version }));
                self.shells.bytes += bytes;
                self.emit_events(id, &Heights::one(y), Event::Loaded);
            }
            Some(Product::Content(content)) => self.cut.fill(target.cell, content),
            None => {
                column.shells.push((y, Shell::Failed));
                if id.is_meshing() {
                    self.cut.mark_missing(target.cell);
                }
            }
        }
        slot.into_iter().for_each(|slot| _ = self.shells.slots.remove(slot));
        self.note_change(id);
    }

    /// Gives a chunk in range these voxels, whether it is loaded or still being generated. Returns
    /// whether it was loaded.
    pub(super) fn install(&mut self, chunk: NodePos, record: Arc<Record>, version: EditId) -> bool {
        let (id, y) = (Target::chunk(chunk).column(), chunk.coords().y);
        let was_loaded = self.chunk_version(chunk).is_some();
        self.shells.clear(id, &Heights::one(y));
        let data = Data::chunk(record);
        self.shells.bytes += data.bytes;
        let column = self.shells.get_mut(id).expect("a chunk that is installed is in range");
        column.shells.push((y, Shell::Done { data, slot: None, version }));
        self.note_change(id);
        was_loaded
    }

    /// The last edit that was installed in a chunk, if the chunk is loaded.
    pub(super) fn chunk_version(&self, chunk: NodePos) -> Option<EditId> {
        let (column, y) = (self.shells.get(Target::chunk(chunk).column())?, chunk.coords().y);
        match column.shell(y) {
            Some(&Shell::Done { version, .. }) => Some(version),
            _ => column.blank.uniform(y).map(|_| EditId::NONE),
        }
    }

    /// Puts the columns that wait for this one back in the queue, and has its chunks copied.
    fn note_change(&mut self, id: ColumnId) {
        let Some(column) = self.shells.get_mut(id).filter(|_| !id.is_meshing()) else { return };
        if id.stage == Stage::ChunkData && !std::mem::replace(&mut column.is_changed, true) {
            self.outbox.changed_chunks.push(id.pos);
        }
        for waiter in take(&mut column.waiters) {
            if let Some(column) = self.shells.get(waiter) {
                self.queue.push(waiter, column);
            }
        }
    }

    fn has_events(&self, id: ColumnId) -> bool {
        self.request.settings.events && id.stage == Stage::ChunkData
    }

    pub(super) fn emit_events(
        &mut self,
        id: ColumnId,
        heights: &Heights,
        event: fn(NodePos) -> Event,
    ) {
        if self.has_events(id) {
            self.outbox.events.extend(heights.iter().map(|y| event(id.pos.node(y))));
        }
    }
}
