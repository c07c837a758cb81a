//! What a world's `level.dat` says: its version, its spawn, and the names of mods' numeric ids.

use std::path::Path;

use farvox::glam::IVec3;

use super::{
    compression::{Inflater, LARGEST},
    dimension::Dimension,
    flaw::Flaw,
    nbt::{self, Value},
    numeric::ModNames,
    tree::Tree,
};

/// The game falls back on the second, which is the save before the last.
pub(super) const FILES: [&str; 2] = ["level.dat", "level.dat_old"];

#[derive(Clone, Debug, Default)]
pub(super) struct Level {
    /// The game's `DataVersion`, which it has written since 1.9.
    pub version: Option<i32>,
    spawn: [Option<i32>; 3],
    spawn_dimension: Option<Dimension>,
    /// In degrees: 0 faces +Z, and 90 faces −X.
    pub spawn_yaw: f32,
    pub mod_names: ModNames,
}

impl Level {
    /// A file that is there and cannot be read adds to `notes`.
    pub fn read(tree: &Tree, world: &Path, notes: &mut Vec<String>) -> Option<Self> {
        let paths = FILES.map(|name| world.join(name));
        paths.iter().filter(|path| tree.is_file(path)).find_map(|path| {
            let level = tree.read(path, LARGEST + 1).and_then(|bytes| Self::parse(&bytes));
            let note = |flaw| {
                let what = "which has the spawn and the names of mods' blocks";
                notes.push(format!("cannot read {}, {what}: {flaw}", path.display()));
            };
            level.map_err(note).ok()
        })
    }

    fn parse(packed: &[u8]) -> Result<Self, Flaw> {
        // The game writes gzip; some editors write zlib, or nothing.
        let scheme = match packed.first() {
            _ if packed.len() > LARGEST => return Err(Flaw::TooLarge),
            Some(0x1f) => 1,
            Some(0x78) => 2,
            _ => 3,
        };
        let (mut level, mut inflater) = (Self::default(), Inflater::default());
        let mut bytes = inflater.inflate(scheme, packed)?;
        nbt::root(&mut bytes)?.fields(|name, value| match name {
            b"Data" => value.fields(|name, value| level.data_field(name, value)),
            b"FML" => value.fields(|name, value| level.forge_field(name, value)),
            _ => value.skip(),
        })?;
        Ok(level)
    }

    /// The spawn, if it lies in `dimension`.
    pub fn spawn_in(&self, dimension: &Dimension) -> Option<IVec3> {
        let [x, y, z] = self.spawn;
        let lies_in = self.spawn_dimension.as_ref().unwrap_or(&Dimension::Overworld);
        (lies_in == dimension).then_some(IVec3::new(x?, y?, z?))
    }

    fn data_field(&mut self, name: &[u8], value: Value) -> Result<(), Flaw> {
        match name {
            b"DataVersion" => self.version = Some(value.int()?),
            b"SpawnX" => self.spawn[0] = Some(value.int()?),
            b"SpawnY" => self.spawn[1] = Some(value.int()?),
            b"SpawnZ" => self.spawn[2] = Some(value.int()?),
            b"SpawnAngle" => self.spawn_yaw = value.float()?,
            b"spawn" if value.is_compound() => {
                value.fields(|n, value| self.spawn_field(n, value))?
            }
            _ => value.skip()?,
        }
        Ok(())
    }

    /// Since 1.21.9.
    fn spawn_field(&mut self, name: &[u8], value: Value) -> Result<(), Flaw> {
        match name {
            b"pos" if value.is_list() => {
                let mut axes = self.spawn.iter_mut();
                value
                    .items(|item| item.int().map(|n| axes.next().map_or((), |to| *to = Some(n))))?;
            }
            b"pos" => {
                let ints = value.ints()?;
                self.spawn = std::array::from_fn(|n| ints.get(n).copied().map(i32::from_be_bytes));
            }
            b"yaw" => self.spawn_yaw = value.float()?,
            b"dimension" => {
                let name = String::from_utf8_lossy(value.string()?);
                self.spawn_dimension = Some(Dimension::named(&name));
            }
            _ => value.skip()?,
        }
        Ok(())
    }

    fn forge_field(&mut self, name: &[u8], value: Value) -> Result<(), Flaw> {
        match name {
            // Forge for 1.7 has one list, in which a first byte tells blocks from items.
            b"ItemData" => self.ids(value, b"\x01"),
            b"Registries" => value.fields(|name, registry| match name {
                b"minecraft:blocks" | b"fml:blocks" => registry.fields(|name, value| match name {
                    b"ids" => self.ids(value, b""),
                    _ => value.skip(),
                }),
                _ => registry.skip(),
            }),
            _ => value.skip(),
        }
    }

    /// Takes the pairs of a name and an id whose names begin with `mark`.
    fn ids(&mut self, list: Value, mark: &[u8]) -> Result<(), Flaw> {
        list.items(|pair| {
            let (mut name, mut id) = (None, None);
            pair.fields(|field, value| match field {
                b"K" => value.string().map(|key| name = key.strip_prefix(mark)),
                b"V" => value.int().map(|value| id = u32::try_from(value).ok()),
                _ => value.skip(),
            })?;
            if let Some((name, id)) = name.zip(id) {
                self.mod_names.insert(id, &String::from_utf8_lossy(name));
            }
            Ok(())
        })
    }
}
