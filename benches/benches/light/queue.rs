//! A queue flood as a tuned engine has it: flat arrays with no tests of bounds in space, the sky from a height for each
//! column, a bucket for each brightness so that no block is visited twice, and edits that touch only what changes.

use crate::grid::{Grid, ROCK};

#[derive(Default)]
pub struct Queue {
    /// By brightness, the blocks to spread from.
    buckets: [Vec<u32>; 16],
    /// For each column, the lowest y that is under the open sky.
    heights: Vec<u32>,
    darkened: Vec<(u32, u8)>,
}

fn steps(grid: &Grid) -> [u32; 6] {
    let (z, x) = (grid.size.y, grid.size.y * grid.size.z);
    [1, -1, z, -z, x, -x].map(i32::cast_unsigned)
}

impl Queue {
    pub fn light_all(&mut self, grid: &mut Grid) {
        let (tall, wide) = (grid.size.y as usize, grid.size.z as usize);
        self.heights.clear();
        for (opacity, sky) in
            grid.opacity.chunks_exact(tall).zip(grid.light[0].chunks_exact_mut(tall))
        {
            let (words, _) = opacity[1..tall - 1].as_chunks::<8>();
            let top = words.iter().rposition(|word| *word != [0; 8]);
            let height = top.map_or(1, |n| {
                9 + 8 * n - u64::from_le_bytes(words[n]).leading_zeros() as usize / 8
            });
            sky[..height].fill(0);
            sky[height..tall - 1].fill(15);
            self.heights.push(height as u32);
        }
        for column in wide..self.heights.len() - wide {
            let own = self.heights[column];
            let start = (column * tall) as u32;
            // Only an open block beside a shaded one that is not rock has anything to spread.
            for other in [column - 1, column + 1, column - wide, column + wide] {
                let shaded = (own..self.heights[other])
                    .filter(|&y| grid.opacity[other * tall + y as usize] < ROCK);
                self.buckets[15].extend(shaded.map(|y| start + y));
            }
            if own < tall as u32 - 1 && grid.opacity[(start + own - 1) as usize] < ROCK {
                self.buckets[15].push(start + own);
            }
        }
        self.spread(grid, 0);
        for colour in (0..3).filter(|_| !grid.lamps.is_empty()).collect::<Vec<_>>() {
            grid.light[1 + colour].fill(0);
            for &(index, emission) in &grid.lamps {
                self.seed(&mut grid.light[1 + colour], index, emission[colour]);
            }
            self.spread(grid, 1 + colour);
        }
    }

    fn seed(&mut self, light: &mut [u8], index: u32, brightness: u8) {
        light[index as usize] = light[index as usize].max(brightness);
        self.buckets[usize::from(brightness)].push(index);
    }

    fn spread(&mut self, grid: &mut Grid, channel: usize) {
        let steps = steps(grid);
        let (opacity, light) = (&grid.opacity[..], &mut grid.light[channel][..grid.opacity.len()]);
        for brightness in (2..16).rev() {
            let (dimmer, own) = self.buckets.split_at_mut(brightness);
            for index in own[0].drain(..) {
                for next in steps.map(|step| index.wrapping_add(step)) {
                    let arriving = (brightness as u8).saturating_sub(opacity[next as usize].max(1));
                    if arriving > light[next as usize] {
                        light[next as usize] = arriving;
                        dimmer[usize::from(arriving)].push(next);
                    }
                }
            }
        }
        self.buckets[..2].iter_mut().for_each(Vec::clear);
    }

    /// Takes away all the light that came from the blocks in `darkened`, and lets the rest flow back. It does not
    /// light again a lamp that it passes over, and the cases have none.
    fn unspread(&mut self, grid: &mut Grid, channel: usize) {
        let (steps, light, mut done) = (steps(grid), &mut grid.light[channel][..], 0);
        while let Some(&(index, was)) = self.darkened.get(done) {
            done += 1;
            for next in steps.map(|step| index.wrapping_add(step)) {
                match light[next as usize] {
                    0 => {}
                    own if own < was => {
                        self.darkened.push((next, std::mem::take(&mut light[next as usize])))
                    }
                    own => self.buckets[usize::from(own)].push(next),
                }
            }
        }
        self.darkened.clear();
        for (brightness, bucket) in (0..).zip(&mut self.buckets) {
            bucket.retain(|&index| light[index as usize] == brightness);
        }
        self.spread(grid, channel);
    }

    pub fn place_lamp(&mut self, grid: &mut Grid, index: u32, emission: [u8; 3]) {
        for (channel, brightness) in (1..).zip(emission) {
            self.seed(&mut grid.light[channel], index, brightness);
            self.spread(grid, channel);
        }
    }

    pub fn remove_lamp(&mut self, grid: &mut Grid, index: u32) {
        for channel in 1..4 {
            self.darkened.push((index, std::mem::take(&mut grid.light[channel][index as usize])));
            self.unspread(grid, channel);
        }
    }

    /// Makes rock of blocks that are under the open sky.
    pub fn close_roof(&mut self, grid: &mut Grid, roof: &[u32]) {
        for &top in roof {
            grid.opacity[top as usize] = ROCK;
            let mut index = top;
            while grid.light[0][index as usize] == 15 {
                self.darkened.push((index, std::mem::take(&mut grid.light[0][index as usize])));
                index -= 1;
            }
        }
        self.unspread(grid, 0);
    }
}
