//! `farvox shot` and `farvox info`.

use std::fs;

use glam::DVec3;

use crate::run::*;

#[test]
fn shot_is_valid_runs_every_stage_and_does_not_depend_on_workers_slices_or_fades() {
    let folder = Folder::new();
    let small = "shot --validate --radius 2 --levels 5 --size 160x90";
    folder.succeeds(&format!(
        "{small} --out a.png --threads 1 --slices 13 --fade 60 --report r.json"
    ));
    folder.succeeds(&format!("{small} --out b.png --threads 4 --slices 1 --fade 0 --min-limits"));
    assert!(folder.read("a.png") == folder.read("b.png"));
    let (size, pixels) = folder.png("a.png");
    assert!(size == (160, 90) && std::collections::HashSet::<_>::from_iter(pixels).len() > 1000);

    let report = folder.report();
    for stage in ["region", "chunk_data", "chunk_mesh", "lod_heightmap", "lod_mesh"] {
        assert!(report["stages"][stage]["ran"].as_u64().unwrap() > 0, "{stage}");
    }
    assert!((1..=14).contains(&report["draw_calls"].as_u64().unwrap()));
    assert!(
        (1..report["quads_resident"].as_u64().unwrap() / 2)
            .contains(&report["quads_drawn"].as_u64().unwrap())
    );
    assert!(
        report["gpu_pass_ms"]["shade"]["max"].as_f64().unwrap()
            <= report["gpu_ms"]["max"].as_f64().unwrap()
    );
}

#[test]
fn depth_image_of_a_plain_is_what_geometry_says_from_the_bottom_row_up() {
    let folder = Folder::new();
    let camera = "--pos -5,~10,-9 --look 90,0 --fov 90 --size 8x20 --view holes";
    folder.succeeds(&format!(
        "shot --generator flat --radius 2 --levels 4 {camera} --out a.png --depth a.pfm"
    ));
    let pfm = folder.read("a.pfm");
    let depths = pfm.strip_prefix(b"Pf\n8 20\n-1.0\n").unwrap().as_chunks().0;
    assert_eq!(depths.len(), 160);
    for (i, (bytes, pixel)) in depths.iter().zip(folder.png("a.png").1.iter().rev()).enumerate() {
        let slope = (9.5 - (i / 8) as f32) / 10.0;
        let expected = (10.0 / slope).max(0.0);
        // What a fiftieth of a pixel makes.
        let tolerance = expected * 0.002 / slope.abs();
        assert!(
            (f32::from_le_bytes(*bytes) - expected).abs() <= tolerance,
            "{i}: {}",
            f32::from_le_bytes(*bytes)
        );
        assert_eq!(*pixel == [255, 0, 255], expected == 0.0);
    }
}

#[test]
fn focus_draws_a_far_block_that_the_coarse_levels_leave_out() {
    let folder = Folder::new();
    folder.succeeds("edit --world w --generator void set -1,0,-900 bricks");
    let camera = "--pos -0.5,0.5,0 --look 0,0 --fov 1 --size 65x65 --view holes --radius 2";
    let sees_it = |focus: &str| {
        folder.succeeds(&format!("shot --world w {camera} --levels 4 --out a.png {focus}"));
        folder.png("a.png").1[32 * 65 + 32] != [255, 0, 255]
    };
    assert!(!sees_it("") && sees_it("--focus -49,48,-852"));
}

#[test]
fn hollow_tower_and_canyon_are_seen_from_3_km_where_they_stand() {
    let folder = Folder::new();
    let edits = "fill 3000,0,-60 3119,399,59 bricks\nfill 3001,0,-59 3118,398,58 air\n\
        fill 2560,-128,128 3583,-1,383 air";
    ends_with(0, &mut folder.fed("edit --world w --generator flat -", edits.as_bytes()));
    let eye = DVec3::new(0.0, 900.0, 0.0);
    for target in [DVec3::new(3000.0, 200.0, 0.0), DVec3::new(3300.0, -128.0, 280.0)] {
        let way = (target - eye).normalize();
        let [yaw, pitch] = [way.x.atan2(-way.z), way.y.asin()].map(f64::to_degrees);
        folder.succeeds(&format!(
            "shot --world w --radius 3 --levels 7 --pos 0,900,0 --look {yaw},{pitch} --fov 14 \
             --size 161x91 --view holes --out a.png --depth a.pfm"
        ));
        let pfm = folder.read("a.pfm");
        let depth =
            f32::from_le_bytes(pfm.as_rchunks().1.iter().rev().nth(161 * 91 / 2).copied().unwrap());
        // A voxel is 32 blocks wide there. Without the edits the two would be 800 and 400 off.
        assert!((f64::from(depth) - eye.distance(target)).abs() < 40.0, "{depth} to {target}");
        assert!(!folder.png("a.png").1.contains(&[255, 0, 255]));
    }
}

#[test]
fn camera_that_lies_on_the_ground_does_not_see_through_it() {
    let folder = Folder::new();
    folder.succeeds("shot --generator flat --radius 1 --levels 1 --pos 0,0,0 --look 0,-60 --size 32x32 --view holes --out a.png");
    assert!(!folder.png("a.png").1.contains(&[255, 0, 255]));
}

#[test]
fn textures_come_from_a_folder_and_the_more_exact_name_wins() {
    let folder = Folder::new();
    fs::create_dir(folder.path("t")).unwrap();
    let shot = "shot --generator flat --radius 1 --levels 1 --look 0,-90 --size 4x4 --view holes --out a.png --textures t";
    let save = |name: &str, width: u32, colour: [u8; 3]| {
        let mut encoder = png::Encoder::new(fs::File::create(folder.path(name)).unwrap(), width, 1);
        encoder.set_color(png::ColorType::Rgb);
        encoder.write_header().unwrap().write_image_data(&colour.repeat(width as usize)).unwrap();
    };
    fails(1, &mut folder.command(shot), &["no PNG", "grass"]);
    save("t/grass.png", 2, [0, 0, 255]);
    fails(1, &mut folder.command(shot), &["grass.png", "2x1", "square"]);
    save("t/grass.png", 1, [0, 0, 255]);
    save("t/Grass_top.PNG", 1, [255, 0, 0]);
    folder.succeeds(shot);
    assert!(folder.png("a.png").1.iter().all(|&[r, _, b]| r > 200 && b < 50));
}

#[test]
fn info_lists_the_devices_and_the_instruction_set() {
    let text = Folder::new().succeeds("info --gpu 0 --min-limits");
    for part in [farvox::Simd::detect().name(), "device 0: ", "indirect count: no", "in use: "] {
        assert!(text.contains(part), "{text}");
    }
}

#[test]
fn from_the_ground_at_most_a_tenth_of_the_quads_are_drawn() {
    let folder = Folder::new();
    folder.succeeds(
        "shot --view holes --size 640x360 --pos 0,~2,0 --look 90,0 --out a.png --report r.json",
    );
    let [drawn, resident] =
        ["quads_drawn", "quads_resident"].map(|name| folder.report()[name].as_u64().unwrap());
    assert!(drawn > 0 && drawn * 10 <= resident, "{drawn} of {resident}");
}
