//! Joins 2×2 of Minecraft's chunks into a stack of the engine's, so that each is written in one piece.

use std::ops::Range;

use farvox::{
    BlockId, Edit, Error, Patch,
    glam::{IVec2, IVec3, UVec3},
};

use super::column::{CELLS, Indices};

/// A section in the world's block ids.
pub(super) struct Blocks {
    pub y: i32,
    pub palette: Vec<BlockId>,
    /// Left out if every block is the first of the palette.
    pub indices: Option<Box<Indices>>,
}

impl Blocks {
    /// Appends `block` to the palette, and gives its index.
    pub fn push(&mut self, block: BlockId) -> u16 {
        self.palette.push(block);
        self.palette.len() as u16 - 1
    }

    pub fn indices_mut(&mut self) -> &mut Indices {
        self.indices.get_or_insert_with(|| Box::new([0; CELLS]))
    }
}

/// One of the four chunks.
#[derive(Default)]
pub(super) struct Quarter {
    /// Those that hold more than air, lowest first.
    pub sections: Vec<Blocks>,
    /// The sections that it replaces: none, if the chunk is not imported.
    pub heights: Range<i32>,
}

/// What one of the eight sections of an engine's chunk is given.
#[derive(Clone, Copy)]
enum Part<'a> {
    /// `None` leaves the world as it is.
    Uniform(Option<BlockId>),
    Mixed(&'a [BlockId], &'a Indices),
}

impl Quarter {
    fn part(&self, y: i32) -> Part<'_> {
        match self.sections.iter().find(|section| section.y == y) {
            Some(Blocks { palette, indices: Some(indices), .. }) => Part::Mixed(palette, indices),
            Some(Blocks { palette, .. }) => Part::Uniform(Some(palette[0])),
            None => Part::Uniform(self.heights.contains(&y).then_some(BlockId::AIR)),
        }
    }
}

/// The edit that writes `quarters`, with x running fastest, to the stack at `position`.
pub(super) fn edit(position: IVec2, quarters: &[Quarter; 4]) -> Result<Edit, Error> {
    let heights = || quarters.iter().map(|quarter| &quarter.heights);
    let floor = heights().map(|heights| heights.start).min().unwrap_or(0);
    let ceiling = heights().map(|heights| heights.end).max().unwrap_or(0);
    let (mut edit, mut cells) = (Edit::default(), Vec::new());
    for y in floor >> 1..(ceiling + 1) >> 1 {
        let corner = IVec3::new(position.x, y, position.y) * 32;
        let parts: [Part; 8] = std::array::from_fn(|n| quarters[n % 4].part(2 * y + n as i32 / 4));
        let all = |block| parts.iter().all(|&part| matches!(part, Part::Uniform(b) if b == block));
        edit.extend(match parts[0] {
            Part::Uniform(block) if all(block) => {
                block.map(|block| Edit::fill(corner, corner + 31, block))
            }
            _ => Some(Edit::paste(corner, patch(parts, &mut cells)?)),
        });
    }
    Ok(edit)
}

fn patch(parts: [Part; 8], rows: &mut Vec<[u16; 16]>) -> Result<Patch, Error> {
    rows.resize(32 * 32 * 2, [0; 16]);
    let mut palette = Vec::new();
    let mut entry = |block| {
        let known = palette.iter().position(|&known| known == block);
        let index = known.unwrap_or(palette.len());
        palette.extend(known.is_none().then_some(block));
        index as u16
    };
    for (n, part) in parts.into_iter().enumerate() {
        // Where the section's row number `row` goes.
        let place =
            |row: usize| (n / 4 * 16 + row / 16) * 64 + (n / 2 % 2 * 16 + row % 16) * 2 + n % 2;
        match part {
            Part::Uniform(block) => {
                let index = entry(block);
                (0..256).for_each(|row| rows[place(row)] = [index; 16]);
            }
            Part::Mixed(blocks, indices) => {
                let table = Vec::from_iter(blocks.iter().map(|&block| entry(Some(block))));
                for (row, from) in indices.as_chunks::<16>().0.iter().enumerate() {
                    let to = &mut rows[place(row)];
                    // Most rows are of one block.
                    if from.iter().fold(0, |unlike, index| unlike | index ^ from[0]) == 0 {
                        *to = [table[usize::from(from[0])]; 16];
                    } else {
                        to.iter_mut().zip(from).for_each(|(to, &i)| *to = table[usize::from(i)]);
                    }
                }
            }
        }
    }
    Patch::from_indices(UVec3::splat(32), &palette, rows.as_flattened())
}
