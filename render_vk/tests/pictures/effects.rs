//! Smoothing, mirrors, haze, the wireframe, and a user's own drawing.

use farvox::World;
use farvox_render_vk::{Mode, Picture, Quality, View, ash::vk};
use glam::{DVec3, IVec3};

use crate::rig::*;

#[test]
fn slanted_edge_is_smoothed_and_high_quality_comes_nearer_to_its_true_coverage() {
    let mut rig = Rig::new(small(|p| if p.y == -1 && p.x < 0 { STONE } else { AIR }));
    let mut view = turned(rig.settle(DVec3::new(0.0, 5.0, 0.0), Mode::Levels), 8.0, -90.0);
    // The floor's quads grow, so its edge is drawn that much further out.
    let edge = 3.0 * rig.grid_step() * pixel_width(&view);
    let coverage = |[x, y]: [f64; 2], side: u32| {
        let offset = |n: u32| (f64::from(n) + 0.5) / f64::from(side) - 0.5;
        let points = (0..side * side).map(|n| [x + offset(n % side), y + offset(n / side)]);
        points.filter(|&point| ray(&view, point).x < edge).count() as f64 / f64::from(side * side)
    };
    let truth = Vec::from_iter(centres().map(|point| coverage(point, 8)));
    let jagged: f64 =
        centres().zip(&truth).map(|(point, t)| (coverage(point, 1) - t).powi(2)).sum();
    let [low, high] = [Quality::Low, Quality::High].map(|quality| {
        view.quality = quality;
        let picture = rig.picture(&view);
        let linear = |pixel: [u8; 3]| ((f64::from(pixel[0]) / 255.0 + 0.055) / 1.055).powf(2.4);
        let [floor, sky] = [0, SIZE[0] as usize - 1].map(|x| linear(pixels(&picture)[x]));
        let shares = pixels(&picture).iter().map(|&pixel| (linear(pixel) - sky) / (floor - sky));
        shares.zip(&truth).map(|(share, truth)| (share - truth).powi(2)).sum::<f64>()
    });
    assert!(low < 0.7 * jagged && high < 0.7 * low, "{jagged} {low} {high}");
}

#[test]
fn water_mirrors_a_tower_below_it_except_at_low_quality() {
    let mut rig = Rig::new(small(|p| match p.to_array() {
        [-3..3, ..8, -40..-36] => RED,
        [_, ..0, _] => WATER,
        _ => AIR,
    }));
    let mut view = rig.plain_view(DVec3::new(0.0, 1.5, 0.0));
    view.fov = 30.0;
    // How much redder the water is where the tower's image falls than beside that.
    let redness = |picture: Picture| {
        let red = |x: usize| {
            (78..92)
                .map(|y| pixels(&picture)[y * 192 + x])
                .map(|[r, _, b]| i32::from(r) - i32::from(b))
                .sum::<i32>()
                / 14
        };
        red(96) - red(30)
    };
    let low = redness(rig.picture(&view));
    view.quality = Quality::Medium;
    let medium = redness(rig.picture(&view));
    assert!(low < 20 && medium > 60, "{low} {medium}");
}

#[test]
fn haze_grows_with_distance_and_the_end_of_the_range_is_sky() {
    let wall = Model(|p: IVec3| if p.z < 0 { RED } else { AIR });
    let mut rig = Rig::new(World::builder(wall).radius(1).levels(3));
    let mut view = rig.plain_view(DVec3::new(0.0, 0.0, 5.0));
    view.fov = 1.0;
    let blues = [100.0, 2_000.0, 20_000.0].map(|distance| {
        view.eye.z = distance;
        middle(&rig.picture(&view))[2]
    });
    assert!(blues[0] + 15 < blues[1] && blues[1] + 15 < blues[2], "{blues:?}");
    view.distance = 20_000.0;
    let faded = rig.picture(&view);
    rig.renderer.clear();
    let sky = middle(&rig.picture(&view));
    assert!(faded.distances()[faded.distances().len() / 2 + 96] > 0.0);
    assert!(middle(&faded).iter().zip(sky).all(|(a, b)| a.abs_diff(b) <= 2), "{sky:?}");
}

#[test]
fn wireframe_darkens_the_edges_of_quads_and_nothing_else() {
    let mut rig = Rig::new(small(|p| if p.y < 0 { STONE } else { AIR }));
    let mut view = turned(rig.settle(DVec3::new(3.0, 30.0, 2.0), Mode::Levels), 0.0, -90.0);
    view.wireframe = true;
    let (picture, mut lines) = (rig.picture(&view), 0);
    let pixel_size = 30.0 * pixel_width(&view);
    // A line starts at the edge of the grown quad.
    let unsure = (0.6 - 4.0 * rig.grid_step()).min(0.5)..0.7;
    for (point, pixel) in centres().zip(pixels(&picture)) {
        // A flat floor has one quad for each chunk.
        let at = (view.eye + ray(&view, point) * 30.0) / 32.0;
        let from_edge = (at - at.round()).abs().with_y(1.0).min_element() * 32.0 / pixel_size;
        assert!(unsure.contains(&from_edge) || (pixel[0] < 150) == (from_edge < 0.5), "{point:?}");
        lines += usize::from(pixel[0] < 150);
    }
    assert!(lines as f64 > 510.0 * (0.6 - 3.0 * rig.grid_step()), "{lines}");
}

#[test]
fn own_commands_write_to_the_colour_and_the_depth_that_hold_the_terrain() {
    let mut rig = Rig::new(small(|p| if p.y < 0 { STONE } else { AIR }));
    let view = turned(rig.plain_view(DVec3::new(0.0, 5.0, 0.0)), 0.0, -90.0);
    let (plain, device) = (rig.picture(&view), rig.gpu.raw().2.clone());
    let paint_left_half = |commands, extent: vk::Extent2D| {
        let rect = vk::Extent2D { width: extent.width / 2, ..extent }.into();
        let color = vk::ClearColorValue { float32: [1.0, 0.0, 1.0, 1.0] };
        let depth_stencil = vk::ClearDepthStencilValue { depth: View::NEAR / 2.0, stencil: 0 };
        let clears = [
            (vk::ImageAspectFlags::COLOR, vk::ClearValue { color }),
            (vk::ImageAspectFlags::DEPTH, vk::ClearValue { depth_stencil }),
        ];
        let clears = clears.map(|(aspect_mask, clear_value)| vk::ClearAttachment {
            aspect_mask,
            color_attachment: 0,
            clear_value,
        });
        let area = [vk::ClearRect { rect, base_array_layer: 0, layer_count: 1 }];
        // SAFETY: recording in a rendering scope that has both attachments, and is this large.
        unsafe { device.cmd_clear_attachments(commands, &clears, &area) };
    };
    rig.renderer.draw_with(&view, SIZE, paint_left_half).unwrap();
    let painted = rig.renderer.capture().unwrap();
    for (n, [x, _]) in centres().enumerate() {
        let at = |picture| (pixels(picture)[n], Picture::distances(picture)[n]);
        assert_eq!(
            at(&painted),
            if x < f64::from(SIZE[0] / 2) { (MAGENTA, 2.0) } else { at(&plain) }
        );
    }
}
