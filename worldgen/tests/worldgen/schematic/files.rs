//! Writes schematics, as the formats' descriptions have them.

use std::{collections::HashMap, io::Write};

use farvox::glam::{IVec3, ivec3};
use fastnbt::{ByteArray, LongArray, Value, nbt};

/// A box of states, as text.
#[derive(Clone)]
pub struct Build {
    pub size: IVec3,
    pub palette: Vec<String>,
    /// X runs fastest, then z, then y.
    pub numbers: Vec<usize>,
}

impl Build {
    pub fn random(size: IVec3, kinds: usize, rng: &mut fastrand::Rng) -> Self {
        let state = |n| match n {
            0 => "minecraft:air".into(),
            _ => format!("mod:b{}[n={},up=true]", n / 3, n % 3),
        };
        let numbers = (0..size.element_product()).map(|_| rng.usize(..kinds)).collect();
        Self { size, palette: (0..kinds).map(state).collect(), numbers }
    }

    /// A row along x.
    pub fn row(states: &[&str]) -> Self {
        let palette = states.iter().map(|&state| state.into()).collect();
        Self {
            size: ivec3(states.len() as i32, 1, 1),
            palette,
            numbers: (0..states.len()).collect(),
        }
    }

    pub fn positions(&self) -> impl Iterator<Item = IVec3> + use<> {
        let IVec3 { x, y, z } = self.size;
        (0..x * y * z).map(move |n| ivec3(n % x, n / x / z, n / x % z))
    }

    /// What a world should have at each of the positions.
    pub fn states(&self) -> Vec<String> {
        self.numbers.iter().map(|&n| self.palette[n].replace("minecraft:air", "air")).collect()
    }

    pub fn entries(&self) -> Vec<Value> {
        let entry = |state: &String| match state.trim_end_matches(']').split_once('[') {
            Some((name, list)) => {
                let pairs = list.split(',').map(|pair| pair.split_once('=').unwrap());
                nbt!({"Name": name, "Properties": HashMap::<_, _>::from_iter(pairs)})
            }
            None => nbt!({"Name": state}),
        };
        self.palette.iter().map(entry).collect()
    }

    pub fn sponge(&self, version: i32) -> Value {
        let palette = HashMap::<_, i32>::from_iter(self.palette.iter().zip(0..));
        let varint = |&n: &usize| match n {
            ..128 => vec![n as u8],
            _ => vec![(n % 128 + 128) as u8, (n / 128) as u8],
        };
        let data = bytes(self.numbers.iter().flat_map(varint));
        let [x, y, z] = self.size.to_array().map(|side| side as i16);
        let head = nbt!({"Version": version, "Width": x, "Height": y, "Length": z});
        if version < 3 {
            return with(with(head, "Palette", nbt!(palette)), "BlockData", data);
        }
        let biomes = nbt!({"Palette": {"minecraft:plains": 0}, "Data": bytes([0])});
        let head =
            with(with(head, "Blocks", nbt!({"Palette": palette, "Data": data})), "Biomes", biomes);
        nbt!({"Schematic": head})
    }

    /// A region of a `.litematic` whose lowest corner is `min`. Its size is negative where `signs` is.
    pub fn region(&self, min: IVec3, signs: IVec3) -> Value {
        let bits = (2..).find(|bits| self.palette.len() <= 1 << bits).unwrap();
        let mut longs = vec![0_i64; (self.numbers.len() * bits).div_ceil(64)];
        for bit in 0..self.numbers.len() * bits {
            longs[bit / 64] |= (self.numbers[bit / bits] as i64 >> (bit % bits) & 1) << (bit % 64);
        }
        let first = IVec3::select(signs.cmplt(IVec3::ZERO), min + self.size - 1, min);
        nbt!({
            "Position": xyz(first),
            "Size": xyz(self.size * signs),
            "BlockStatePalette": self.entries(),
            "BlockStates": LongArray::new(longs),
        })
    }

    pub fn litematic(&self) -> Value {
        nbt!({"Version": 6, "Regions": {"only": self.region(ivec3(5, -7, 0), ivec3(-1, 1, -1))}})
    }

    pub fn structure(&self) -> Value {
        let block = |(at, &n): (IVec3, _)| nbt!({"pos": list(at), "state": (n as i32)});
        let mut blocks = Vec::from_iter(self.positions().zip(&self.numbers).map(block));
        blocks.reverse();
        nbt!({"size": list(self.size), "palette": self.entries(), "blocks": blocks})
    }

    pub fn in_every_format(&self) -> [Value; 5] {
        [self.sponge(1), self.sponge(2), self.sponge(3), self.litematic(), self.structure()]
    }
}

pub fn mcedit(size: [i16; 3], ids: &[u8], data: &[u8]) -> Value {
    let ([x, y, z], ids, data) = (size, bytes(ids.to_vec()), bytes(data.to_vec()));
    nbt!({"Width": x, "Height": y, "Length": z, "Materials": "Alpha", "Blocks": ids, "Data": data})
}

pub fn xyz(IVec3 { x, y, z }: IVec3) -> Value {
    nbt!({"x": x, "y": y, "z": z})
}

pub fn list(vector: IVec3) -> Value {
    Value::List(vector.to_array().map(Value::Int).into())
}

pub fn bytes(bytes: impl IntoIterator<Item = u8>) -> Value {
    Value::ByteArray(ByteArray::new(bytes.into_iter().map(|byte| byte as i8).collect()))
}

pub fn with(compound: Value, name: &str, value: Value) -> Value {
    let Value::Compound(mut fields) = compound else { panic!("not a compound") };
    fields.insert(name.into(), value);
    Value::Compound(fields)
}

pub fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}
