//! A body on stairs, slabs, fences and ladders, and with a velocity of its own.

use farvox::{Body, glam::DVec3};

use crate::{queries::SHIFTS, site::Site};

const EAST: DVec3 = DVec3::new(4.0, 0.0, 0.0);

/// Tries each place in the world, at another frame rate.
fn courses() -> impl Iterator<Item = Course> {
    let rates = [60.0, 30.0, 500.0, 144.0, 10.0, 240.0];
    SHIFTS.into_iter().zip(rates).map(|(shift, fps)| {
        let site = Site::new(shift);
        Course { body: Body::new(site.offset() + 0.5), site, fps }
    })
}

struct Course {
    site: Site,
    body: Body,
    fps: f64,
}

impl Course {
    fn start(&mut self, feet: [f64; 3]) {
        self.body.move_to(self.site.offset() + DVec3::from(feet));
        self.run(DVec3::ZERO, false, 0.5);
    }

    fn run(&mut self, walk: DVec3, jump: bool, seconds: f64) {
        for _ in 0..(seconds * self.fps).round() as u32 {
            self.body.advance(&self.site.world, walk, jump, 1.0 / self.fps).unwrap();
        }
    }

    fn feet(&self) -> DVec3 {
        self.body.feet() - self.site.offset()
    }

    #[track_caller]
    fn assert_at(&self, feet: [f64; 3]) {
        assert!(self.feet().abs_diff_eq(feet.into(), 2e-3), "{} at {} fps", self.feet(), self.fps);
    }
}

#[test]
fn body_walks_up_slabs_and_stairs_with_half_a_step() {
    for mut it in courses() {
        it.site.set([1, 0, 0], "carpet");
        it.site.set([2, 0, 0], "slab");
        (0..3).for_each(|n| it.site.set([3 + n, n, 0], "stairs[facing=east]"));
        it.site.set([6, 2, 0], "slab[type=top]");
        it.site.fill([7, 0, 0], [7, 6, 0], "stone");
        it.body = it.body.with_step(0.5);
        it.start([2.5, 1.0, 0.5]);
        it.assert_at([2.5, 0.5, 0.5]);
        it.start([0.5, 0.0, 0.5]);
        it.run(EAST, false, 3.0);
        it.assert_at([6.7, 3.0, 0.5]);

        // From behind, stairs are a whole block high.
        it.site.set([1, 0, 3], "stairs[facing=west]");
        it.start([0.5, 0.0, 3.5]);
        it.run(EAST, false, 1.0);
        it.assert_at([0.7, 0.0, 3.5]);
    }
}

#[test]
fn body_neither_steps_nor_jumps_over_a_barrier_but_passes_an_open_one() {
    for mut it in courses() {
        for (state, top, side) in [
            ("fence[north=true,south=true]", "air", Some(6.0)),
            ("wall[north=low,south=low,up=false]", "air", Some(5.0)),
            ("gate[facing=east]", "air", Some(6.0)),
            ("door[facing=west]", "door[facing=west,half=upper]", Some(13.0)),
            ("gate[facing=east,open=true]", "air", None),
            ("door[facing=west,open=true]", "door[facing=west,half=upper,open=true]", None),
        ] {
            it.site.set([2, 0, 0], state);
            it.site.set([2, 1, 0], top);
            for jump in [false, true] {
                it.start([0.5, 0.0, 0.5]);
                it.run(EAST, jump, 2.0);
                it.run(DVec3::ZERO, false, 1.0);
                it.assert_at([side.map_or(8.5, |side: f64| 1.7 + side / 16.0), 0.0, 0.5]);
            }
        }
        it.site.set([0, 0, 4], "fence");
        it.start([0.5, 2.0, 4.5]);
        it.assert_at([0.5, 1.5, 4.5]);
    }
}

#[test]
fn body_climbs_a_ladder_and_slides_down_it() {
    for mut it in courses() {
        it.site.fill([2, 0, 0], [3, 4, 0], "stone");
        it.site.fill([4, 0, 0], [4, 9, 0], "stone");
        it.site.fill([1, 0, 0], [1, 4, 0], "ladder[facing=west]");
        for top in ["trapdoor[facing=west,half=top,open=true]", "ladder[facing=west]"] {
            it.site.set([1, 4, 0], top);
            it.start([0.5, 0.0, 0.5]);
            it.run(EAST, false, 4.0);
            it.assert_at([3.7, 5.0, 0.5]);
        }

        it.start([1.4, 4.5, 0.5]);
        assert!(it.body.is_on_ladder() && it.body.velocity().y == -3.0 && it.feet().y > 3.0);
        it.run(DVec3::ZERO, true, 0.5);
        assert!(it.feet().y > 4.4, "{}", it.feet());

        // Walking past its foot climbs nothing.
        it.start([1.4, 0.0, -0.5]);
        it.run(DVec3::Z, false, 1.0);
        it.assert_at([1.4, 0.0, 0.5]);
    }
}

#[test]
fn body_swims_in_waterlogged_blocks_and_wades_in_low_water() {
    for mut it in courses() {
        for (state, above, swims) in [
            ("ladder[waterlogged=true]", "air", true),
            ("ladder", "air", false),
            ("stream[level=1]", "air", true),
            ("stream[level=4]", "air", false),
            ("stream[level=4]", "water", true),
        ] {
            it.site.set([0, 0, 0], state);
            it.site.set([0, 1, 0], above);
            it.start([0.5, 0.0, 0.4]);
            assert_eq!(it.body.is_swimming(), swims, "{state} under {above}");
        }
    }
}

#[test]
fn body_takes_the_shortest_way_out_of_a_shape() {
    for mut it in courses() {
        for (state, from, to) in [
            ("carpet", [0.5, 0.5], [0.5, 0.0625, 0.5]),
            ("slab", [0.5, 0.5], [0.5, 0.5, 0.5]),
            ("door", [0.5, 0.7], [0.5, 0.0, 0.5125]),
            ("fence[north=true,south=true]", [0.6, 0.5], [0.925, 0.0, 0.5]),
            ("stairs", [0.5, 0.6], [0.5, 0.0, 1.3]),
        ] {
            it.site.set([0, 0, 0], state);
            let inside = Body::new(it.site.offset() + DVec3::new(from[0], 0.0, from[1]));
            let position = it.site.offset().as_ivec3();
            assert!(inside.collides_with(it.site.block([0; 3]), position));
            it.start([from[0], 0.0, from[1]]);
            it.assert_at(to);
            assert!(!it.body.collides_with(it.site.block([0; 3]), position));
        }
    }
}

#[test]
fn impulse_carries_a_body_as_far_as_friction_allows_and_a_wall_ends_it() {
    for mut it in courses() {
        it.start([0.5, 0.0, 0.5]);
        it.body.add_impulse(DVec3::new(8.0, 0.0, -4.0));
        it.body.add_impulse(DVec3::new(8.0, 0.0, -4.0));
        it.body.add_impulse(DVec3::NAN);
        assert_eq!(it.body.velocity(), DVec3::new(16.0, 0.0, -8.0));
        it.run(DVec3::ZERO, false, 2.0);
        it.assert_at([2.5, 0.0, -0.5]);
        assert_eq!(it.body.velocity(), DVec3::ZERO);

        // Half a second takes it to the top of its flight: 14² ÷ (2 × 28) blocks up.
        it.body.set_velocity(DVec3::Y * 14.0);
        it.run(DVec3::ZERO, true, 0.5);
        it.assert_at([2.5, 3.5, -0.5]);

        it.body = it.body.with_friction(0.0);
        it.site.fill([5, 0, -9], [5, 3, 9], "stone");
        it.start([0.5, 0.0, 0.5]);
        it.body.set_velocity(DVec3::new(f64::MAX, 0.0, 2.0));
        it.run(DVec3::ZERO, false, 1.0);
        it.assert_at([4.7, 0.0, 2.5]);
        assert_eq!(it.body.velocity(), DVec3::Z * 2.0);
    }
}
