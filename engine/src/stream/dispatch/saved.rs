//! What dispatch can learn of the saved edits without waiting.

use std::sync::Arc;

use crate::{
    Fault,
    fault::Faults,
    model::{EditId, Error, Level, NodePos, Record, SaveErrorKind},
    save::{ArchiveView, Peek},
    shells::Span,
    stages::lod_mesh::Overlay,
};

/// The archive, if it is free and holds just the edits that the world has taken in. Otherwise
/// everything counts as loading, so no node is ever made from a newer world than its neighbours.
pub(crate) struct Saved<'a> {
    view: Option<ArchiveView<'a>>,
    version: EditId,
}

/// Reports a failed read, and says whether to give up. After a passing error the shell goes on
/// wanting, and the archive reads again in a while.
pub(super) fn gives_up(error: Error, faults: &mut Faults) -> bool {
    let passing = matches!(&error, Error::Save(error) if error.kind() == SaveErrorKind::Io);
    faults.push(Fault::Error(error));
    !passing
}

impl<'a> Saved<'a> {
    pub fn new(view: Option<ArchiveView<'a>>, version: EditId) -> Self {
        Self { view: view.filter(|view| view.version() == version), version }
    }

    pub fn version(&self) -> EditId {
        self.version
    }

    /// Whether it is known that no node of `span` has a record.
    #[inline]
    pub fn is_untouched(&mut self, level: Level, span: Span) -> bool {
        self.view.as_mut().is_some_and(|view| {
            let mut found = Vec::new();
            view.is_blank(level)
                || matches!(view.nodes(level, span.min, span.max, &mut found), Peek::Ready(()))
                    && found.is_empty()
        })
    }

    pub fn record(&mut self, node: NodePos) -> Peek<Option<Arc<Record>>> {
        match self.view.as_mut().map_or(Peek::Loading, |view| view.record(node)) {
            Peek::Ready(stored) => {
                stored.map(|it| it.decode()).transpose().map_or_else(Peek::Damaged, Peek::Ready)
            }
            Peek::Loading => Peek::Loading,
            Peek::Damaged(error) => Peek::Damaged(error),
        }
    }

    /// The records of `node` and of the 26 around it. All that are missing are asked for at once.
    pub fn around(&mut self, node: NodePos) -> Peek<Overlay> {
        let (span, mut overlay, mut loading) = (Span::around(node.coords(), 1), Vec::new(), false);
        if self.view.is_none() {
            return Peek::Loading;
        } else if !self.is_untouched(node.level(), span) {
            for near in span.cells().map(|cell| NodePos::new(node.level(), cell)) {
                match self.record(near) {
                    Peek::Ready(record) => overlay.extend(record.map(|record| (near, record))),
                    Peek::Loading => loading = true,
                    Peek::Damaged(error) => return Peek::Damaged(error),
                }
            }
        }
        if loading { Peek::Loading } else { Peek::Ready(overlay) }
    }
}
