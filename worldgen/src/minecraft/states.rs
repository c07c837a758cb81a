//! A block's state as the game writes it: in an entry of a palette, or as text.

use farvox::{Block, BlockId, Error, Turn};

use super::{
    column::{Entry, Origin, block_name},
    flaw::Flaw,
    looks,
    nbt::Value,
    numeric,
    table::{self, Table},
};

const MOST_PROPERTIES: usize = 32;

/// A name with its namespace, and properties that a table of blocks will take.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct State {
    name: String,
    /// In the order of their keys.
    properties: Vec<(String, String)>,
}

impl State {
    /// `name` has its namespace.
    pub fn named(name: impl Into<String>) -> Self {
        Self { name: name.into(), properties: Vec::new() }
    }

    /// Reads `name` or `name[key=value,...]`.
    pub fn parse(text: &[u8]) -> Result<Self, Flaw> {
        const BAD_LIST: Flaw = Flaw::Malformed("a block's state is not NAME[key=value,...]");
        let (name, list) = match split_once(text, b'[') {
            Some((name, rest)) => (name, rest.strip_suffix(b"]").ok_or(BAD_LIST)?),
            None => (text, &[][..]),
        };
        let mut state = Self::named(block_name(name)?);
        for pair in list.split(|&byte| byte == b',').filter(|it| !it.trim_ascii().is_empty()) {
            let (key, value) = split_once(pair, b'=').ok_or(BAD_LIST)?;
            state.set_checked(key.trim_ascii(), value.trim_ascii())?;
        }
        Ok(state)
    }

    /// Reads an entry of a palette: `{Name, Properties}`, `{id, properties}`, a text, or one of those
    /// wrapped in a compound under the empty name.
    pub fn read(entry: Value) -> Result<Self, Flaw> {
        if entry.is_string() {
            return Self::parse(entry.string()?);
        }
        let (mut old, mut new, mut own) = (None, None, Self::named(""));
        entry.fields(|field, value| match field {
            b"Name" => value.string().map(|name| old = Some(name)),
            b"id" if value.is_string() => {
                Self::parse(value.string()?).map(|state| new = Some(state))
            }
            b"" => Self::read(value).map(|state| new = Some(state)),
            b"Properties" | b"properties" if value.is_compound() => value.fields(|key, value| {
                if value.is_string() {
                    own.set_checked(key, value.string()?)
                } else {
                    own.set_checked(key, value.int()?.to_string().as_bytes())
                }
            }),
            _ => value.skip(),
        })?;
        let state = old.map(Self::parse).transpose()?.or(new);
        let mut state = state.ok_or(Flaw::Malformed("an entry of a palette has no name"))?;
        for (key, value) in own.properties {
            state.set_checked(key.as_bytes(), value.as_bytes())?;
        }
        Ok(state)
    }

    /// The state of an entry of a chunk's palette. That of a numeric id lacks its joins.
    pub fn of(entry: &Entry) -> Result<Self, Flaw> {
        match entry.origin {
            Origin::Stored(mut raw) => Self::read(raw.value()),
            Origin::Numeric(code) => {
                let mut state = Self::named(&*entry.name);
                numeric::properties(&entry.name, code).iter().for_each(|(k, v)| state.set(k, v));
                Ok(state)
            }
        }
    }

    fn set_checked(&mut self, key: &[u8], value: &[u8]) -> Result<(), Flaw> {
        let fits = |byte: &u8| byte.is_ascii_graphic() && !b"[],=".contains(byte);
        if ![key, value].iter().all(|it| (1..=255).contains(&it.len()) && it.iter().all(fits)) {
            return Err(Flaw::Malformed(
                "a property's key or value is not 1 to 255 printable ASCII characters without [],=",
            ));
        }
        self.set(&String::from_utf8_lossy(key), &String::from_utf8_lossy(value));
        if self.properties.len() > MOST_PROPERTIES {
            return Err(Flaw::Malformed("a block has more than 32 properties"));
        }
        Ok(())
    }

    pub fn set(&mut self, key: &str, value: &str) {
        match self.properties.binary_search_by(|(other, _)| other.as_str().cmp(key)) {
            Ok(index) => self.properties[index].1 = value.into(),
            Err(index) => self.properties.insert(index, (key.into(), value.into())),
        }
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    /// Whether it is any kind of air.
    pub fn is_air(&self) -> bool {
        looks::is_air(&self.name)
    }

    /// The name and the properties, with no look.
    fn key(&self) -> Block {
        let properties = self.properties.iter();
        properties.fold(Block::new(&self.name, [0; 3]), |it, (k, v)| it.with_property(k, v))
    }

    /// Its id in `table`, which is an `Editor` or a `Blocks` and gets it if it lacks it. Unless it
    /// `keeps_states`, only the name counts.
    pub fn add_to(&self, table: &mut impl Table, keeps_states: bool) -> Result<BlockId, Error> {
        match keeps_states {
            _ if self.is_air() => Ok(BlockId::AIR),
            true => table::add_state(table, &self.key()),
            false => table::add_name(table, &self.name),
        }
    }

    /// As [`add_to`](Self::add_to), and adds what each turn and mirror makes of the state too.
    pub fn add_with_turns_to(
        &self,
        table: &mut impl Table,
        keeps_states: bool,
    ) -> Result<BlockId, Error> {
        let id = self.add_to(table, keeps_states)?;
        if let Some(block) = table.blocks().get(id).filter(|_| keeps_states).cloned() {
            for turn in Turn::all().filter(|_| block.properties().len() > 0) {
                table::add_state(table, &block.clone().turned(turn))?;
            }
        }
        Ok(id)
    }
}

fn split_once(text: &[u8], divider: u8) -> Option<(&[u8], &[u8])> {
    text.iter().position(|&byte| byte == divider).map(|at| (&text[..at], &text[at + 1..]))
}
