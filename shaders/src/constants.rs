//! Numbers that the renderer and its shaders share. Each is a `#define` in every shader.

macro_rules! shared {
    ($($(#[$doc:meta])+ $name:ident = $value:expr;)*) => {
        $($(#[$doc])+ pub const $name: u32 = $value;)*

        /// Each by its name.
        pub const ALL: &[(&str, u32)] = &[$((stringify!($name), $name)),*];
    };
}

shared! {
    /// The uniforms of the frame.
    BINDING_FRAME = 0;
    /// The table of nodes.
    BINDING_NODES = 1;
    /// Which nodes were visible in the last frame.
    BINDING_VISIBLE = 2;
    /// The counters and the indirect commands.
    BINDING_DRAWS = 3;
    /// The depth pyramid.
    BINDING_PYRAMID = 4;
    /// Eight materials for each block: its faces, and the sheets of a plant.
    BINDING_MATERIALS = 5;
    /// The array of block textures.
    BINDING_TEXTURES = 6;
    /// The shadow cascades, two by two.
    BINDING_SHADOW = 7;
    /// The shaded picture.
    BINDING_PICTURE = 8;
    /// The first of the solid, liquid and glass layers' surface words.
    BINDING_WORDS = 9;
    /// The first of the solid, liquid and glass layers' depths.
    BINDING_DEPTHS = 12;
    /// The shadow cascades of the cut that fades out.
    BINDING_OLD_SHADOW = 15;
    /// The hash table of voxel light.
    BINDING_LIGHTS = 16;
    /// The first of the bloom's three images.
    BINDING_BLOOM = 17;

    /// Shadow cascades.
    CASCADES = 4;
    /// Texels along the side of a cascade.
    SHADOW_SIZE = 2048;

    /// The pass that draws what was visible in the last frame.
    PASS_EARLY = 0;
    /// The pass that draws the rest of what is visible.
    PASS_LATE = 1;
    /// The pass, and the camera, of the first cascade.
    PASS_SHADOW = 2;
    /// Passes that cull and draw.
    PASSES = PASS_SHADOW + CASCADES;

    /// The camera that is drawn from.
    CAMERA_VIEW = 0;
    /// The camera that is culled for.
    CAMERA_CULLING = 1;
    /// Those two, and the cascades' cameras.
    CAMERAS = PASSES;

    /// The commands for opaque faces and caps.
    LIST_OPAQUE = 0;
    /// The commands for cut-out faces.
    LIST_CUTOUT = 1;
    /// The commands for translucent faces.
    LIST_GLASS = 2;
    /// The commands for liquids.
    LIST_LIQUID = 3;
    /// The commands for the shadows of what fades in.
    LIST_FADING_IN = 4;
    /// The commands for the shadows of what fades out.
    LIST_FADING_OUT = 5;
    /// Lists of commands.
    LISTS = 6;

    /// A node that is drawn at every pixel. One that is hidden has 0.
    SHOWN_WHOLE = 1;
    /// A node that fades in.
    SHOWN_FADING_IN = 2;
    /// A node that fades out.
    SHOWN_FADING_OUT = 3;

    /// A mesh's opaque faces that point up, which the renderer stores from the lowest to the highest.
    GROUP_TOPS = 3;
    /// The first of a mesh's six caps, which follow its six opaque groups.
    GROUP_CAPS = 6;
    /// A mesh's cut-out faces and its plants, which the renderer takes as one group.
    GROUP_CUTOUT = 12;
    /// A mesh's translucent faces.
    GROUP_TRANSLUCENT = 13;
    /// A mesh's liquid faces.
    GROUP_LIQUID = 14;
    /// Groups in a mesh. As many groups of shaped quads follow them.
    GROUPS = 15;

    /// The form of a quad that is a plant's sheet.
    FORM_SHEET = 1;
    /// The form of a quad that is seen only from its front.
    FORM_DIVIDER = 2;
    /// The form of a quad whose top is lowered.
    FORM_LOWERED = 3;
    /// The form of a quad whose top is raised.
    FORM_RAISED = 4;
    /// Stands for the form of a shaped quad that is a side of a box.
    FORM_BOX = 5;
    /// Stands for the form of a shaped quad of a liquid.
    FORM_SLOPE = 6;

    /// In place of a pixel's level: a shape that shows the texture of the block's first face. The other five follow.
    LEVEL_SHAPED = 24;
    /// The same, of a shape that has a colour of its own, which stands in place of the block.
    LEVEL_COLOURED = 30;
    /// The same, of a model. Its normal stands in place of the face and the occlusion.
    LEVEL_MODEL = 31;
    /// In place of a pixel's occlusion: a cap.
    OCCLUSION_CAP = 127;

    /// The key of a node's light is this plus its level. An empty slot has 0.
    KEY_NODE = 1;
    /// The key of a column's sky heights is this plus its level.
    KEY_SKY = 32;
    /// The cascades in which cut-out faces let the sun through their holes.
    DAPPLED_CASCADES = 2;

    /// A material that is its texture, tinted.
    STYLE_PLAIN = 0;
    /// One over whose upper edge the top face's look hangs.
    STYLE_OVERGROWN = 1;
    /// A plant whose texture is tinted.
    STYLE_SPRITE = 2;
    /// A plant whose texture has what is tinted in red, and that together with a stem in green.
    STYLE_STEM = 3;
    /// A liquid whose texture lies on its surface, as thick as its alpha.
    STYLE_MURKY = 4;
    /// A liquid that glows, and cannot be seen through.
    STYLE_MOLTEN = 5;
    /// The bits of a style. Above them is the highest channel of the block's emission.
    STYLE_BITS = 8;

    /// The lit picture.
    MODE_SHADED = 0;
    /// A colour for each level.
    MODE_LEVELS = 1;
    /// Magenta where nothing is.
    MODE_HOLES = 2;

    /// Cull by frustum and face direction.
    FLAG_FRUSTUM = 1;
    /// Cull by depth.
    FLAG_OCCLUSION = 2;
    /// Smooth the picture's edges.
    FLAG_SMOOTH = 4;
    /// Outline each quad.
    FLAG_WIREFRAME = 8;
    /// The target's format does not encode sRGB by itself.
    FLAG_ENCODE_SRGB = 16;
    /// Leave liquids and glass out of the target's depth.
    FLAG_SOLID_DEPTH = 32;
    /// A fade is under way.
    FLAG_FADE = 64;
    /// The world has voxel light.
    FLAG_LIGHT = 128;
    /// Plants sway.
    FLAG_WIND = 256;

    /// The shading pass's specialisation for the views that are not lit.
    LOOK_DIAGRAM = 0;
    /// Its specialisation without shadows, in which liquids mirror only the sky.
    LOOK_PLAIN = 1;
    /// Its specialisation with everything.
    LOOK_FULL = 2;
    /// Added to either of those two for a world that has voxel light.
    LOOK_VOXEL_LIGHT = 4;

    /// Nodes, or instances, for each work group of a culling shader.
    CULL_GROUP_SIZE = 64;
    /// Cells along each side of a work group of the pyramid's shader.
    PYRAMID_GROUP_SIZE = 8;
    /// Pixels along each side of a cell of the pyramid's finest level.
    PYRAMID_TILE = 4;
    /// The most levels that the pyramid has.
    MAX_PYRAMID_LEVELS = 12;
}
