//! Reads NBT in one pass, without copying or allocating.
//!
//! `fastnbt` is not used: it follows nesting until the stack overflows, and panics when it skips a
//! list of end tags. A pass that guarded it against both would be this file.

use super::flaw::Flaw;

/// Minecraft's own limit on nesting.
pub(super) const DEEPEST: u32 = 512;

const END: u8 = 0;
const BYTE: u8 = 1;
const INT: u8 = 3;
const FLOAT: u8 = 5;
const DOUBLE: u8 = 6;
const BYTES: u8 = 7;
const STRING: u8 = 8;
const LIST: u8 = 9;
const COMPOUND: u8 = 10;
const INTS: u8 = 11;
const LONGS: u8 = 12;

const SHORT: Flaw = Flaw::Malformed("its NBT ends too soon for the lengths that it claims");
const WRONG_TYPE: Flaw = Flaw::Malformed("its NBT has a tag of the wrong type");

/// The bytes of a number with this tag.
fn width(tag: u8) -> Option<usize> {
    [1, 2, 4, 8, 4, 8].get(usize::from(tag).checked_sub(1)?).copied()
}

/// The next value of the input. Exactly one method must be called on it, to move past it.
#[must_use]
pub(super) struct Value<'r, 'a> {
    rest: &'r mut &'a [u8],
    tag: u8,
    depth: u32,
}

/// A value that has been passed over, to be read later.
#[derive(Clone, Copy)]
pub(super) struct Raw<'a> {
    bytes: &'a [u8],
    tag: u8,
}

impl<'a> Raw<'a> {
    pub fn bytes(self) -> &'a [u8] {
        self.bytes
    }

    /// Reading the value uses this copy up.
    pub fn value(&mut self) -> Value<'_, 'a> {
        Value { rest: &mut self.bytes, tag: self.tag, depth: 0 }
    }
}

/// The unnamed or named compound that `bytes` begin with.
pub(super) fn root<'r, 'a>(bytes: &'r mut &'a [u8]) -> Result<Value<'r, 'a>, Flaw> {
    let mut root = Value { rest: bytes, tag: COMPOUND, depth: 0 };
    if root.array()? != [COMPOUND] {
        return Err(Flaw::Malformed("it is not NBT"));
    }
    root.text()?;
    Ok(root)
}

impl<'a> Value<'_, 'a> {
    /// A byte, a short or an int.
    pub fn int(mut self) -> Result<i32, Flaw> {
        self.expect((BYTE..=INT).contains(&self.tag))?;
        Ok(match self.tag {
            BYTE => i8::from_be_bytes(self.array()?).into(),
            INT => i32::from_be_bytes(self.array()?),
            _ => i16::from_be_bytes(self.array()?).into(),
        })
    }

    /// A float, a double, or what [`int`](Self::int) takes.
    pub fn float(mut self) -> Result<f32, Flaw> {
        Ok(match self.tag {
            FLOAT => f32::from_be_bytes(self.array()?),
            DOUBLE => f64::from_be_bytes(self.array()?) as f32,
            _ => self.int()? as f32,
        })
    }

    /// A string, in Java's modified UTF-8.
    pub fn string(mut self) -> Result<&'a [u8], Flaw> {
        self.expect(self.tag == STRING)?;
        self.text()
    }

    pub fn bytes(mut self) -> Result<&'a [u8], Flaw> {
        self.expect(self.tag == BYTES)?;
        self.counted(1)
    }

    /// An array of big-endian ints.
    pub fn ints(mut self) -> Result<&'a [[u8; 4]], Flaw> {
        self.expect(self.tag == INTS)?;
        Ok(self.counted(4)?.as_chunks().0)
    }

    /// An array of big-endian longs.
    pub fn longs(mut self) -> Result<&'a [[u8; 8]], Flaw> {
        self.expect(self.tag == LONGS)?;
        Ok(self.counted(8)?.as_chunks().0)
    }

    pub fn is_list(&self) -> bool {
        self.tag == LIST
    }

    pub fn is_compound(&self) -> bool {
        self.tag == COMPOUND
    }

    pub fn is_string(&self) -> bool {
        self.tag == STRING
    }

    pub fn is_ints(&self) -> bool {
        self.tag == INTS
    }

    /// Skips the value, and gives the number of bytes that it took.
    pub fn size(self) -> Result<usize, Flaw> {
        let before = self.rest.len();
        Value { rest: &mut *self.rest, ..self }.skip()?;
        Ok(before - self.rest.len())
    }

    /// Passes the value to `read`, and keeps it to be read again.
    pub fn keep<T>(
        self,
        read: impl FnOnce(Value<'_, 'a>) -> Result<T, Flaw>,
    ) -> Result<(T, Raw<'a>), Flaw> {
        let before = *self.rest;
        let result = read(Value { rest: &mut *self.rest, ..self })?;
        Ok((result, Raw { bytes: &before[..before.len() - self.rest.len()], tag: self.tag }))
    }

    /// Skips the value, and keeps it.
    pub fn raw(self) -> Result<Raw<'a>, Flaw> {
        self.keep(|value| value.skip()).map(|((), raw)| raw)
    }

    /// Visits the named values of a compound.
    pub fn fields(
        mut self,
        mut visit: impl FnMut(&'a [u8], Value<'_, 'a>) -> Result<(), Flaw>,
    ) -> Result<(), Flaw> {
        self.expect(self.tag == COMPOUND)?;
        loop {
            let [tag] = self.array()?;
            if tag == END {
                return Ok(());
            }
            let name = self.text()?;
            visit(name, self.inner(tag)?)?;
        }
    }

    /// Visits the values of a list.
    pub fn items(
        mut self,
        mut visit: impl FnMut(Value<'_, 'a>) -> Result<(), Flaw>,
    ) -> Result<(), Flaw> {
        self.expect(self.tag == LIST)?;
        let [tag] = self.array()?;
        // Each value takes a byte at least or is an error, so the input bounds the loop.
        (0..i32::from_be_bytes(self.array()?)).try_for_each(|_| visit(self.inner(tag)?))
    }

    pub fn skip(mut self) -> Result<(), Flaw> {
        match self.tag {
            BYTES => self.counted(1).map(drop),
            INTS => self.counted(4).map(drop),
            LONGS => self.counted(8).map(drop),
            STRING => self.text().map(drop),
            LIST => self.items(|item| item.skip()),
            COMPOUND => self.fields(|_, field| field.skip()),
            number => self.take(width(number).ok_or(WRONG_TYPE)?).map(drop),
        }
    }

    fn inner(&mut self, tag: u8) -> Result<Value<'_, 'a>, Flaw> {
        if self.depth == DEEPEST {
            return Err(Flaw::TooDeep);
        }
        Ok(Value { rest: self.rest, tag, depth: self.depth + 1 })
    }

    fn expect(&self, right_type: bool) -> Result<(), Flaw> {
        if right_type { Ok(()) } else { Err(WRONG_TYPE) }
    }

    fn text(&mut self) -> Result<&'a [u8], Flaw> {
        let length = u16::from_be_bytes(self.array()?);
        self.take(length.into())
    }

    fn counted(&mut self, width: usize) -> Result<&'a [u8], Flaw> {
        let count = u32::from_be_bytes(self.array()?) as usize;
        self.take(count.saturating_mul(width))
    }

    fn take(&mut self, length: usize) -> Result<&'a [u8], Flaw> {
        let Some(taken) = self.rest.split_off(..length) else { return Err(SHORT) };
        Ok(taken)
    }

    fn array<const N: usize>(&mut self) -> Result<[u8; N], Flaw> {
        let Some((first, rest)) = self.rest.split_first_chunk() else { return Err(SHORT) };
        *self.rest = rest;
        Ok(*first)
    }
}
