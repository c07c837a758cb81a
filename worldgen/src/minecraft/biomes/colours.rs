//! The colours that a biome gives to grass, leaves and water, from the words of its name.

use std::sync::LazyLock;

use crate::minecraft::looks::Tinted;

/// What a grey texture is multiplied by, in the order of [`Tinted`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::minecraft) struct Tints(pub [[u8; 3]; 3]);

/// Words, and the temperature and the rainfall in percent of a biome that has one. The first row counts.
const CLIMATES: [(&str, u32, u32); 11] = [
    ("frozen snowy ice icy jagged slopes tundra glacier arctic", 0, 50),
    ("desert savanna badlands mesa dunes wasteland nether crimson warped soul basalt", 100, 0),
    ("jungle rainforest tropical tropics mushroom", 95, 90),
    ("swamp marsh bog wetland bayou", 80, 90),
    ("taiga boreal coniferous grove", 25, 80),
    ("windswept mountain mountains highland highlands shore", 20, 30),
    ("birch", 60, 60),
    ("forest woods woodland", 70, 80),
    ("meadow", 50, 80),
    ("ocean river lush end void", 50, 50),
    ("peaks", 100, 30),
];
const PLAINS: (u32, u32) = (80, 40);

/// Where it is cold, hot and dry, and hot and wet.
const GRASS: [u32; 3] = [0x80b48c, 0xbeb656, 0x64bc44];
const LEAVES: [u32; 3] = [0x60a06c, 0xaca42c, 0x44b01c];
const WATER: u32 = 0x4078e0;

/// Words of the biomes whose climate does not explain a colour. The first row counts.
const SPECIAL: [(&str, Tinted, u32); 16] = [
    ("mangrove", Tinted::Leaves, 0x88b028),
    ("mangrove", Tinted::Water, 0x407878),
    ("swamp marsh bog bayou", Tinted::Grass, 0x708040),
    ("swamp marsh bog bayou", Tinted::Leaves, 0x687838),
    ("swamp marsh bog bayou", Tinted::Water, 0x607870),
    ("badlands mesa", Tinted::Grass, 0xa08850),
    ("badlands mesa", Tinted::Leaves, 0x988048),
    ("dark_forest", Tinted::Grass, 0x588838),
    ("cherry", Tinted::Grass, 0xb0d860),
    ("cherry", Tinted::Leaves, 0xa8d058),
    ("pale", Tinted::Grass, 0x789070),
    ("pale", Tinted::Water, 0x7088a0),
    ("warm", Tinted::Water, 0x40b8f0),
    ("lukewarm cherry", Tinted::Water, 0x4098e8),
    ("cold", Tinted::Water, 0x4060d8),
    ("frozen", Tinted::Water, 0x4050c8),
];

/// For each id until 1.17, from 0, a name with the right words. The rare variant of a biome is 128 later.
const NUMBERED: &str = "
    ocean plains desert mountains forest taiga swamp river nether end
    frozen_ocean frozen_river snowy snowy mushroom mushroom beach desert forest taiga
    mountains jungle jungle jungle ocean shore snowy birch birch dark_forest
    snowy snowy taiga taiga mountains savanna savanna badlands badlands badlands
    end end end end warm_ocean lukewarm_ocean cold_ocean warm_ocean lukewarm_ocean cold_ocean
    frozen_ocean";

fn rgb(colour: u32) -> [u8; 3] {
    let [_, rgb @ ..] = colour.to_be_bytes();
    rgb
}

impl Tints {
    pub fn named(name: &str) -> Self {
        let path = name.rsplit(':').next().unwrap_or(name);
        let has = |words: &str| {
            let is_whole = |(at, word): (usize, &str)| {
                let edges =
                    [path[..at].chars().next_back(), path[at + word.len()..].chars().next()];
                edges.into_iter().flatten().all(|edge| !edge.is_ascii_alphabetic())
            };
            words.split(' ').any(|word| path.match_indices(word).any(is_whole))
        };
        let climate = CLIMATES.iter().find(|row| has(row.0));
        let (heat, rain) = climate.map_or(PLAINS, |row| (row.1, row.2));
        let shares = [(100 - heat) * 100, heat * (100 - rain), heat * rain];
        let mixed = |corners: [u32; 3]| {
            let part = |n: usize, channel: usize| u32::from(rgb(corners[n])[channel]) * shares[n];
            [0, 1, 2].map(|channel| ((0..3).map(|n| part(n, channel)).sum::<u32>() / 10_000) as u8)
        };
        let mut tints = Self([mixed(GRASS), mixed(LEAVES), rgb(WATER)]);
        for &(_, tinted, colour) in SPECIAL.iter().rev().filter(|row| has(row.0)) {
            tints.0[tinted as usize] = rgb(colour);
        }
        tints.rounded()
    }

    pub fn numbered(id: u32) -> Self {
        static ALL: LazyLock<Vec<Tints>> =
            LazyLock::new(|| NUMBERED.split_whitespace().map(Tints::named).collect());
        let like = match id {
            128..=167 => id - 128,
            // Bamboo jungles, the Nether's later biomes, and lush caves.
            168 | 169 => 21,
            170..=173 => 8,
            175 => 0,
            _ => id,
        };
        *ALL.get(like as usize).unwrap_or(&ALL[1])
    }

    /// Those of plains, where blocks have their own colours.
    pub fn usual() -> Self {
        Self::numbered(1)
    }

    /// To multiples of 8, so that the border of two biomes makes only a few more.
    pub fn rounded(self) -> Self {
        Self(self.0.map(|tint| tint.map(|channel| channel.saturating_add(4) & !7)))
    }
}
