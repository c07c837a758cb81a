//! `farvox fly`.

use std::fs;

use crate::run::*;

const SMALL: &str = "fly --radius 2 --levels 3 --report r.json";

#[test]
fn every_route_flies_without_vulkan_and_reports_what_applies() {
    let folder = Folder::new();
    for route in ["line", "circle", "zigzag", "climb", "teleport"] {
        let arguments = format!(
            "{SMALL} --renderer none --pos -5,~9,-9 --seconds 0.25 --speed 400 --threads 3 --route {route}"
        );
        let (summary, _) = ends_with(0, without_drivers(&mut folder.command(&arguments)));
        assert!(summary.contains("update_cpu_ms"));

        let report = folder.report();
        let number =
            |name: &str| report[name].as_f64().unwrap_or_else(|| panic!("{name} in {report}"));
        let flown = if route == "teleport" { 1e5 * number("frames") } else { 100.0 };
        assert!(
            (number("blocks_flown") - flown).abs() < 1e-6 && number("frames") <= 15.0,
            "{report}"
        );
        assert!(number("seconds") >= 0.25 && number("first_horizon_ms") <= number("settle_ms"));
        assert_eq!([number("threads"), number("view_distance_blocks")], [3.0, 512.0]);
        assert!(number("peak_rss_bytes") > number("voxel_bytes").max(1e6));
        for name in ["update_cpu_ms", "update_wall_ms", "anchor_lag_chunks", "jobs_pending"] {
            assert!(
                ["min", "p01", "p50", "p99", "max"]
                    .map(|at| report[name][at].as_f64().unwrap())
                    .is_sorted()
            );
        }
        for name in ["device", "render_cpu_ms", "gpu_ms", "quads_drawn", "draw_calls"] {
            assert!(report.get(name).unwrap().is_null(), "{name}");
        }
    }
}

#[test]
fn full_detail_ends_where_nothing_is_drawn() {
    let folder = Folder::new();
    let fly = |options: &str| {
        folder.succeeds(&format!("{SMALL} --renderer none --seconds 0.2 {options}"));
        let report = folder.report();
        assert!((0.0..1.1).contains(&report["flight_busy_share"].as_f64().unwrap()));
        report["full_detail_blocks"]["max"].as_f64().unwrap()
    };
    assert_eq!(fly("--route teleport"), 0.0);
    // Five chunks are drawn along each axis, and there is no coarse node at all.
    assert!(
        (79.9..=80.0).contains(&fly("--levels 0 --generator void --pos 16,16,16 --speed 0.01"))
    );
}

#[test]
fn flight_stops_at_the_edge_of_the_world() {
    let folder = Folder::new();
    folder.succeeds(&format!(
        "{SMALL} --renderer none --pos 1073741800,~5,-1073741824 --seconds 0.2 --speed 1000"
    ));
    assert!((folder.report()["blocks_flown"].as_f64().unwrap() - 24.0).abs() < 1e-3);
}

#[test]
fn cold_flight_saves_every_other_frame_without_a_hole_and_plots_itself() {
    let folder = Folder::new();
    let camera = "--size 64x48 --view holes --pos 0,~20,0 --look 0,-80";
    folder.succeeds(&format!(
        "{SMALL} {camera} --validate --cold --seconds 1 --frames f/g --every 2 --plot p.svg"
    ));
    let frames = folder.report()["frames"].as_u64().unwrap() as usize;
    assert_eq!(fs::read_dir(folder.path("f/g")).unwrap().count(), frames.div_ceil(2));
    for frame in (0..frames).step_by(2) {
        assert!(!folder.png(&format!("f/g/frame-{frame:06}.png")).1.contains(&[255, 0, 255]));
    }
    let svg = String::from_utf8(folder.read("p.svg")).unwrap();
    assert!(
        ["<svg", "<polyline", "update, CPU", "Device (ms)", "lod_mesh"]
            .iter()
            .all(|part| svg.contains(part))
    );
}

#[test]
fn cold_flights_on_the_other_routes_have_no_hole() {
    for route in ["circle", "zigzag", "climb"] {
        let folder = Folder::new();
        let camera = "--size 96x54 --view holes --pos -900,~30,-4000 --look 40,-62 --seed 2";
        folder.succeeds(&format!(
            "fly --radius 2 --levels 7 {camera} --route {route} --speed 1200 --cold --seconds 1 --frames f --every 1"
        ));
        let frames: Vec<_> =
            fs::read_dir(folder.path("f")).unwrap().map(|frame| frame.unwrap().path()).collect();
        assert!(!frames.is_empty());
        for frame in frames {
            assert!(
                !folder.png(frame.to_str().unwrap()).1.contains(&[255, 0, 255]),
                "{route} {frame:?}"
            );
        }
    }
}
