//! Things that move.

use farvox::WORLD_LIMIT;
use farvox_render_vk::{Culling, Daylight, Error, Instance, Mode, Model, ModelId, View};
use glam::{DVec3, Mat3, Quat, UVec3, Vec3, dvec3, vec3};

use crate::{
    light::{IN_ROOM, brightest, build_room, fill, flat},
    rig::*,
};

fn add_cube(rig: &mut Rig, colour: [u8; 3]) -> ModelId {
    rig.renderer
        .add_model(&Model::from_boxes([(Vec3::splat(-0.5), Vec3::splat(0.5), colour)]).unwrap())
        .unwrap()
}

/// How far along `ray` it meets the cube of side 1 that `transform` has put at `centre`.
fn meets(ray: DVec3, centre: DVec3, transform: Mat3) -> Option<f64> {
    let back = transform.as_dmat3().inverse();
    let [a, b] = [-0.5, 0.5].map(|side| (side + back * centre) / (back * ray));
    let (enters, leaves) = (a.min(b).max_element(), a.max(b).min_element());
    (enters > 0.0 && enters < leaves).then_some(enters)
}

#[test]
fn instances_are_where_a_ray_cast_finds_them_also_at_the_edge_of_the_world() {
    let (mut rig, mut rng) = (Rig::new(flat(1, 0)), fastrand::Rng::with_seed(1));
    let voxels =
        (0..40 * 40 * 40).map(|n| (UVec3::new(n / 1600, n % 40, n / 40 % 40) + 7, [200, 0, 0]));
    let of_voxels = Model::from_voxels(voxels, 1.0 / 40.0).unwrap();
    assert!(of_voxels.triangle_count() <= 48);
    // The second stands on its origin.
    let models = [
        (add_cube(&mut rig, [0, 200, 0]), 0.0),
        (rig.renderer.add_model(&of_voxels).unwrap(), 0.5),
    ];
    let mut random = || vec3(rng.f32(), rng.f32(), rng.f32()) - 0.5;
    let cubes = Vec::from_iter((0..40).map(|_| {
        let transform = Mat3::from_quat(Quat::from_scaled_axis(random() * 9.0))
            * Mat3::from_diagonal(random() * 5.0);
        ((random() * 24.0 - Vec3::Z * 16.0).as_dvec3(), transform)
    }));
    let pictures = [0.0, f64::from(WORLD_LIMIT) - 64.0, 64.0 - f64::from(WORLD_LIMIT)].map(|far| {
        let view = rig.settle(dvec3(far + 0.25, 500.5, far + 0.75), Mode::Holes);
        let instances =
            cubes.iter().zip(models.iter().cycle()).map(|(&(at, transform), &(model, middle))| {
                Instance::new(model, view.eye + at - (transform.y_axis * middle).as_dvec3())
                    .with_transform(transform)
            });
        rig.renderer.set_instances(&Vec::from_iter(instances)).unwrap();
        let picture = rig.picture(&view);
        let (mut hits, mut wrong) = (0, 0);
        for (at, &depth) in centres().zip(picture.distances()) {
            let nearest = cubes
                .iter()
                .filter_map(|&(centre, it)| meets(ray(&view, at), centre, it))
                .reduce(f64::min);
            hits += usize::from(nearest.is_some());
            wrong += usize::from(
                (nearest.unwrap_or(0.0) - f64::from(depth)).abs() > 0.02 + rig.grid_step(),
            );
        }
        assert!(
            hits > 1500 && (wrong as f64) < hits as f64 * (0.005 + rig.grid_step()),
            "{wrong} of {hits} at {far}"
        );
        picture
    });
    assert!(
        pictures.iter().all(|it| pixels(it)
            .iter()
            .zip(pixels(&pictures[0]))
            .filter(|(a, b)| a != b)
            .count()
            < 5)
    );
}

#[test]
fn model_takes_the_voxel_light_and_its_tint_and_casts_and_takes_shadows() {
    let mut rig = Rig::new(flat(2, 1));
    let cube = add_cube(&mut rig, [255; 3]);
    build_room(&mut rig);
    let ahead = Instance::new(cube, IN_ROOM - DVec3::Z * 3.0);
    rig.renderer.set_instances(&[ahead]).unwrap();
    let view = rig.settle(IN_ROOM, Mode::Shaded);
    assert!(brightest(&rig.picture(&view)) < 20);
    fill(&mut rig, [0, 29, 2], [0, 29, 2], "red_lamp");
    rig.settle(IN_ROOM, Mode::Shaded);
    let [red, green, _] = middle(&rig.picture(&view));
    assert!(red > 100 && green < 30, "{red} {green}");

    let mut view = turned(rig.settle(dvec3(40.0, 6.0, 0.0), Mode::Shaded), 0.0, -90.0);
    view.hour = 12.0;
    let below = Instance::new(cube, dvec3(40.0, 1.0, 0.0));
    let shade =
        Instance::new(cube, dvec3(40.0, 1.0, 0.0) + view.daylight().to_light().as_dvec3() * 12.0);
    let shade = shade.with_scale(Vec3::splat(4.0));
    let [ground, shaded_ground, top, shaded_top, tinted] =
        [&[][..], &[shade], &[below], &[below, shade], &[below.with_tint([0, 0, 255])]].map(
            |instances| {
                rig.renderer.set_instances(instances).unwrap();
                middle(&rig.picture(&view))
            },
        );
    assert!(shaded_ground[1] + 15 < ground[1] && shaded_top[0] + 25 < top[0], "{ground:?} {top:?}");
    assert!(tinted[0] < 20 && tinted[2] > 200, "{tinted:?}");
}

#[test]
fn plain_values_give_the_colour_that_a_model_has_at_any_hour_and_distance() {
    let mut rig = Rig::new(flat(1, 0).light(false));
    let cube = add_cube(&mut rig, [255; 3]);
    let mut view = rig.plain_view(dvec3(0.0, 300.0, 0.0));
    for (hour, far, yaw) in
        [(10.0, 5.0, 0.0), (7.0, 9_000.0, 90.0), (17.5, 30_000.0, 90.0), (0.0, 4_000.0, 180.0)]
    {
        (view.hour, view.yaw, view.distance) = (hour, yaw, 65_536.0);
        let forward = view.axes()[2];
        let wall =
            Instance::new(cube, view.eye + forward * far * 1.5).with_scale(Vec3::splat(far as f32));
        rig.renderer.set_instances(&[wall]).unwrap();
        let haze = view.haze(view.eye + forward * far);
        let colour = Daylight::tone_map(
            view.daylight().on_surface(-forward.as_vec3()) * haze.through + haze.added,
        );
        let (expected, found) =
            ((1.055 * colour.powf(1.0 / 2.4) - 0.055) * 255.0, middle(&rig.picture(&view)));
        assert!(
            (expected - Vec3::from(found.map(f32::from))).abs().max_element() < 3.0,
            "{expected} {found:?}"
        );
    }
}

#[test]
fn ten_thousand_instances_take_five_draws_and_culling_them_changes_no_pixel() {
    let mut rig = Rig::new(flat(2, 2));
    let cubes = [[200, 0, 0], [0, 0, 200], [200, 200, 0]].map(|colour| add_cube(&mut rig, colour));
    fill(&mut rig, [-40, 0, -30], [40, 12, -30], "stone");
    let at = |n: usize| dvec3((n / 100) as f64 - 49.6, 0.3, (n % 100) as f64 - 49.7) * 2.0;
    rig.renderer
        .set_instances(&Vec::from_iter((0..10_000).map(|n| Instance::new(cubes[n % 3], at(n)))))
        .unwrap();
    let mut view = rig.settle(dvec3(0.0, 5.0, 0.0), Mode::Shaded);
    let [all, in_view, seen] =
        [Culling::None, Culling::Frustum, Culling::Occlusion].map(|culling| {
            view.culling = culling;
            rig.frame(&view);
            rig.frame(&view)
        });
    assert_eq!((differing(&all.0, &in_view.0), differing(&all.0, &seen.0)), (0, 0));
    let counts = [all.1, in_view.1, seen.1].map(|stats| stats.instances_drawn);
    assert!(counts[0] == 10_000 && counts[1] < 3_000 && counts[2] < counts[1] / 2, "{counts:?}");
    assert_eq!(seen.1.model_draw_calls, 5);
}

#[test]
fn bad_models_and_instances_are_refused_and_a_removed_model_is_gone() {
    let triangle = |corner| ([Vec3::ZERO, Vec3::X, corner], [0; 3]);
    for model in [
        Model::from_boxes([]),
        Model::from_voxels([], 1.0),
        Model::from_triangles([triangle(Vec3::NAN)]),
        Model::from_triangles(std::iter::repeat(triangle(Vec3::Y))),
        Model::from_voxels([(UVec3::ZERO, [0; 3]), (UVec3::MAX, [0; 3])], 1.0),
        Model::from_voxels([(UVec3::ZERO, [0; 3])], f32::INFINITY),
    ] {
        assert!(matches!(model, Err(Error::BadModel { .. })), "{model:?}");
    }
    let (mut rig, view) = (Rig::new(flat(1, 0)), View::new(DVec3::ZERO));
    let (old, at) = (add_cube(&mut rig, [255; 3]), DVec3::NEG_Z * 3.0);
    rig.renderer.set_instances(&[Instance::new(old, at)]).unwrap();
    assert_eq!(rig.frame(&view).1.instances_drawn, 1);
    rig.renderer.remove_model(old);
    let new = add_cube(&mut rig, [255; 3]);
    rig.renderer.remove_model(old);
    assert_eq!(rig.frame(&view).1.instances_drawn, 0);
    let good = Instance::new(new, at);
    for bad in [
        Instance::new(old, at),
        Instance::new(new, DVec3::NAN),
        Instance::new(new, at * 1e12),
        good.with_scale(Vec3::NAN),
    ] {
        assert!(matches!(
            rig.renderer.set_instances(&[good, bad]),
            Err(Error::BadInstance { index: 1, .. })
        ));
        assert_eq!(rig.frame(&view).1.instances_drawn, 0);
    }
    rig.renderer.set_instances(&[good, good.with_scale(Vec3::ZERO)]).unwrap();
    assert!(
        (rig.picture(&view).distances()[(SIZE[0] * (SIZE[1] + 1) / 2) as usize] - 2.5).abs()
            < 0.001
    );
}
