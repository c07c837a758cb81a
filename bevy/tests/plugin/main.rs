//! The plug-in in whole apps. Those that draw need a Vulkan driver.

mod apps;
mod depth;
mod physics;
mod pictures;
mod worlds;

#[test]
fn the_minimal_example_has_at_most_thirty_lines() {
    assert!(include_str!("../../examples/minimal.rs").lines().count() <= 30);
}
