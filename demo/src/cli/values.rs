//! The values that options take.

use std::{fmt::Display, ops::RangeInclusive, str::FromStr};

use clap::builder::{PossibleValuesParser, TypedValueParser};
use farvox::WORLD_LIMIT;

fn within<T: FromStr + PartialOrd + Display>(
    text: &str,
    what: &str,
    range: &RangeInclusive<T>,
) -> Result<T, String> {
    let value = text.trim().parse().ok().filter(|value| range.contains(value));
    value.ok_or_else(|| format!("give {what} from {} to {}", range.start(), range.end()))
}

pub fn whole<T>(range: RangeInclusive<T>) -> impl Fn(&str) -> Result<T, String> + Clone
where
    T: FromStr + PartialOrd + Display + Clone,
{
    move |text| within(text, "a whole number", &range)
}

pub fn number(range: RangeInclusive<f64>) -> impl Fn(&str) -> Result<f64, String> + Clone {
    move |text| within(text, "a number", &range)
}

pub fn named<T: Copy + Send + Sync>(
    choices: &'static [(&str, T)],
) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(choices.iter().map(|(name, _)| *name)).try_map(move |given| {
        choices.iter().find(|(name, _)| *name == given).map(|&(_, value)| value).ok_or("unknown")
    })
}

fn parts<'a, const N: usize>(
    text: &'a str,
    separators: &[char],
    form: &str,
) -> Result<[&'a str; N], String> {
    Vec::from_iter(text.split(separators)).try_into().map_err(|_| format!("give {form}"))
}

pub fn size(text: &str) -> Result<[u32; 2], String> {
    let [width, height] = parts(text, &['x', 'X', '×', ','], "WIDTHxHEIGHT, such as 1280x720")?;
    Ok([within(width, "a width", &(1..=16_384))?, within(height, "a height", &(1..=16_384))?])
}

#[derive(Clone, Copy)]
pub enum Height {
    Absolute(f64),
    /// Above the top of the highest block that is not air.
    AboveGround(f64),
}

#[derive(Clone, Copy)]
pub struct Position {
    pub x: f64,
    pub y: Height,
    pub z: f64,
}

impl FromStr for Position {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let [x, y, z] = parts(text, &[','], "X,Y,Z, such as -5,~2,-9")?;
        let limit = f64::from(WORLD_LIMIT);
        let coordinate = |text| within(text, "coordinates inside the world,", &(-limit..=limit));
        let y = match y.trim().strip_prefix('~') {
            Some("") => Height::AboveGround(0.0),
            Some(above) => Height::AboveGround(coordinate(above)?),
            None => Height::Absolute(coordinate(y)?),
        };
        Ok(Self { x: coordinate(x)?, y, z: coordinate(z)? })
    }
}

#[derive(Clone, Copy)]
pub struct Look {
    pub yaw: f64,
    pub pitch: f64,
}

impl FromStr for Look {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let [yaw, pitch] = parts(text, &[','], "YAW,PITCH in degrees, such as 90,-15")?;
        Ok(Self {
            yaw: within(yaw, "a yaw", &(-3600.0..=3600.0))?,
            pitch: within(pitch, "a pitch", &(-90.0..=90.0))?,
        })
    }
}
