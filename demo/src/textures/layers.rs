//! A face's texture, as parts of a pack's textures laid over each other.
//!
//! Places on a face and in a texture are in sixteenths, from the top left.

use farvox::{Block, Face};
use glam::{Affine2, Vec2};

use super::{
    pack::Pack,
    picture::{Picture, Pixel},
};

/// Numbers are kept as whole multiples of one over this, so that equal layers are found and shared.
const PRECISION: f32 = 256.0;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Layer {
    pub texture: String,
    /// Whether the block's [`Dye`] colours it.
    pub is_dyed: bool,
    /// From a place on the face to one in the texture.
    map: [i32; 6],
    /// The lowest and the highest corner of the part of the texture that is shown.
    part: [i32; 4],
    /// Whether that part repeats over the face. If not, the rest of the face is left as it is.
    repeats: bool,
}

fn fixed<const N: usize>(numbers: [f32; N]) -> [i32; N] {
    numbers.map(|number| (number * PRECISION).round() as i32)
}

impl Layer {
    pub fn new(texture: &str, is_dyed: bool, map: Affine2, [a, b]: [Vec2; 2]) -> Self {
        let (min, max) = (a.min(b), a.max(b));
        let (map, part) = (fixed(map.to_cols_array()), fixed([min.x, min.y, max.x, max.y]));
        Self { texture: texture.into(), is_dyed, map, part, repeats: false }
    }

    /// The whole texture, upright.
    pub fn whole(texture: &str, is_dyed: bool) -> Self {
        Self::new(texture, is_dyed, Affine2::IDENTITY, [Vec2::ZERO; 2]).extended()
    }

    /// With the rest of its texture around the part, over the whole face.
    pub fn extended(self) -> Self {
        Self { part: fixed([0.0, 0.0, 16.0, 16.0]), ..self }.repeated()
    }

    pub fn repeated(self) -> Self {
        Self { repeats: true, ..self }
    }
}

/// What gives a grey texture its colour.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Dye {
    /// The texture is multiplied by this.
    Tint([u8; 3]),
    /// It is multiplied by what makes this its colour from afar.
    Mean([u8; 3]),
}

impl Dye {
    pub fn of(block: &Block) -> Self {
        block.tint().map_or(Self::Mean(block.colour(Face::PosY)), Self::Tint)
    }

    fn factors(self, picture: &Picture) -> [f32; 3] {
        match self {
            Self::Tint(tint) => tint.map(|value| f32::from(value) / 255.0),
            Self::Mean(mean) => mean.map(|value| f32::from(value) / picture.brightness()),
        }
    }
}

/// Lays `layers` over each other, the first at the back.
pub fn paint(layers: &[Layer], dye: Option<Dye>, pack: &mut Pack) -> Picture {
    let found = layers.iter().filter_map(|layer| Some((layer, pack.picture(&layer.texture)?)));
    let found = Vec::from_iter(found);
    let side = found.iter().map(|(_, picture)| picture.side()).fold(16, usize::max);
    let mut pixels = vec![[0; 4]; side * side];
    for (layer, picture) in found {
        let map = Affine2::from_cols_array(&layer.map.map(|number| number as f32 / PRECISION));
        let [u0, v0, u1, v1] = layer.part.map(|number| number as f32 / PRECISION);
        let (min, max) = (Vec2::new(u0, v0), Vec2::new(u1, v1));
        let factors = dye.filter(|_| layer.is_dyed).map(|dye| dye.factors(&picture));
        for (index, below) in pixels.iter_mut().enumerate() {
            let middle = Vec2::new((index % side) as f32, (index / side) as f32) + 0.5;
            let mut at = map.transform_point2(middle * 16.0 / side as f32);
            if !(at.cmpge(min).all() && at.cmplt(max).all()) {
                if !layer.repeats {
                    continue;
                }
                at = min + (at - min).rem_euclid(max - min);
            }
            let mut pixel = picture.at(at.x, at.y);
            for (value, factor) in pixel.iter_mut().zip(factors.iter().flatten()) {
                *value = (f32::from(*value) * factor).round() as u8;
            }
            *below = over(pixel, *below);
        }
    }
    Picture::new(side, pixels)
}

fn over(above: Pixel, below: Pixel) -> Pixel {
    if above[3] == 255 || below[3] == 0 {
        return above;
    }
    let own = u32::from(above[3]);
    let rest = u32::from(below[3]) * (255 - own) / 255;
    let mix = |n: usize| (u32::from(above[n]) * own + u32::from(below[n]) * rest) / (own + rest);
    [mix(0), mix(1), mix(2), own + rest].map(|value| value as u8)
}
