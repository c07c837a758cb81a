//! The serial steps of `quicksort` and `nqueens`. None is inlined, so every contender runs the same
//! instructions, those in C++ too.

/// Slices of at most this many keys are sorted on one thread.
const SERIAL_KEYS: usize = 2048;
const QUEENS: u32 = 13;
/// The search forks in this many rows, which gives about 6,000 leaves.
const FORKING_ROWS: u32 = 4;
const ALL_COLUMNS: u32 = (1 << QUEENS) - 1;

/// Sorts a short slice. Partitions a long one, and gives the place of the pivot.
#[inline(never)]
pub fn sort_or_partition(keys: &mut [u32]) -> Option<usize> {
    if keys.len() <= SERIAL_KEYS {
        keys.sort_unstable();
        return None;
    }
    let last = keys.len() - 1;
    let mut samples: [_; 9] = std::array::from_fn(|sample| sample * last / 8);
    samples.sort_unstable_by_key(|&at| keys[at]);
    keys.swap(samples[4], last);
    let (pivot, mut smaller) = (keys[last], 0);
    for at in 0..last {
        let key = keys[at];
        keys.swap(at, smaller);
        smaller += usize::from(key < pivot);
    }
    keys.swap(smaller, last);
    Some(smaller)
}

/// A board with queens in its first rows. Each field has a bit for each square of the next row.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Board {
    /// Attacked along a column, and along each diagonal.
    columns: u32,
    rising: u32,
    falling: u32,
    /// Safe, and still to be tried.
    untried: u32,
}

impl Board {
    pub const EMPTY: Self = Self { columns: 0, rising: 0, falling: 0, untried: ALL_COLUMNS };

    fn with_queen(&self, square: u32) -> Self {
        let columns = self.columns | square;
        let (rising, falling) = ((self.rising | square) << 1, (self.falling | square) >> 1);
        Self { columns, rising, falling, untried: ALL_COLUMNS & !(columns | rising | falling) }
    }

    /// Moves half of the search to `other`, unless this board is a leaf.
    // SAFETY: no other symbol has this name.
    #[unsafe(export_name = "farvox_bench_split_board")]
    #[inline(never)]
    pub extern "C" fn split(&mut self, other: &mut Self) -> bool {
        while self.untried.is_power_of_two() {
            *self = self.with_queen(self.untried);
        }
        if self.untried == 0 || self.columns.count_ones() >= FORKING_ROWS {
            return false;
        }
        *other = *self;
        (0..self.untried.count_ones() / 2).for_each(|_| self.untried &= self.untried - 1);
        other.untried ^= self.untried;
        true
    }

    /// The ways to fill the other rows.
    // SAFETY: no other symbol has this name.
    #[unsafe(export_name = "farvox_bench_count_placements")]
    #[inline(never)]
    pub extern "C" fn count_placements(&self) -> u64 {
        let (mut count, mut untried) = (u64::from(self.columns == ALL_COLUMNS), self.untried);
        while untried != 0 {
            count += self.with_queen(untried & untried.wrapping_neg()).count_placements();
            untried &= untried - 1;
        }
        count
    }
}
