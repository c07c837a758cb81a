//! The names of a world's dimensions.

use std::fmt;

/// In the order in which they are taken when none is asked for.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Dimension {
    Overworld,
    Nether,
    End,
    /// A data pack's `namespace:name`, or an old mod's `dim7`.
    Other(String),
}

impl Dimension {
    /// From a user's word, the game's id or number, or the name of a folder such as `DIM-1`.
    pub fn named(name: &str) -> Self {
        let name = name.to_ascii_lowercase();
        match name.strip_prefix("minecraft:").unwrap_or(&name) {
            "overworld" | "0" => Self::Overworld,
            "nether" | "the_nether" | "dim-1" => Self::Nether,
            "end" | "the_end" | "dim1" => Self::End,
            number if number.parse::<i32>().is_ok() => Self::named(&format!("dim{number}")),
            other => Self::Other(other.into()),
        }
    }

    /// The dimension that a folder holds, if its name is `DIM` and a number.
    pub fn numbered(folder: &str) -> Option<Self> {
        let number = folder.strip_prefix("dim")?.parse::<i32>();
        number.is_ok().then(|| Self::named(folder))
    }
}

impl fmt::Display for Dimension {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Overworld => "overworld",
            Self::Nether => "nether",
            Self::End => "end",
            Self::Other(name) => name,
        })
    }
}
