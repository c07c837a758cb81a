//! Runs the licence check on this workspace.

#[test]
fn every_dependency_of_a_published_crate_has_an_allowed_licence() {
    let mut check = std::process::Command::new(env!("CARGO_BIN_EXE_farvox-checks"));
    assert!(check.arg("licences").status().unwrap().success());
}
