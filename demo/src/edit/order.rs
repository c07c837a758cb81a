//! One edit, as it is typed.

use std::str::FromStr;

use anyhow::{Result, anyhow};
use farvox::{BlockId, Blocks, Edit, Probe};

use crate::cli::{Position, number};

const FORMS: [&str; 3] = ["set X,Y,Z BLOCK", "fill X,Y,Z X,Y,Z BLOCK", "sphere X,Y,Z RADIUS BLOCK"];

enum Shape {
    Set(Position),
    Fill(Position, Position),
    Sphere(Position, f64),
}

pub struct Order {
    shape: Shape,
    block: String,
}

impl FromStr for Order {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        // A position may have spaces around its commas.
        let text = Vec::from_iter(text.split(',').map(str::trim)).join(",");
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
    pub fn to_edit(&self, blocks: &Blocks, probe: &mut Probe) -> Result<Edit> {
        let block = find(blocks, &self.block)?;
        Ok(match self.shape {
            Shape::Set(position) => Edit::set(position.block(probe)?, block),
            Shape::Fill(from, to) => Edit::fill(from.block(probe)?, to.block(probe)?, block),
            Shape::Sphere(centre, radius) => Edit::sphere(centre.block(probe)?, radius, block),
        })
    }
}

fn find(blocks: &Blocks, name: &str) -> Result<BlockId> {
    blocks.find(name).ok_or_else(|| {
        let spelt = name.to_lowercase();
        let distance = |other: &&str| {
            let bare = other.rsplit(':').next().unwrap_or(other);
            [other, bare].map(|other| strsim::damerau_levenshtein(&spelt, other)).into_iter().min()
        };
        let nearest = blocks.iter().map(|(_, block)| block.name()).min_by_key(distance);
        anyhow!(
            "unknown block {name:?}; the nearest is `{}`, and `farvox query names` lists them",
            nearest.unwrap_or_default()
        )
    })
}
