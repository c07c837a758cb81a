//! The box of blocks that every format is read into.

use std::collections::HashMap;

use farvox::glam::{I64Vec3, UVec3};

use super::file::LONG_PALETTE;
use crate::{
    ImportErrorKind::{Damaged, Empty, TooLarge},
    import_error::Refusal,
    minecraft::{flaw::Flaw, nbt::Value, states::State},
};

/// In whole chunks, as a patch and an edit take their memory.
const MOST_CELLS: u64 = 1 << 29;
pub(super) const MOST_STATES: usize = u16::MAX as usize;
/// The cell that leaves the world as it is.
const VOID: u16 = 0;

pub(super) struct Grid {
    size: UVec3,
    /// X runs fastest, then z, then y. Each is [`VOID`], or one more than an index into `states`.
    cells: Vec<u16>,
    /// Only those that were set somewhere.
    states: Vec<State>,
    cell_of: HashMap<State, u16>,
    /// By the value of a cell: how many have it, not counting those that were never set.
    counts: Vec<u64>,
}

/// A file's states by their numbers, each with its cell once it has been met.
#[derive(Default)]
pub(super) struct Palette(Vec<Option<(State, Option<u16>)>>);

impl Palette {
    /// Reads a list of states, which are numbered from 0.
    pub fn read(list: Value) -> Result<Self, Flaw> {
        let mut palette = Self::default();
        list.items(|entry| palette.insert(palette.len(), State::read(entry)?))?;
        Ok(palette)
    }

    pub fn insert(&mut self, number: usize, state: State) -> Result<(), Flaw> {
        if number >= MOST_STATES {
            return Err(LONG_PALETTE);
        }
        self.0.resize(self.0.len().max(number + 1), None);
        self.0[number] = Some((state, None));
        Ok(())
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }
}

/// The number of cells in a box of `size`, if that is within the limits.
pub(super) fn volume(size: I64Vec3) -> Result<usize, Refusal> {
    let text = format!("{}x{}x{}", size.x, size.y, size.z);
    let sides = size.to_array().map(|side| side.unsigned_abs().next_multiple_of(32));
    match size.min_element() {
        ..0 => Err(Refusal::new(Damaged, format!("its size is {text}"))),
        0 => Err(Refusal::new(Empty, format!("its size is {text}"))),
        _ if sides.into_iter().fold(1, u64::saturating_mul) > MOST_CELLS => Err(Refusal::new(
            TooLarge,
            format!("its size is {text}; the limit is 2^29 blocks, with sides rounded up to 32"),
        )),
        _ => Ok(size.element_product() as usize),
    }
}

impl Grid {
    /// A box that is void throughout.
    pub fn new(size: I64Vec3) -> Result<Self, Refusal> {
        let (cells, size) = (vec![VOID; volume(size)?], size.as_uvec3());
        Ok(Self { size, cells, states: Vec::new(), cell_of: HashMap::new(), counts: vec![0] })
    }

    /// The index of the cell at `position`, if that is in the box.
    pub fn index(&self, position: I64Vec3) -> Option<usize> {
        let (I64Vec3 { x, y, z }, size) = (position, self.size.as_i64vec3());
        let is_inside = position.min_element() >= 0 && position.cmplt(size).all();
        is_inside.then(|| ((y * size.z + z) * size.x + x) as usize)
    }

    /// Puts the state that has this `number` in `palette` into the cell at `index`.
    #[inline]
    pub fn set(
        &mut self,
        index: usize,
        palette: &mut Palette,
        number: usize,
    ) -> Result<(), Refusal> {
        let cell = match palette.0.get_mut(number) {
            Some(Some((_, Some(cell)))) => *cell,
            Some(Some((state, cell))) => *cell.insert(self.cell(state)?),
            _ => return Err(Refusal::new(Damaged, "a block's number is not in its palette")),
        };
        if cell != VOID {
            let old = std::mem::replace(&mut self.cells[index], cell);
            self.counts[usize::from(cell)] += 1;
            self.counts[usize::from(old)] -= u64::from(old != VOID);
        }
        Ok(())
    }

    #[cold]
    fn cell(&mut self, state: &State) -> Result<u16, Refusal> {
        if state.name() == "minecraft:structure_void" {
            return Ok(VOID);
        } else if let Some(&cell) = self.cell_of.get(state) {
            return Ok(cell);
        } else if self.states.len() == MOST_STATES {
            return Err(Refusal::new(TooLarge, LONG_PALETTE));
        }
        self.states.push(state.clone());
        self.counts.push(0);
        self.cell_of.insert(state.clone(), self.states.len() as u16);
        Ok(self.states.len() as u16)
    }

    pub fn size(&self) -> UVec3 {
        self.size
    }

    pub fn cells(&self) -> &[u16] {
        &self.cells
    }

    pub fn states(&self) -> &[State] {
        &self.states
    }

    /// The index into [`states`](Self::states) of the cell at `index`, unless that is void.
    pub fn state_at(&self, index: usize) -> Option<usize> {
        usize::from(self.cells[index]).checked_sub(1)
    }

    /// By the value of a cell: its state, unless that is void or no cell has it any more.
    pub fn palette(&self) -> impl Iterator<Item = Option<&State>> {
        let states = self.states.iter().zip(&self.counts[1..]);
        [None].into_iter().chain(states.map(|(state, &count)| (count > 0).then_some(state)))
    }

    /// Air does not count.
    pub fn block_count(&self) -> u64 {
        let counts = self.states.iter().zip(&self.counts[1..]);
        counts.filter(|(state, _)| !state.is_air()).map(|(_, count)| count).sum()
    }
}

/// `Width`, `Height` and `Length`, which are unsigned shorts.
#[derive(Default)]
pub(super) struct Sides([Option<i64>; 3]);

impl Sides {
    const NAMES: [&str; 3] = ["Width", "Height", "Length"];

    /// Reads the field if it is one of the three, and else skips it.
    pub fn read(&mut self, name: &[u8], value: Value) -> Result<(), Flaw> {
        let Some(axis) = Self::NAMES.iter().position(|it| it.as_bytes() == name) else {
            return value.skip();
        };
        let side = value.int()?;
        self.0[axis] = Some(i16::try_from(side).map_or(side.into(), |it| (it as u16).into()));
        Ok(())
    }

    pub fn size(&self) -> Result<I64Vec3, Refusal> {
        let [x, y, z] =
            [0, 1, 2].map(|axis| super::file::required(self.0[axis], Self::NAMES[axis]));
        Ok(I64Vec3::new(x?, y?, z?))
    }
}

/// The refusal of a file that has too few or too many blocks.
pub(super) fn misfit(I64Vec3 { x, y, z }: I64Vec3) -> Refusal {
    Refusal::new(Damaged, format!("it has too few or too many blocks for its size, {x}x{y}x{z}"))
}
