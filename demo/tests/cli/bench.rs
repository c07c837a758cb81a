//! `farvox bench`.

use crate::run::*;

#[test]
fn table_and_report_have_the_same_figures_of_each_view_and_pass() {
    let folder = Folder::new();
    let small = "--radius 1 --levels 1 --size 32x18 --quality low --threads 2";
    let table = folder.succeeds(&format!("bench {small} --time-limit 2 --report r.json"));
    let report = folder.report();
    let cell = |row: &str, column: usize| {
        let line = table.lines().find(|line| line.starts_with(&format!("| {row} ")));
        line.unwrap_or_else(|| panic!("no {row} in\n{table}")).split('|').nth(column + 2).unwrap()
    };
    assert!(table.contains(report["device"].as_str().unwrap()) && table.contains("--size 32x18"));
    let views = report["views"].as_array().unwrap();
    assert!(views[0]["gpu_ms"].as_f64().unwrap() > 0.0);
    for (column, view) in views.iter().enumerate() {
        assert_eq!(cell("quads drawn", column).trim(), view["quads_drawn"].to_string());
        let passes = view["passes"].as_array().unwrap();
        assert_eq!(passes.len(), 9);
        for pass in passes {
            let shown = cell(pass["name"].as_str().unwrap(), column).trim();
            assert_eq!(shown, format!("{:.2}", pass["ms"].as_f64().unwrap()));
        }
    }
    // No flight of 16,000 blocks fits into that time.
    assert_eq!(report["top_speeds"][1]["workers"], 2);
    assert!(
        report["top_speeds"][1]["blocks_per_second"].is_null() && table.contains("--time-limit")
    );
}

#[test]
fn without_a_device_it_says_how_to_go_on_and_flies() {
    let folder = Folder::new();
    fails(1, without_drivers(&mut folder.command("bench")), &["bench --renderer none"]);
    let flights = "bench --renderer none --radius 1 --levels 0 --threads 1 --time-limit 5";
    ends_with(0, without_drivers(&mut folder.command(&format!("{flights} --report r.json"))));
    let (report, speeds) = (folder.report(), ["blocks_per_second", "failed_blocks_per_second"]);
    assert!(report["device"].is_null());
    assert!(speeds.iter().any(|&field| report["top_speeds"][0][field] == 3500.0), "{report}");
}
