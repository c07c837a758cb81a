//! The counts and extents here were read from the files with another parser.

use farvox::{BlockId, Editor, Save, glam::ivec3};
use farvox_worldgen::{Void, VoxScene};

use crate::run::{Folder, ends_with};
use crate::sample;

/// Makes the world `w`, and returns the summary.
fn import(folder: &Folder, file: &str) -> String {
    let mut command = folder.command("import vox --world w --generator void --at 0,0,0");
    ends_with(0, command.arg(sample(file))).0
}

#[test]
fn house_stands_upright_with_all_its_voxels() {
    let folder = Folder::new();
    let summary = import(&folder, "vox/obj_house6.vox");
    assert!(summary.contains(" 41428 imported, from 0,0,0 to 63,23,50"), "{summary}");

    let pool = farvox_jobs::Pool::builder().build().unwrap();
    let editor = Editor::open(Void, Some(Save::open(folder.path("w")).unwrap()), &pool).unwrap();
    let mut probe = editor.probe();
    let cells = (0..64 * 24 * 64).map(|n| ivec3(n % 64, n / 64 % 24, n / 64 / 24));
    assert_eq!(cells.filter(|&at| probe.block(at).unwrap() != BlockId::AIR).count(), 41_428);
}

#[test]
fn axes_point_the_right_ways() {
    assert_eq!(VoxScene::open(sample("vox/axes.vox")).unwrap().voxel_count(), 12_452);
    let folder = Folder::new();
    let summary = import(&folder, "vox/axes.vox");
    assert!(summary.contains(" 12452 imported, from 0,0,0 to 259,198,264"), "{summary}");
    // The last of the red Xs, of the blue Zs and of the green Ys.
    let found = folder.words("query --world w block 259,39,248 39,39,0 0,198,248");
    assert_eq!(found, "vox:dd0000 vox:0000aa vox:00aa00");
}
