//! One edit, as it is typed.

use std::{borrow::Cow, str::FromStr};

use anyhow::Result;
use farvox::{BlockId, Edit, Editor, Probe};
use glam::IVec3;

use super::names::Names;
use crate::cli::{Height, Position, number};

const FORMS: [&str; 3] = ["set X,Y,Z BLOCK", "fill X,Y,Z X,Y,Z BLOCK", "sphere X,Y,Z RADIUS BLOCK"];

#[derive(Clone, Copy)]
enum Shape<P> {
    Set(P),
    Fill(P, P),
    Sphere(P, f64),
}

pub struct Order {
    shape: Shape<Position>,
    block: String,
}

/// An order whose positions and block have been looked up in a world.
#[derive(Clone, Copy)]
pub struct Placed {
    shape: Shape<IVec3>,
    block: BlockId,
}

impl FromStr for Order {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        // A position may have spaces around its commas.
        let text = if text.split(',').any(|part| part.trim().len() < part.len()) {
            Vec::from_iter(text.split(',').map(str::trim)).join(",").into()
        } else {
            Cow::Borrowed(text)
        };
        let words = Vec::from_iter(text.split_whitespace());
        let at = |word: &str| word.parse().map_err(|why| format!("bad position {word:?}: {why}"));
        let verb = words.first().copied().unwrap_or_default().to_lowercase();
        let (shape, block) = match (&*verb, &words[..]) {
            ("set", &[_, position, block]) => (Shape::Set(at(position)?), block),
            ("fill", &[_, from, to, block]) => (Shape::Fill(at(from)?, at(to)?), block),
            ("sphere", &[_, centre, radius, block]) => {
                let length = number(0.0..=farvox::WORLD_LIMIT.into())(radius)
                    .map_err(|why| format!("bad radius {radius:?}: {why}"))?;
                (Shape::Sphere(at(centre)?, length), block)
            }
            _ => {
                return Err(
                    match FORMS.iter().find(|form| form.split(' ').next() == Some(&verb)) {
                        Some(form) => format!("write `{form}`"),
                        None => {
                            let start = String::from_iter(verb.chars().take(40));
                            format!("{start:?} is not an edit; write `{}`", FORMS.join("`, `"))
                        }
                    },
                );
            }
        };
        Ok(Self { shape, block: block.into() })
    }
}

impl Order {
    /// `None` if the line is blank or a comment.
    pub fn from_line(text: &str) -> Result<Option<Self>> {
        let is_edit = text.trim_start().chars().next().is_some_and(|first| first != '#');
        is_edit.then(|| text.parse()).transpose().map_err(anyhow::Error::msg)
    }

    /// Whether its place depends on the edits before it.
    pub fn reads_the_world(&self) -> bool {
        let is_relative = |at: Position| matches!(at.y, Height::AboveGround(_));
        match self.shape {
            Shape::Set(at) | Shape::Sphere(at, _) => is_relative(at),
            Shape::Fill(from, to) => is_relative(from) || is_relative(to),
        }
    }

    pub fn place(
        &self,
        editor: &mut Editor,
        names: &mut Names,
        probe: &mut Probe,
    ) -> Result<Placed> {
        let block = names.find(editor, &self.block)?;
        let shape = match self.shape {
            Shape::Set(position) => Shape::Set(position.block(probe)?),
            Shape::Fill(from, to) => Shape::Fill(from.block(probe)?, to.block(probe)?),
            Shape::Sphere(centre, radius) => Shape::Sphere(centre.block(probe)?, radius),
        };
        Ok(Placed { shape, block })
    }
}

impl Placed {
    pub fn to_edit(self) -> Edit {
        match self.shape {
            Shape::Set(position) => Edit::set(position, self.block),
            Shape::Fill(from, to) => Edit::fill(from, to, self.block),
            Shape::Sphere(centre, radius) => Edit::sphere(centre, radius, self.block),
        }
    }

    /// The lowest and the highest corner of the box around it.
    pub fn bounds(self) -> [IVec3; 2] {
        match self.shape {
            Shape::Set(position) => [position; 2],
            Shape::Fill(from, to) => [from.min(to), from.max(to)],
            Shape::Sphere(centre, radius) => {
                let reach = IVec3::splat(radius as i32);
                [centre.saturating_sub(reach), centre.saturating_add(reach)]
            }
        }
    }
}
