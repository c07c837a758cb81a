//! Starts the light of a column of chunks, and hands results to [`Lights`](crate::cut::Lights).
//!
//! Most chunks are open air or buried rock, and need no job. To tell which, a column waits for the chunks around it.

use std::ops::Range;

use super::{ColumnId, Obstacle, Pass, Shell, Streamer, Target};
use crate::{
    cut::Lit,
    light::{LightSummary, NodeLight, Overhead},
    model::{BlockId, ColumnPos, Heights, Level, Record},
    stages::{Blank, CellStack, Content, Data, Inputs, Product, Stage},
};

impl Streamer {
    pub(super) fn start_light(
        &mut self,
        id: ColumnId,
        run: Range<i32>,
        pass: &mut Pass<'_>,
    ) -> Result<(), Obstacle> {
        if let Some(pending) = self.hurry_inputs(id, run.clone(), pass.class) {
            return Err(Obstacle::Input(pending));
        }
        let blank = self.blank_light(id.pos, run.clone(), pass)?;
        self.finish_blank(id, &blank);
        for y in (&Heights::from(run) - &blank.heights()).iter() {
            let mut overhead = Box::<Overhead>::default();
            for (cover, pos) in overhead.as_flattened_mut().iter_mut().zip(around(id.pos)) {
                *cover = self.cover_from(pos, y + 2, pass)?;
            }
            let mut inputs = Inputs::default();
            inputs.overhead = Some(overhead);
            self.start_cell(id.target(y), inputs, &[], pass)?;
        }
        Ok(())
    }

    /// The chunks of a run that are air under the open sky with no lamp near, and those that are buried and dark.
    fn blank_light(
        &mut self,
        pos: ColumnPos,
        run: Range<i32>,
        pass: &mut Pass<'_>,
    ) -> Result<Blank, Obstacle> {
        let blocks = self.link.blocks();
        let chunks = |pos| {
            self.shells
                .get(ColumnId { stage: Stage::ChunkData, pos })
                .expect("the inputs are in range")
        };
        let emits = |id| blocks.generated(id).emission() != [0; 3];
        let mut lamps = Heights::default();
        for pos in around(pos) {
            let blank = &chunks(pos).blank;
            lamps = &lamps | &self.skies.lamps(pos);
            if emits(blank.block) {
                lamps = &lamps | &blank.rock;
            }
        }
        let own = chunks(pos);
        let is_air = |shell: &Shell| {
            matches!(shell, Shell::Done { data: Data { uniform: Some(BlockId::AIR), .. }, .. })
        };
        let air =
            &own.blank.sky | &own.shells.iter().filter(|it| is_air(&it.1)).map(|it| it.0).collect();
        let air = &(&air & &run.clone().into()) - &lamps.grown(1);

        let cells = CellStack { column: pos, heights: run.clone() };
        let mut blank =
            Stage::ChunkMesh.rules().blank(cells, &self.shells, &blocks).unwrap_or_default();
        let is_dark = blocks.generated(blank.block).opacity() == 15 && !emits(blank.block);
        blank.rock = if is_dark { &blank.rock & &run.clone().into() } else { Heights::default() };
        blank.sky = match air.iter().next() {
            Some(lowest) => &air & &(self.open_from(pos, lowest, pass)?..run.end).into(),
            None => Heights::default(),
        };
        Ok(blank)
    }

    /// Takes from a shell's result what light needs. `None` is a failure.
    pub(super) fn note_for_light(&mut self, target: Target, product: Option<&mut Product>) {
        let node = target.cell;
        match (target.stage, product) {
            (Stage::Light, Some(Product::Data(data))) => {
                let light = data.value.downcast_ref::<NodeLight>().expect("that is its result");
                self.lights.put(node, Lit::Own(light.clone()));
            }
            (Stage::Light, _) => self.lights.put(node, Lit::Failed),
            (Stage::LodMesh, Some(Product::Content(content))) => {
                let mut glow = None;
                if let Content::Mesh(.., own) = content {
                    glow = own.take();
                    self.lights.outdate_sky(ColumnPos::of(node));
                }
                self.lights.put(node, glow.map_or(Lit::Dark, Lit::Own));
            }
            _ => {}
        }
    }

    /// The summary of a chunk that a job or a shortcut has made.
    pub(super) fn summarise(&self, product: &mut Product) -> Option<LightSummary> {
        let Product::Data(data) = product else { return None };
        data.summary.take().map(|summary| *summary).or_else(|| {
            let record = data.value.downcast_ref::<Record>()?;
            Some(LightSummary::of(record.voxels.view(), &self.link.blocks()))
        })
    }
}

/// A column and the eight around it, with z running fastest.
fn around(pos: ColumnPos) -> impl Iterator<Item = ColumnPos> {
    pos.span(0..1).padded().columns(Level::FULL)
}
