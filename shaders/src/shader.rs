//! The shaders, and their SPIR-V.

macro_rules! shaders {
    ($($(#[$doc:meta])+ $variant:ident: $name:literal from $file:literal;)*) => {
        /// One compiled shader.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[non_exhaustive]
        pub enum Shader {
            $($(#[$doc])+ $variant,)*
        }

        impl Shader {
            /// Every shader.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// The name of its SPIR-V, without `.spv`.
            pub const fn name(self) -> &'static str {
                match self { $(Self::$variant => $name,)* }
            }

            /// The GLSL file that it is compiled from.
            pub const fn file(self) -> &'static str {
                match self { $(Self::$variant => $file,)* }
            }

            const fn committed(self) -> &'static [u8] {
                match self { $(Self::$variant => include_bytes!(concat!("../spirv/", $name, ".spv")),)* }
            }
        }
    };
}

shaders! {
    /// Writes a pass's indirect commands.
    Cull: "cull.comp" from "cull.comp";
    /// Builds a level of the depth pyramid.
    Pyramid: "pyramid.comp" from "pyramid.comp";
    /// Places quads for the camera.
    SurfaceVertex: "surface.vert" from "surface.vert";
    /// Notes the surface at each pixel.
    Surface: "surface.frag" from "surface.frag";
    /// The same, with holes where the texture has them.
    Cutout: "cutout.frag" from "surface.frag";
    /// Places quads for the sun.
    ShadowVertex: "shadow.vert" from "shadow.vert";
    /// Covers the target.
    ScreenVertex: "screen.vert" from "screen.vert";
    /// Lights each pixel.
    Shade: "shade.frag" from "shade.frag";
    /// Smooths the picture into the target.
    Compose: "compose.frag" from "compose.frag";
    /// The same, for quads that have holes.
    DappleVertex: "dapple.vert" from "shadow.vert";
    /// Lets the sun through those holes.
    Dapple: "dapple.frag" from "dapple.frag";
    /// Lists the instances that each pass draws.
    CullInstances: "instances.comp" from "instances.comp";
    /// Places a model's triangles for the camera.
    ModelVertex: "model.vert" from "model.vert";
    /// The same for the sun.
    ModelShadowVertex: "model_shadow.vert" from "model.vert";
    /// Notes a model's surface at each pixel.
    Model: "model.frag" from "model.frag";
    /// Reduces what glows in the picture.
    BloomGather: "bloom_gather.frag" from "bloom_gather.frag";
    /// Reduces that further.
    BloomWide: "bloom_wide.frag" from "bloom_wide.frag";
    /// Blurs and adds those two.
    BloomSum: "bloom_sum.frag" from "bloom_sum.frag";
}

/// The SPIR-V of every shader.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Shaders(pub(crate) Vec<Vec<u32>>);

impl Shaders {
    /// The SPIR-V that ships with this crate.
    pub fn committed() -> Self {
        let words = |shader: &Shader| {
            shader.committed().as_chunks().0.iter().map(|word| u32::from_le_bytes(*word)).collect()
        };
        Self(Shader::ALL.iter().map(words).collect())
    }

    /// The SPIR-V of `shader`, whose entry point is `main`.
    #[doc(hidden)]
    pub fn spirv(&self, shader: Shader) -> &[u32] {
        &self.0[shader as usize]
    }
}
