//! The terrain's material, and its shaders.

use bevy::{
    asset::{embedded_asset, uuid_handle},
    mesh::MeshVertexBufferLayoutRef,
    pbr::{MaterialPipeline, MaterialPipelineKey},
    prelude::*,
    render::{
        render_resource::{binding_types::*, *},
        renderer::RenderDevice,
    },
    shader::{ShaderRef, load_shader_library},
};

use super::{lights::Lights, parts::Parts, textures::Textures};

const CONSTANTS: Handle<Shader> = uuid_handle!("5b1f0c52-8f0e-4c55-9d59-6a3f0f7b21c4");

pub(super) fn plugin(app: &mut App) {
    let lines = farvox_draw::constants::ALL
        .iter()
        .map(|(name, value)| format!("const {name}: u32 = {value}u;\n"));
    let source = format!("#define_import_path farvox::constants\n{}", String::from_iter(lines));
    let mut shaders = app.world_mut().resource_mut::<Assets<Shader>>();
    shaders
        .insert(&CONSTANTS, Shader::from_wgsl(source, "farvox/constants.wgsl"))
        .expect("a UUID is never stale");
    load_shader_library!(app, "shaders/io.wgsl");
    load_shader_library!(app, "shaders/paint.wgsl");
    load_shader_library!(app, "shaders/light.wgsl");
    load_shader_library!(app, "shaders/surface.wgsl");
    embedded_asset!(app, "shaders/vertex.wgsl");
    embedded_asset!(app, "shaders/prepass.wgsl");
    embedded_asset!(app, "shaders/fragment.wgsl");
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Blending {
    Opaque,
    Masked,
    Blended,
}

impl Blending {
    pub const ALL: [Self; 3] = [Self::Opaque, Self::Masked, Self::Blended];
}

/// The base of a world's materials, which the plug-in makes. A [`TerrainExtension`](crate::TerrainExtension) extends it.
#[derive(Asset, TypePath, Clone, Debug)]
pub(super) struct TerrainMaterial {
    blending: Blending,
    /// In the order of their bindings.
    buffers: [Buffer; 5],
    view: TextureView,
    sampler: Sampler,
}

impl TerrainMaterial {
    pub(super) fn new(
        blending: Blending,
        parts: &Parts,
        lights: &Lights,
        textures: &Textures,
    ) -> Self {
        let buffers = [
            &parts.table,
            &parts.quads.buffer,
            &textures.materials,
            &lights.slots,
            &lights.words.buffer,
        ];
        Self {
            blending,
            buffers: buffers.map(Buffer::clone),
            view: textures.view.clone(),
            sampler: textures.sampler.clone(),
        }
    }
}

impl AsBindGroup for TerrainMaterial {
    /// Whether it may leave pixels out.
    type Data = bool;
    type Param = ();

    fn label() -> &'static str {
        "farvox"
    }

    fn bind_group_data(&self) -> bool {
        self.blending != Blending::Opaque
    }

    fn unprepared_bind_group(
        &self,
        _: &BindGroupLayout,
        _: &RenderDevice,
        (): &mut (),
        _: bool,
    ) -> Result<UnpreparedBindGroup, AsBindGroupError> {
        let others = [
            OwnedBindingResource::TextureView(TextureViewDimension::D2Array, self.view.clone()),
            OwnedBindingResource::Sampler(SamplerBindingType::Filtering, self.sampler.clone()),
        ];
        let all = self.buffers.clone().map(OwnedBindingResource::Buffer).into_iter().chain(others);
        Ok(UnpreparedBindGroup { bindings: BindingResources((0..).zip(all).collect()) })
    }

    fn bind_group_layout_entries(_: &RenderDevice, _: bool) -> Vec<BindGroupLayoutEntry> {
        let storage = || storage_buffer_read_only_sized(false, None);
        let entries = (
            storage().visibility(ShaderStages::VERTEX_FRAGMENT),
            storage().visibility(ShaderStages::VERTEX),
            storage(),
            storage(),
            storage(),
            texture_2d_array(TextureSampleType::Float { filterable: true }),
            sampler(SamplerBindingType::Filtering),
        );
        BindGroupLayoutEntries::sequential(ShaderStages::FRAGMENT, entries).to_vec()
    }
}

impl Material for TerrainMaterial {
    fn vertex_shader() -> ShaderRef {
        "embedded://farvox_bevy/draw/shaders/vertex.wgsl".into()
    }

    fn fragment_shader() -> ShaderRef {
        "embedded://farvox_bevy/draw/shaders/fragment.wgsl".into()
    }

    fn prepass_vertex_shader() -> ShaderRef {
        Self::vertex_shader()
    }

    fn prepass_fragment_shader() -> ShaderRef {
        "embedded://farvox_bevy/draw/shaders/prepass.wgsl".into()
    }

    fn alpha_mode(&self) -> AlphaMode {
        [AlphaMode::Opaque, AlphaMode::Mask(0.5), AlphaMode::Blend][self.blending as usize]
    }

    fn specialize(
        _: &MaterialPipeline,
        descriptor: &mut RenderPipelineDescriptor,
        _: &MeshVertexBufferLayoutRef,
        key: MaterialPipelineKey<Self>,
    ) -> Result<(), SpecializedMeshPipelineError> {
        // The vertex shader drops the quads that face away, since one part has both kinds.
        descriptor.primitive.cull_mode = None;
        if let Some(fragment) = descriptor.fragment.as_mut().filter(|_| key.bind_group_data) {
            fragment.shader_defs.push("TERRAIN_DISCARDS".into());
        }
        Ok(())
    }
}
