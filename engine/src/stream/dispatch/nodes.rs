//! Dispatches the two stages that make meshes.

use farvox_jobs::Handle;
use glam::{IVec2, IVec3, Vec3Swizzles};

use super::{Dispatch, Flow, Halt, Lead, Starter, saved::gives_up};
use crate::{
    model::{Level, NodePos},
    save::Peek,
    shells::{Facts, FlightId, Shells, Work},
    stages::{Content, Launch, NodeSlot, Stage, Submitted, chunk_mesh, lod_mesh},
    stream::Target,
};

impl Dispatch<'_> {
    pub(super) fn nodes(&mut self, level: Level, at: IVec2) -> Flow<bool> {
        if self.shells.nodes[level].open_seat(at).is_none() {
            return Ok(true);
        }
        let eager = self.ranges.family(level);
        if level != Level::FULL {
            return self.column(|shells| &mut shells.nodes[level], (level, at), eager, Self::lod);
        }
        for offset in (0..9).map(|n| IVec2::new(n / 3, n % 3) - 1) {
            self.chunks(at + offset)?;
        }
        self.column(
            |shells| &mut shells.nodes[level],
            (level, at),
            eager,
            |this, node, _| this.chunk_mesh(node),
        )
    }

    /// Gives a job to one node out of turn, if it wants one and its inputs have theirs.
    pub fn node(&mut self, node: NodePos) -> Flow {
        if self.shells.nodes.get(node).is_none_or(|shell| shell.work != Work::Wanted) {
            return Ok(());
        }
        self.clock.tick(2);
        if node.level() == Level::FULL {
            self.chunk_mesh(node)?;
        } else {
            let lead = self.lead(node)?;
            if !matches!(lead, Lead::Absent) {
                self.untouched = false;
                self.lod(node, lead)?;
            }
        }
        Ok(())
    }

    fn lod(&mut self, node: NodePos, lead: Lead) -> Flow<bool> {
        let overlay =
            if self.untouched { Peek::Ready(Vec::new()) } else { self.saved.around(node) };
        let overlay = match overlay {
            Peek::Ready(overlay) => overlay,
            Peek::Loading => return Ok(false),
            Peek::Damaged(error) => {
                let failed = gives_up(error, self.faults);
                if failed {
                    self.settle(node, None);
                }
                return Ok(failed);
            }
        };
        if let Lead::Known(_, bounds) = lead
            && overlay.is_empty()
            && let Some(content) = lod_mesh::trivial(bounds, node, self.pipeline.blocks())
        {
            self.settle(node, Some(content));
        } else if let Some((heightmap, after)) = lead.input() {
            self.start_mesh(Stage::LodMesh, node, after.as_slice(), |launch, slot| {
                lod_mesh::submit(launch, slot, node, heightmap, overlay)
            })?;
        } else {
            self.settle(node, None);
        }
        Ok(true)
    }

    fn chunk_mesh(&mut self, node: NodePos) -> Flow<bool> {
        let chunks = &self.shells.chunks.grid;
        let uniform = |offset| chunks.get(node.coords() + offset)?.known.uniform;
        if let Some(content) = chunk_mesh::trivial(uniform, self.pipeline.blocks()) {
            self.settle(node, Some(content));
            return Ok(true);
        }
        let mut inputs = chunk_mesh::Inputs::default();
        let mut after = Vec::new();
        for n in 0..9 {
            let at = node.coords() + IVec3::new(n / 3, 0, n % 3) - 1;
            let column = chunks.column_at(at.xz());
            for row in 0..3 {
                let Some(chunk) = column.get(at.y + row) else { return Ok(false) };
                match chunk.work {
                    Work::Wanted => return Ok(false),
                    Work::Queued(flight) => after.push(flight),
                    Work::Done => {}
                    Work::Failed => {
                        self.settle(node, None);
                        return Ok(true);
                    }
                }
                let (index, Facts { uniform, edited }) = ((n * 3 + row) as usize, chunk.known);
                inputs.set(index, uniform, chunk.slot);
                if edited
                    && uniform.is_none()
                    && let Some(edited) = self.shells.chunks.edited(at + IVec3::Y * row)
                {
                    inputs.set_record(index, edited.record.clone());
                }
            }
        }
        self.start_mesh(Stage::ChunkMesh, node, &after, |launch, slot| {
            chunk_mesh::submit(launch, slot, inputs)
        })?;
        Ok(true)
    }

    fn start_mesh(
        &mut self,
        stage: Stage,
        node: NodePos,
        after: &[FlightId],
        submit: impl FnOnce(Launch<'_>, Handle<NodeSlot>) -> Submitted,
    ) -> Flow {
        if self.pipeline.is_backed_up() {
            return Err(Halt::Full);
        }
        let Shells { nodes, slots, .. } = &mut *self.shells;
        let shell = nodes.get_mut(node).expect("the column holds the node");
        let mut starter = Starter::new(self.flights, self.pipeline, self.priority, after);
        self.clock.tick(7);
        starter.start(shell, &slots.nodes, Target { stage, cell: node }, submit)
    }

    fn settle(&mut self, node: NodePos, content: Option<Content>) {
        self.cut.settle(&mut self.shells.nodes, node, content);
    }
}
