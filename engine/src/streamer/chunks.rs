//! A copy of the loaded chunks for the frame thread, which reads it with no lock.

use std::sync::Arc;

use glam::{IVec2, Vec3Swizzles};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Shell, ShellColumn};
use crate::{
    model::{
        BlockId, EditId, Heights, Level, NodePos, Record, Span,
        voxels::{Voxels, VoxelsRef},
    },
    stages::Blank,
};

/// The chunks of one column that can be read.
pub(super) struct LoadedColumn {
    blank: Blank,
    chunks: SmallVec<[(i32, Arc<Record>, EditId); 4]>,
    failed: Heights,
}

impl LoadedColumn {
    /// `None` if nothing in it has loaded or failed.
    pub fn of(column: &ShellColumn) -> Option<Arc<Self>> {
        let (mut chunks, mut failed) = (SmallVec::new(), Heights::default());
        for (y, shell) in &column.shells {
            match shell {
                Shell::Done { data, version, .. } => {
                    let record = data.value.clone().downcast().expect("chunk data is a record");
                    chunks.push((*y, record, *version));
                }
                Shell::Failed => failed.insert(*y),
                Shell::Pending(..) => {}
            }
        }
        let is_empty = chunks.is_empty() && failed.is_empty() && column.blank.heights().is_empty();
        (!is_empty).then(|| Arc::new(Self { blank: column.blank.clone(), chunks, failed }))
    }
}

/// The voxels of a loaded chunk.
#[derive(Clone, Copy)]
pub(crate) enum Loaded<'a> {
    Uniform(BlockId),
    /// With the last edit that was installed in it.
    Record(&'a Arc<Record>, EditId),
}

impl Loaded<'_> {
    #[inline]
    pub fn view(&self) -> VoxelsRef<'_> {
        match self {
            Self::Uniform(block) => VoxelsRef::filled(block),
            Self::Record(record, _) => record.voxels.view(),
        }
    }

    pub fn version(self) -> EditId {
        match self {
            Self::Uniform(_) => EditId::NONE,
            Self::Record(_, version) => version,
        }
    }

    pub fn to_record(self) -> Arc<Record> {
        match self {
            Self::Uniform(block) => {
                Arc::new(Record::chunk(Voxels::filled(block).into(), Box::default()))
            }
            Self::Record(record, _) => record.clone(),
        }
    }
}

#[derive(Default)]
pub(crate) struct LoadedChunks(FxHashMap<IVec2, Arc<LoadedColumn>>);

impl LoadedChunks {
    /// Returns the column that was there.
    pub(super) fn set(
        &mut self,
        at: IVec2,
        column: Option<Arc<LoadedColumn>>,
    ) -> Option<Arc<LoadedColumn>> {
        match column {
            Some(column) => self.0.insert(at, column),
            None => self.0.remove(&at),
        }
    }

    #[inline]
    pub fn get(&self, chunk: NodePos) -> Option<Loaded<'_>> {
        let (column, y) = (self.0.get(&chunk.coords().xz())?, chunk.coords().y);
        match column.chunks.iter().find(|chunk| chunk.0 == y) {
            Some((_, record, version)) => Some(Loaded::Record(record, *version)),
            None => column.blank.uniform(y).map(Loaded::Uniform),
        }
    }

    /// Whether each of `chunks` has loaded or has failed to.
    pub fn has_finished(&self, chunks: Span) -> bool {
        chunks.columns(Level::FULL).all(|pos| {
            self.0.get(&pos.at).is_some_and(|column| {
                let loaded =
                    &column.blank.heights() | &column.chunks.iter().map(|it| it.0).collect();
                (&loaded | &column.failed).covers(chunks.heights())
            })
        })
    }
}
