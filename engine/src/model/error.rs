//! What can go wrong.

/// An error of the engine.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A setting is outside its limits.
    #[error("{setting} is {}; choose a value from {min} to {max}", clamped(*value))]
    #[non_exhaustive]
    OutOfRange {
        /// The setting's name.
        setting: &'static str,
        /// What it was set to.
        value: u64,
        /// Its lowest value.
        min: u64,
        /// Its highest value.
        max: u64,
    },
    /// A block's name could not stand as one word in a line of text.
    #[error(
        "{name:?} cannot name a block; use 1 to 255 bytes, with no spaces or control characters"
    )]
    #[non_exhaustive]
    BadBlockName {
        /// The name, cut short if it is long.
        name: String,
    },
    /// A saved world could not be opened, read or written.
    #[error(transparent)]
    Save(#[from] crate::model::SaveError),
    /// Two blocks have the same name.
    #[error("there is already a block named {name:?}; give this one another name")]
    #[non_exhaustive]
    DuplicateBlock {
        /// The name.
        name: String,
    },
    /// A property's key or value could not be told from the rest of a state's text.
    #[error(
        "{word:?} cannot be a key or a value of {block}; use 1 to 255 bytes, with no spaces, \
         control characters or any of [],="
    )]
    #[non_exhaustive]
    BadProperty {
        /// The block's name.
        block: String,
        /// The key or the value, cut short if it is long.
        word: String,
    },
    /// A box of a shape is outside its limits.
    #[error(
        "a box cannot reach from {min:?} to {max:?}; on each axis it goes up, from 0 to at most 16, \
         and only for collision to a height of 24"
    )]
    #[non_exhaustive]
    BadBox {
        /// Its lowest corner.
        min: [u8; 3],
        /// Its highest corner.
        max: [u8; 3],
    },
    /// A block stands in something that is not a liquid of the table.
    #[error("{block} is waterlogged, and the table of blocks has no such liquid; add that first")]
    #[non_exhaustive]
    UnknownLiquid {
        /// The block's state.
        block: String,
    },
    /// No block has this name.
    #[error("there is no block named {name:?}")]
    #[non_exhaustive]
    UnknownName {
        /// The name, cut short if it is long.
        name: String,
    },
    /// No state of a block has this property.
    #[error("{block} has no property {property:?}; it has {valid}")]
    #[non_exhaustive]
    UnknownProperty {
        /// The block's name.
        block: String,
        /// The key that was asked for.
        property: String,
        /// The keys that it has, as a list in words.
        valid: String,
    },
    /// No state of a block has this value.
    #[error("{property} of {block} cannot be {value:?}; choose one of {valid}")]
    #[non_exhaustive]
    UnknownValue {
        /// The block's name.
        block: String,
        /// The property's key.
        property: String,
        /// The value that was asked for.
        value: String,
        /// The values that it has, as a list in words.
        valid: String,
    },
    /// The table has other states of a block, but not this one.
    #[error("the table of blocks lacks the state {state}; add it first")]
    #[non_exhaustive]
    UnknownState {
        /// The state.
        state: String,
    },
    /// The table of blocks is full.
    #[error("a world holds at most 65,535 kinds of block besides air")]
    TooManyBlocks,
    /// An edit has a block that is not in the table.
    #[error("block {} is not in this world's table of blocks; add it first", block.index())]
    #[non_exhaustive]
    UnknownBlock {
        /// Its id.
        block: crate::model::BlockId,
    },
    /// An edit reaches past the [`WORLD_LIMIT`](crate::WORLD_LIMIT).
    #[error(
        "the edit reaches {},{},{} or beyond, outside the world; keep within {} of 0 on each axis",
        position.x, position.y, position.z, crate::model::WORLD_LIMIT
    )]
    #[non_exhaustive]
    OutsideWorld {
        /// A corner of the edit, clamped to the range of `i32`.
        position: glam::IVec3,
    },
    /// An edit reaches too many chunks.
    #[error("the edit reaches {} chunks, and the limit is {limit}; split it", clamped(*chunks))]
    #[non_exhaustive]
    EditTooLarge {
        /// How many it reaches, clamped to the range of `u64`.
        chunks: u64,
        /// How many it may.
        limit: u64,
    },
    /// A sphere's radius is negative or not a number.
    #[error("a sphere cannot have a radius of {radius}; choose 0 or more")]
    #[non_exhaustive]
    BadRadius {
        /// The radius.
        radius: f64,
    },
    /// A position is not a number.
    #[error("a position is NaN; give a number for each coordinate")]
    PositionIsNan,
    /// An undo was given to another world or editor than the one that made its edit.
    #[error("the undo is for an edit of another world, or of an earlier opening of this one")]
    ForeignUndo,
    /// The function of an edit, or the generator, panicked.
    #[error("the generator or an edit's function panicked: {message}")]
    #[non_exhaustive]
    Panicked {
        /// What it said.
        message: String,
    },
    /// A node above level 0 is not what the level below makes it.
    #[error("{node} does not agree with the level below; repair the world")]
    #[non_exhaustive]
    StaleLod {
        /// The node.
        node: crate::model::NodePos,
    },
    /// A migration is to keep boxes, and has no generator for the old land in them.
    #[error("keeping a box needs the world's old generator, {identity}, this one time")]
    #[non_exhaustive]
    OldGeneratorNeeded {
        /// That generator.
        identity: crate::model::Identity,
    },
    /// The caller has stopped the work.
    #[error("it was cancelled, and has changed nothing")]
    Cancelled,
    /// The server of a shared world does not take an edit. It has been rolled back.
    #[error("the server refuses the edit: {reason}")]
    #[non_exhaustive]
    Refused {
        /// In the server's words.
        reason: String,
    },
    /// The operating system refused a thread.
    #[error("a thread could not be started: {cause}")]
    #[non_exhaustive]
    Thread {
        /// What it said.
        cause: String,
    },
}

/// A count that stops at the largest `u64`.
fn clamped(count: u64) -> String {
    if count == u64::MAX { "over 10^19".into() } else { count.to_string() }
}

pub(crate) fn within(setting: &'static str, value: u64, min: u64, max: u64) -> Result<u64, Error> {
    if (min..=max).contains(&value) {
        Ok(value)
    } else {
        Err(Error::OutOfRange { setting, value, min, max })
    }
}

/// What a panic said.
#[doc(hidden)]
pub fn panic_message(panic: &(dyn std::any::Any + Send)) -> String {
    let text = panic.downcast_ref::<String>().map(String::as_str);
    text.or(panic.downcast_ref::<&str>().copied()).unwrap_or("no message").into()
}

impl Error {
    /// [`OutOfRange`](Self::OutOfRange), for Farvox's other crates.
    #[doc(hidden)]
    pub fn unless_within(
        setting: &'static str,
        value: u32,
        min: u32,
        max: u32,
    ) -> Result<(), Self> {
        within(setting, value.into(), min.into(), max.into()).map(drop)
    }
}
