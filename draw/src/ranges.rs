//! Which parts of an arena's pages are free.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

/// A run of bytes in one page. Runs order by length first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Run {
    /// Its length.
    pub len: u32,
    /// The number of its page.
    pub page: u32,
    /// Where in that it begins.
    pub start: u32,
}

/// A best-fit allocator that joins free neighbours.
#[derive(Default)]
pub struct Ranges {
    by_len: BTreeSet<Run>,
    by_place: BTreeMap<(u32, u32), Run>,
    /// Runs that frames may still read, each with the number of frames that must finish first.
    retired: VecDeque<(u64, Run)>,
    pages: u32,
}

impl Ranges {
    /// Adds a page that is all free.
    pub fn add_page(&mut self, len: u32) {
        self.insert(Run { len, page: self.pages, start: 0 });
        self.pages += 1;
    }

    /// `None` if no free run is that long.
    pub fn take(&mut self, len: u32) -> Option<Run> {
        let free = *self.by_len.range(Run { len, page: 0, start: 0 }..).next()?;
        self.remove(free);
        if free.len > len {
            self.insert(Run { len: free.len - len, start: free.start + len, ..free });
        }
        Some(Run { len, ..free })
    }

    /// Gives back a run that the first `frames_recorded` frames may read.
    pub fn retire(&mut self, run: Run, frames_recorded: u64) {
        self.retired.push_back((frames_recorded, run));
    }

    /// Frees the runs that only the first `frames_finished` frames could read.
    pub fn reclaim(&mut self, frames_finished: u64) {
        while let Some((_, mut run)) =
            self.retired.pop_front_if(|(frames, _)| *frames <= frames_finished)
        {
            if let Some(&after) = self.by_place.get(&(run.page, run.start + run.len)) {
                self.remove(after);
                run.len += after.len;
            }
            if let Some((_, &before)) =
                self.by_place.range((run.page, 0)..(run.page, run.start)).next_back()
                && before.start + before.len == run.start
            {
                self.remove(before);
                run = Run { len: before.len + run.len, ..before };
            }
            self.insert(run);
        }
    }

    fn insert(&mut self, run: Run) {
        self.by_len.insert(run);
        self.by_place.insert((run.page, run.start), run);
    }

    fn remove(&mut self, run: Run) {
        self.by_len.remove(&run);
        self.by_place.remove(&(run.page, run.start));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn run_is_not_reused_until_the_frames_that_read_it_have_finished() {
        const PAGE: u32 = 500;
        let mut rng = fastrand::Rng::with_seed(1);
        let mut ranges = Ranges::default();
        (0..3).for_each(|_| ranges.add_page(PAGE));
        // The model: for each byte, how many frames must finish before it may be written.
        let mut busy_until = [0; 3 * PAGE as usize];
        let bytes = |run: Run| {
            (run.page * PAGE + run.start) as usize..(run.page * PAGE + run.start + run.len) as usize
        };
        let (mut live, mut taken) = (Vec::new(), 0);
        for frame in 2..3000 {
            let finished = frame - 2;
            ranges.reclaim(finished);
            let len = rng.u32(1..120);
            if let Some(run) = ranges.take(len) {
                assert!(run.len == len && run.start + len <= PAGE);
                assert!(busy_until[bytes(run)].iter().all(|&frames| frames <= finished));
                busy_until[bytes(run)].fill(u64::MAX);
                live.push(run);
                taken += 1;
            } else {
                let mut gaps =
                    busy_until.chunks(PAGE as usize).flat_map(|page| page.split(|&f| f > finished));
                assert!(gaps.all(|gap| gap.len() < len as usize), "there was room");
            }
            if !live.is_empty() && rng.u8(..10) < 8 {
                let run = live.swap_remove(rng.usize(..live.len()));
                busy_until[bytes(run)].fill(frame);
                ranges.retire(run, frame);
            }
        }
        assert!(taken > 2000);
    }

    #[test]
    fn arena_seven_eighths_full_does_not_fragment_over_a_long_flight() {
        const PAGE: u32 = 16 << 20;
        let mut rng = fastrand::Rng::with_seed(2);
        let mut ranges = Ranges::default();
        (0..4).for_each(|_| ranges.add_page(PAGE));
        let (mut live, mut used) = (Vec::new(), 0);
        for frame in 0..200_000 {
            // Many meshes are only caps; the rest run from a plain to a forest.
            let len = 8 * if rng.u8(..3) == 0 { 6 } else { rng.u32(10..80) * rng.u32(10..80) };
            while used + len > 4 * PAGE / 8 * 7 {
                let run: Run = live.swap_remove(rng.usize(..live.len()));
                used -= run.len;
                ranges.retire(run, frame);
            }
            ranges.reclaim(frame);
            live.push(ranges.take(len).expect("the arena has fragmented"));
            used += len;
        }
        live.into_iter().for_each(|run| ranges.retire(run, 0));
        ranges.reclaim(u64::MAX);
        assert_eq!((0..5).map_while(|_| ranges.take(PAGE)).count(), 4);
    }
}
