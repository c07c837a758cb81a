//! Works the cut out again for the columns that have changed: first up the levels, then down.

use std::mem::{replace, take};

use super::{Cut, CutColumn};
use crate::model::{ColumnPos, Heights, Level};

impl Cut {
    /// Brings the drawn nodes and their seams up to date with the content.
    pub fn refresh(&mut self) {
        for level in Level::MAX.and_finer() {
            self.for_each_dirty(level, Self::find_splits);
        }
        for level in Level::MAX.and_finer().rev() {
            self.for_each_dirty(level, Self::find_drawn);
        }
        self.columns.clean();
        self.mend_seams();
    }

    fn for_each_dirty(&mut self, level: Level, visit: impl Fn(&mut Self, ColumnPos)) {
        let mut index = 0;
        while let Some(pos) = self.columns.dirty(level, index) {
            visit(self, pos);
            index += 1;
        }
    }

    /// On the way up.
    fn find_splits(&mut self, pos: ColumnPos) {
        let below = take(&mut self.columns.get_mut(pos).children_changed).then(|| self.below(pos));
        let column = self.columns.get_mut(pos);
        let mut changed = column.refilled.clone();
        if let Some([split, sky, rock]) = below {
            changed = &(&changed - &split) | &(&column.split ^ &split);
            (column.split, column.sky_below, column.rock_below) = (split, sky, rock);
        } else {
            changed = &changed - &column.split;
        }
        let complete = &column.ready | &column.split;
        let all_sky = &(&column.blank.sky - &column.split) | &column.sky_below;
        let all_rock = &(&column.blank.rock - &column.split) | &column.rock_below;
        // Sky has no caps and hides nothing, and rock without caps has only opaque voxels around it.
        // So where either is swapped for more of the same, no cap changes.
        let same = &(&all_sky & &column.all_sky) | &(&all_rock & &column.all_rock);
        column.to_mend = &changed - &same;
        let differs = (&complete, &all_sky, &all_rock)
            != (&column.complete, &column.all_sky, &column.all_rock);
        (column.complete, column.all_sky, column.all_rock) = (complete, all_sky, all_rock);
        if differs && pos.level < self.root {
            self.columns.change(pos.parent()).children_changed = true;
        }
    }

    /// The nodes of a column whose children are all complete, all sky, and all rock.
    fn below(&self, pos: ColumnPos) -> [Heights; 3] {
        let children = pos.children().filter(|_| pos.level <= self.root);
        let Some([Some(a), Some(b), Some(c), Some(d)]) =
            children.map(|children| children.map(|child| self.columns.get(child)))
        else {
            return Default::default();
        };
        let all =
            |set: fn(&CutColumn) -> &Heights| (&(set(a) & set(b)) & &(set(c) & set(d))).halved();
        [all(|it| &it.complete), all(|it| &it.all_sky), all(|it| &it.all_rock)]
    }

    /// On the way down.
    fn find_drawn(&mut self, pos: ColumnPos) {
        let in_cut = if pos.level < self.root {
            self.columns.get(pos.parent()).map(|parent| parent.opened.doubled()).unwrap_or_default()
        } else if pos.level == self.root {
            self.columns.get_mut(pos).ready.clone()
        } else {
            Heights::default()
        };
        let column = self.columns.get_mut(pos);
        let (was_in_cut, to_mend) = (column.in_cut(), take(&mut column.to_mend));
        let has_new_content = !(&take(&mut column.refilled) & &in_cut).is_empty();
        if was_in_cut.is_empty() && in_cut.is_empty() {
            return;
        }
        // A node that enters or leaves the cut below the root is mended along with its ancestor.
        let stayed = &(&to_mend & &in_cut) & &was_in_cut;
        self.unmended.extend(stayed.iter().map(|y| pos.node(y)));

        let was_drawn = replace(&mut column.drawn, &in_cut - &column.split);
        for (y, state) in &mut column.nodes {
            if was_drawn.contains(*y) && !column.drawn.contains(*y) {
                if state.is_capped_rock() {
                    self.unmended.push(pos.node(*y));
                }
                self.meshes.draw(pos.node(*y), state, None);
            }
        }
        let was_opened = replace(&mut column.opened, &in_cut & &column.split);
        if has_new_content || was_drawn != column.drawn || was_opened != column.opened {
            self.redrawn.push(pos);
        }
        if was_opened != column.opened {
            for child in pos.children().into_iter().flatten() {
                self.columns.change(child);
            }
        }
        if pos.level == self.root && in_cut != was_in_cut {
            self.root_grew = true;
            self.note_root_changes(pos, &(&in_cut ^ &was_in_cut));
        }
    }

    /// Notes the nodes to mend among the root nodes that have come or gone. Sky and rock need it only
    /// where they are split or stale, or lie beside something other than sky and rock.
    fn note_root_changes(&mut self, pos: ColumnPos, heights: &Heights) {
        let not_blank = |pos| {
            let column: &CutColumn = self.columns.get(pos)?;
            Some(&column.split | &column.nodes.iter().map(|node| node.0).collect())
        };
        let own = not_blank(pos).unwrap_or_default().grown(1);
        let near =
            pos.neighbours().into_iter().filter_map(not_blank).fold(own, |all, it| &all | &it);
        let wanted = if self.stale.is_empty() { heights & &near } else { heights.clone() };
        self.unmended.extend(wanted.iter().map(|y| pos.node(y)));
    }
}
