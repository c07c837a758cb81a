//! The values that options take.

use std::{fmt::Display, ops::RangeInclusive, str::FromStr};

use clap::builder::{PossibleValuesParser, TypedValueParser};
use farvox::{Probe, WORLD_LIMIT};
use glam::{DVec3, IVec3};

use super::Usage;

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

impl Position {
    /// The point, with `~N` counted from the top of the highest block there, or from 0 if none is.
    pub fn point(self, probe: &mut Probe) -> anyhow::Result<DVec3> {
        let y = match self.y {
            Height::Absolute(y) => y,
            Height::AboveGround(above) => {
                let top = probe.top(self.x.floor() as i32, self.z.floor() as i32)?;
                above + top.map_or(0.0, |y| f64::from(y) + 1.0)
            }
        };
        anyhow::ensure!(
            y.abs() <= f64::from(WORLD_LIMIT),
            Usage(format!("that is at y = {y}, outside the world; keep within ±{WORLD_LIMIT}"))
        );
        Ok(DVec3::new(self.x, y, self.z))
    }

    /// The block that the point is in.
    pub fn block(self, probe: &mut Probe) -> anyhow::Result<IVec3> {
        Ok(self.point(probe)?.floor().as_ivec3())
    }
}

fn coordinate(text: &str) -> Result<f64, String> {
    let limit = f64::from(WORLD_LIMIT);
    within(text, "coordinates inside the world,", &(-limit..=limit))
}

impl FromStr for Position {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let [x, y, z] = parts(text, &[','], "X,Y,Z, such as -5,~2,-9")?;
        let y = match y.trim().strip_prefix('~') {
            Some("") => Height::AboveGround(0.0),
            Some(above) => Height::AboveGround(coordinate(above)?),
            None => Height::Absolute(coordinate(y)?),
        };
        Ok(Self { x: coordinate(x)?, y, z: coordinate(z)? })
    }
}

#[derive(Clone, Copy)]
pub struct Column {
    pub x: i32,
    pub z: i32,
}

impl FromStr for Column {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let [x, z] = parts(text, &[','], "X,Z, such as -5,9")?;
        Ok(Self { x: coordinate(x)?.floor() as i32, z: coordinate(z)?.floor() as i32 })
    }
}

#[derive(Clone, Copy)]
pub struct Look {
    pub yaw: f64,
    pub pitch: f64,
}

impl Look {
    pub const AHEAD: Self = Self { yaw: 0.0, pitch: -10.0 };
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
