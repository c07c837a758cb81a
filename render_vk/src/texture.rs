//! A block's texture.

use crate::error::{Error, Result};

/// A square picture that is tiled over a block's faces. Clones share its pixels.
///
/// From afar it fades to its mean colour. Its alpha makes the holes of a cut-out block or a
/// plant, and the opacity of a translucent block or of a liquid's surface.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Texture {
    pub(crate) picture: farvox_draw::Texture,
}

impl Texture {
    /// A texture from rows of sRGB pixels with straight alpha, the top row first.
    ///
    /// # Errors
    /// [`Error::BadTexture`]: `side` is not a power of two up to 256, or `rgba` is not
    /// `side` × `side` × 4 bytes.
    pub fn new(side: u32, rgba: &[u8]) -> Result<Self> {
        farvox_draw::Texture::new(side, rgba)
            .map(|picture| Self { picture })
            .ok_or(Error::BadTexture)
    }
}
