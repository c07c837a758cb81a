//! What the plug-in adds to Bevy's diagnostics. Each is the sum over all worlds.

use bevy::{
    diagnostic::{Diagnostic, DiagnosticPath, Diagnostics, RegisterDiagnostic},
    prelude::*,
};
use farvox::Stats;

use crate::{OpenWorld, VoxelSystems};

/// The jobs that wait or run.
pub const JOBS_PENDING: DiagnosticPath = DiagnosticPath::const_new("farvox/jobs_pending");
/// The quads that are held.
pub const QUADS: DiagnosticPath = DiagnosticPath::const_new("farvox/quads");
/// The bytes of those quads.
pub const MESH_BYTES: DiagnosticPath = DiagnosticPath::const_new("farvox/mesh_bytes");
/// The bytes of voxels, surveys and light.
pub const VOXEL_BYTES: DiagnosticPath = DiagnosticPath::const_new("farvox/voxel_bytes");

fn all() -> [(DiagnosticPath, fn(Stats) -> u64); 4] {
    [
        (JOBS_PENDING, |it| it.jobs_pending as u64),
        (QUADS, |it| it.quads_resident),
        (MESH_BYTES, |it| it.mesh_bytes),
        (VOXEL_BYTES, |it| it.voxel_bytes),
    ]
}

pub(crate) fn plugin(app: &mut App) {
    all().into_iter().for_each(|(path, _)| _ = app.register_diagnostic(Diagnostic::new(path)));
    app.add_systems(PostUpdate, measure.after(VoxelSystems::Stream));
}

fn measure(mut diagnostics: Diagnostics, worlds: Query<&OpenWorld>) {
    for (path, figure) in all() {
        diagnostics
            .add_measurement(&path, || worlds.iter().map(|it| figure(it.stats()) as f64).sum());
    }
}
