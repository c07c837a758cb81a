//! How the channels of a pixel make a height.

use std::ops::RangeInclusive;

use self::ElevationEncoding as Encoding;
use super::ElevationReader;
use crate::elevation::Error;
use crate::elevation::raster::{Raster, is_void};

/// The floats that a range applies to: 0 to 1, and what resampling may overshoot them by.
const SHARES: RangeInclusive<f32> = -0.1..=1.1;

/// How a picture encodes heights, in metres.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ElevationEncoding {
    /// The grey level, or its place in the [range](ElevationReader::with_range). Of a colour, the red is used.
    Grey,
    /// Mapbox's: (65,536 × red + 256 × green + blue) ÷ 10 − 10,000.
    TerrainRgb,
    /// Mapzen's: 256 × red + green + blue ÷ 256 − 32,768.
    Terrarium,
}

/// What a file says of its pixels.
pub(super) struct Channels {
    pub is_colour: bool,
    /// The value of white, if the channels are unsigned integers.
    pub white: Option<f64>,
    pub is_float: bool,
    /// The metres of one step of a value, and those of the value 0.
    pub scale: [f64; 2],
}

impl Channels {
    /// One channel of integers.
    pub fn grey(white: Option<f64>) -> Self {
        Self { is_colour: false, white, is_float: false, scale: [1.0, 0.0] }
    }

    pub fn floats() -> Self {
        Self { is_float: true, ..Self::grey(None) }
    }
}

/// The first `weights.len()` channels, each by its weight, over a divisor, plus an offset.
pub(super) struct Formula {
    weights: Vec<f64>,
    divisor: f64,
    offset: f64,
    /// The metres of 0 and of 1, if the result is a share between them.
    shares: Option<RangeInclusive<f64>>,
}

impl Formula {
    pub fn new(reader: &ElevationReader, channels: Channels) -> Result<Self, Error> {
        let refuse = |why: &str| Err(Error::BadSetting(why.into()));
        if reader.range.as_ref().is_some_and(|range| !(range.end() - range.start()).is_finite()) {
            return refuse("the range is not made of two finite numbers");
        }
        let (weights, divisor, offset) = match (reader.encoding, &reader.range, channels.white) {
            (None, ..) if channels.is_colour => return Err(Error::Ambiguous),
            (None | Some(Encoding::Grey), None, _) => {
                (vec![channels.scale[0]], 1.0, channels.scale[1])
            }
            (None | Some(Encoding::Grey), Some(range), Some(white)) => {
                (vec![range.end() - range.start()], white, *range.start())
            }
            (None | Some(Encoding::Grey), Some(_), None) if channels.is_float => {
                (vec![1.0], 1.0, 0.0)
            }
            (_, Some(_), _) => {
                return refuse(
                    "a range applies only to grey pictures of unsigned integers or of floats from 0 to 1",
                );
            }
            (Some(encoding), None, Some(white @ (255.0 | 65_535.0))) if channels.is_colour => {
                let (divisor, offset) = match encoding {
                    Encoding::TerrainRgb => (10.0, -10_000.0),
                    _ => (256.0, -32_768.0),
                };
                (vec![65_536.0, 256.0, 1.0], divisor * white / 255.0, offset)
            }
            _ => {
                return refuse(
                    "that encoding needs a picture with 8 or 16 bits of red, green and blue",
                );
            }
        };
        Ok(Self {
            weights,
            divisor,
            offset,
            shares: reader.range.clone().filter(|_| channels.is_float),
        })
    }

    /// How many channels it reads.
    pub fn channels(&self) -> usize {
        self.weights.len()
    }

    #[inline]
    pub fn height(&self, channel: impl Fn(usize) -> f64) -> f32 {
        let sum: f64 = self.weights.iter().enumerate().map(|(n, weight)| weight * channel(n)).sum();
        (sum / self.divisor + self.offset) as f32
    }

    /// Turns shares into metres. It comes last, since a void may hide a value that is no share.
    pub fn stretch(&self, raster: &mut Raster) -> Result<(), Error> {
        let Some(metres) = &self.shares else { return Ok(()) };
        if let Some(&value) =
            raster.values.iter().find(|&&it| !is_void(it) && !SHARES.contains(&it))
        {
            let [column, row] = raster.position(value);
            return Err(Error::BadSetting(format!(
                "a range applies to floats from 0 to 1, but column {column}, row {row} is {value}; \
                 leave the range out if these are metres"
            )));
        }
        for share in raster.values.iter_mut().filter(|share| !is_void(**share)) {
            *share = (metres.start() + f64::from(*share) * (metres.end() - metres.start())) as f32;
        }
        Ok(())
    }
}
