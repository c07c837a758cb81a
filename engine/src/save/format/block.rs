//! One block of the catalogue.

use super::{ByteReader, DecodeError, MALFORMED, put_sized};
use crate::model::{Block, BlockKind, Face, Look, Preset, Shape, ShapeBox, StateKey};

const SOLID: u8 = 1;
const VEGETATION: u8 = 2;
const SEA_LEVEL: u8 = 4;
/// From format 2 on: the details follow.
const DETAILS: u8 = 8;

/// Which of the details are there.
const TINT: u8 = 1;
const SHAPE: u8 = 2;
const COLLISION: u8 = 4;
const PRESET: u8 = 8;
const LIQUID: u8 = 16;
const LIGHT: u8 = 32;

/// The code of a side's look that is a colour. Those before it are faces.
const COLOUR: u8 = 6;

/// In the order of their codes.
const KINDS: [BlockKind; 6] = {
    use BlockKind::*;
    [Empty, Opaque, Cutout, Translucent, Liquid, Plant]
};

fn flag(bit: u8, is_on: bool) -> u8 {
    if is_on { bit } else { 0 }
}

fn code_of<T: PartialEq>(all: &[T], wanted: T) -> u8 {
    all.iter().position(|it| *it == wanted).expect("every value has a code") as u8
}

fn decode_code<T: Copy>(all: &[T], reader: &mut ByteReader) -> Result<T, DecodeError> {
    all.get(usize::from(reader.u8()?)).copied().ok_or(MALFORMED)
}

pub(super) fn encode(block: &Block, body: &mut Vec<u8>) {
    put_sized(body, block.name().as_bytes());
    body.push(code_of(&KINDS, block.kind()));
    body.extend(Face::ALL.iter().flat_map(|&face| block.colour(face)));
    body.push(
        flag(SOLID, block.is_solid())
            | flag(VEGETATION, block.is_vegetation())
            | flag(SEA_LEVEL, block.sea_level().is_some())
            | flag(DETAILS, !block.is_plain()),
    );
    body.extend(block.sea_level().iter().flat_map(|y| y.to_le_bytes()));
    if !block.is_plain() {
        encode_details(block, body);
    }
}

pub(super) fn decode(reader: &mut ByteReader) -> Result<Block, DecodeError> {
    let mut block = Block::new(reader.text()?, [0; 3]).with_kind(decode_code(&KINDS, reader)?);
    for face in Face::ALL {
        block = block.with_face_colour(face, reader.array()?);
    }
    let flags = reader.u8()?;
    if flags & !(SOLID | VEGETATION | SEA_LEVEL | DETAILS) != 0 {
        return Err(MALFORMED);
    }
    if flags & SEA_LEVEL != 0 {
        block = block.with_sea_level(reader.i32()?);
    }
    if flags & DETAILS != 0 {
        block = decode_details(block, reader)?;
    }
    Ok(block.with_solid(flags & SOLID != 0).with_vegetation(flags & VEGETATION != 0))
}

fn encode_details(block: &Block, body: &mut Vec<u8>) {
    let flags = flag(TINT, block.tint().is_some())
        | flag(SHAPE, block.shape.is_some())
        | flag(COLLISION, block.collision.is_some())
        | flag(PRESET, block.preset.is_some())
        | flag(LIQUID, block.liquid.is_some())
        | flag(LIGHT, block.has_own_light());
    body.extend([flags, block.liquid_height(), block.properties().len() as u8]);
    let words = block.properties().flat_map(|(key, value)| [key, value]);
    words.for_each(|word| put_sized(body, word.as_bytes()));
    body.extend(block.tint().into_iter().flatten());
    [&block.shape, &block.collision].into_iter().flatten().for_each(|it| encode_shape(it, body));
    body.extend(block.preset.map(|preset| code_of(&Preset::ALL, preset)));
    block.liquid.iter().for_each(|key| put_sized(body, key.0.as_bytes()));
    if block.has_own_light() {
        body.extend(block.emission().into_iter().chain([block.opacity()]));
    }
}

fn decode_details(mut block: Block, reader: &mut ByteReader) -> Result<Block, DecodeError> {
    let [flags, height, properties] = reader.array()?;
    if flags & !(TINT | SHAPE | COLLISION | PRESET | LIQUID | LIGHT) != 0
        || !(1..=16).contains(&height)
    {
        return Err(MALFORMED);
    }
    for _ in 0..properties {
        block = block.with_property(reader.text()?, reader.text()?);
    }
    let has = |flag| flags & flag != 0;
    if has(TINT) {
        block = block.with_tint(reader.array()?);
    }
    block.shape = has(SHAPE).then(|| decode_shape(reader)).transpose()?;
    block.collision = has(COLLISION).then(|| decode_shape(reader)).transpose()?;
    block.preset = has(PRESET).then(|| decode_code(&Preset::ALL, reader)).transpose()?;
    block.liquid = has(LIQUID).then(|| reader.text()).transpose()?.map(|key| StateKey(key.into()));
    if has(LIGHT) {
        let light @ [red, green, blue, opacity] = reader.array()?;
        if light.iter().any(|&value| value > 15) {
            return Err(MALFORMED);
        }
        block = block.with_emission([red, green, blue]).with_opacity(opacity);
    }
    Ok(block.with_liquid_height(height))
}

fn encode_shape(shape: &Shape, body: &mut Vec<u8>) {
    body.push(code_of(&KINDS, shape.kind()));
    body.extend((shape.boxes().len() as u16).to_le_bytes());
    for it in shape.boxes() {
        body.extend(it.min().into_iter().chain(it.max()).chain([it.has_own_looks().into()]));
        for look in it.looks.into_iter().filter(|_| it.has_own_looks()) {
            match look {
                Look::Face(face) => body.push(face.index() as u8),
                Look::Colour([r, g, b]) => body.extend([COLOUR, r, g, b]),
            }
        }
    }
}

fn decode_shape(reader: &mut ByteReader) -> Result<Shape, DecodeError> {
    let (kind, mut boxes) = (decode_code(&KINDS, reader)?, Vec::new());
    for _ in 0..reader.u16()? {
        let mut it = ShapeBox::new(reader.array()?, reader.array()?);
        if decode_code(&[false, true], reader)? {
            for look in &mut it.looks {
                *look = match reader.u8()? {
                    COLOUR => Look::Colour(reader.array()?),
                    code => Look::Face(*Face::ALL.get(usize::from(code)).ok_or(MALFORMED)?),
                };
            }
        }
        boxes.push(it);
    }
    Ok(Shape::new(boxes).map_err(|_| MALFORMED)?.with_kind(kind))
}
