//! Placing, removing and opening blocks, as a player's clicks do it.

use farvox::{
    Block, BlockKind, BuildPlan, Face, Family, Preset, Turn,
    glam::{DVec3, IVec3},
};

use crate::{queries::WATER, site::Site};

const NORTH: [f64; 3] = [0.0, -0.2, -1.0];
const EAST: [f64; 3] = [1.0, -0.2, 0.0];
const SOUTH: [f64; 3] = [0.0, -0.2, 1.0];
const WEST: [f64; 3] = [-1.0, -0.2, 0.0];
const SIDES: [(&str, Face); 4] =
    [("north", Face::NegZ), ("east", Face::PosX), ("south", Face::PosZ), ("west", Face::NegX)];

impl Site {
    fn carry_out(&mut self, plan: Option<BuildPlan>) -> bool {
        plan.map(|plan| self.world.edit(plan.edit()).unwrap()).is_some()
    }

    fn plan(&self, held: &str, point: [f64; 3], look: [f64; 3]) -> Option<BuildPlan> {
        let (look, stops) =
            (DVec3::from(look), |it: &Block| it.is_solid() || it.kind() == BlockKind::Plant);
        let hit = self.world.cast_ray(DVec3::from(point) - look * 0.05, look, 9.0, stops);
        self.world.plan_place(self.id(held), &hit.unwrap().unwrap(), look).unwrap()
    }

    /// Clicks on the surface at `point`.
    fn click(&mut self, held: &str, point: [f64; 3], look: [f64; 3]) -> bool {
        self.carry_out(self.plan(held, point, look))
    }

    /// Clicks on the floor.
    fn put(&mut self, held: &str, [x, z]: [i32; 2], look: [f64; 3]) -> bool {
        self.click(held, [f64::from(x) + 0.45, 0.0, f64::from(z) + 0.45], look)
    }

    fn remove(&mut self, at: [i32; 3]) -> bool {
        self.carry_out(self.world.plan_remove(at.into()).unwrap())
    }

    fn toggle(&mut self, at: [i32; 3], look: [f64; 3]) -> bool {
        self.carry_out(self.world.plan_toggle(at.into(), look.into()).unwrap())
    }

    #[track_caller]
    fn has(&self, at: [i32; 3], state: &str) {
        assert_eq!(
            self.block(at).state(),
            self.world.blocks().get(self.id(state)).unwrap().state()
        );
    }
}

#[test]
fn facing_and_half_follow_the_look_and_the_point_that_is_hit() {
    let mut site = Site::new(0);
    let pillar = Family::new(Block::new("pillar", [9; 3])).property("axis", ["y", "x", "z"]);
    let tilts = ["north", "east", "south", "west", "up", "down"];
    let piston = Family::new(Block::new("piston", [9; 3])).property("facing", tilts);
    let brand = Preset::Torch.apply(Block::new("a:soul_torch", [9; 3])).into();
    let sconce = Family::of(Preset::Torch, Block::new("a:soul_wall_torch", [9; 3]));
    let sconce = sconce.property("facing", &tilts[..4]);
    site.world.add_block(Block::new("a:soul_wall_torch", [9; 3])).unwrap();
    for family in [pillar, piston, brand, sconce, Family::new(Block::new("oven", [9; 3])).facing()]
    {
        site.world.add_family(&family).unwrap();
    }
    site.set([1, 0, 0], "stone");
    site.set([0, 1, 0], "stone");
    let (floor, ceiling) =
        (([0.5, 0.0, 0.5], [0.0, -1.0, 0.5]), ([0.5, 1.0, 0.5], [-0.5, 1.0, 0.0]));
    let (low, high) = (([1.0, 0.3, 0.5], EAST), ([1.0, 0.7, 0.5], EAST));
    for (held, (point, look), state) in [
        ("slab[type=double]", floor, "slab"),
        ("slab", ceiling, "slab[type=top]"),
        ("slab[waterlogged=true]", low, "slab"),
        ("slab", high, "slab[type=top]"),
        ("stairs[shape=inner_left]", floor, "stairs[facing=south]"),
        ("stairs", high, "stairs[facing=east,half=top]"),
        ("trapdoor[open=true]", floor, "trapdoor[facing=north]"),
        ("trapdoor", high, "trapdoor[facing=west,half=top]"),
        ("ladder", low, "ladder[facing=west]"),
        ("gate", low, "gate[facing=east]"),
        ("torch[facing=east]", floor, "torch"),
        ("torch", low, "torch[facing=west]"),
        ("a:soul_torch", low, "a:soul_wall_torch[facing=west]"),
        ("a:soul_wall_torch[facing=east]", floor, "a:soul_torch"),
        ("lantern", ceiling, "lantern[hanging=true]"),
        ("lantern[hanging=true]", floor, "lantern"),
        ("pillar", low, "pillar[axis=x]"),
        ("piston", floor, "piston[facing=up]"),
        ("oven", ceiling, "oven[facing=east]"),
        ("log", low, "log"),
    ] {
        assert!(site.click(held, point, look), "{held}");
        site.has([0; 3], state);
        assert!(site.remove([0; 3]) && !site.remove([0; 3]));
    }
    assert!(!site.put("door", [0, 0], NORTH), "there is no room for its upper half");
}

#[test]
fn slabs_double_layers_stack_plants_give_way_and_water_stays() {
    let mut site = Site::new(0);
    site.set([0; 3], "water");
    site.put("slab", [0, 0], NORTH);
    site.has([0; 3], "slab[waterlogged=true]");
    site.remove([0; 3]);
    site.has([0; 3], "water");
    site.put("slab", [0, 0], NORTH);
    site.click("slab", [0.5, 0.5, 0.5], NORTH);
    site.has([0; 3], "slab[type=double]");

    site.set([1, 0, 0], "slab[type=top]");
    assert!(!site.click("stone", [1.0, 0.2, 0.5], WEST));
    site.click("slab", [1.0, 0.2, 0.5], WEST);
    site.has([1, 0, 0], "slab[type=double]");

    site.set([3, 0, 0], "stream");
    site.put("slab", [3, 0], NORTH);
    site.has([3, 0, 0], "slab");
    site.set([5, 0, 0], "weed");
    site.click("slab", [5.0, 0.9, 0.5], EAST);
    site.has([5, 0, 0], "slab");

    (0..10).for_each(|n| _ = site.click("layer", [7.5, f64::from(n) / 8.0, 0.5], NORTH));
    site.has([7, 0, 0], "layer[layers=8]");
    site.has([7, 1, 0], "layer[layers=2]");
}

#[test]
fn doors_have_two_halves_that_pair_open_go_and_come_back_together() {
    let mut site = Site::new(0);
    site.click("door", [0.8, 0.0, 0.5], NORTH);
    site.click("door", [-0.2, 0.0, 0.5], NORTH);
    site.has([0, 0, 0], "door[hinge=right]");
    site.has([-1, 1, 0], "door[hinge=left,half=upper]");
    assert!(site.toggle([0, 1, 0], NORTH) && !site.toggle([0, -1, 0], NORTH));
    site.has([0, 0, 0], "door[hinge=right,open=true]");

    let removal = site.world.plan_remove(IVec3::Y).unwrap().unwrap();
    let receipt = site.world.edit(removal.edit().undoable()).unwrap();
    (0..2).for_each(|y| site.has([0, y, 0], "air"));
    site.world.edit(receipt.undo().unwrap()).unwrap();
    site.toggle([0, 0, 0], SOUTH);
    site.has([0, 1, 0], "door[hinge=right,half=upper]");

    site.put("gate", [4, 0], NORTH);
    site.toggle([4, 0, 0], SOUTH);
    site.has([4, 0, 0], "gate[facing=south,open=true]");
    assert!(site.world.plan_remove(IVec3::splat(900)).is_err());
}

#[test]
fn ring_of_stairs_is_a_roof_with_no_step_between_neighbours() {
    for (is_hip, seed) in [true, false].into_iter().flat_map(|hip| (0..6).map(move |n| (hip, n))) {
        let mut site = Site::new(0);
        let side = |(turn, look): (Turn, [f64; 3])| {
            let look = if is_hip { look } else { [-look[0], look[1], -look[2]] };
            (-2..2).map(move |x| (turn.vector(IVec3::new(x, 0, 2)), look))
        };
        let mut ring = Vec::from_iter(Turn::all().zip([NORTH, EAST, SOUTH, WEST]).flat_map(side));
        fastrand::Rng::with_seed(seed).shuffle(&mut ring);
        ring.iter().for_each(|&(at, look)| assert!(site.put("stairs", [at.x, at.z], look)));
        for (at, _) in ring {
            for [x, z] in [[-0.25, -0.25], [-0.25, 0.25], [0.25, -0.25], [0.25, 0.25]] {
                let from_middle = at.as_dvec3() + DVec3::new(x, 0.0, z);
                let is_inside = from_middle.abs().max_element() < 2.0;
                let above = (from_middle + 0.5).with_y(2.0);
                let hit = site.world.cast_ray(above, DVec3::NEG_Y, 9.0, Block::is_solid).unwrap();
                let height = if is_inside == is_hip { 1.0 } else { 0.5 };
                assert_eq!(hit.unwrap().point().y, height, "{}", site.block(at).state());
            }
        }
    }
}

#[test]
fn joins_are_right_after_any_order_of_placing_and_removing() {
    let (mut site, mut rng, mut joined) = (Site::new(0), fastrand::Rng::with_seed(4), 0);
    for _ in 0..400 {
        let [x, z] = [rng.i32(0..4), rng.i32(0..4)];
        if !site.remove([x, 0, z]) || rng.bool() {
            let held = rng.choice(["fence", "wall", "pane", "gate", "stone", "slab"]).unwrap();
            assert!(site.put(held, [x, z], rng.choice([NORTH, EAST, SOUTH, WEST]).unwrap()));
        }
        for at in (0..16).map(|n| IVec3::new(n % 4, 0, n / 4)) {
            let block = site.block(at);
            for (key, side) in SIDES.into_iter().filter(|side| block.property(side.0).is_some()) {
                let other = site.block(at + side.normal());
                let spans_x = matches!(other.property("facing"), Some("north" | "south"));
                let expected = match (block.name(), other.name()) {
                    (_, "stone") | ("fence", "fence") | ("wall" | "pane", "wall" | "pane") => true,
                    ("fence" | "wall", "gate") => spans_x == (side.axis() == 0),
                    _ => false,
                };
                let is_joined = matches!(block.property(key), Some("true" | "low"));
                assert_eq!(is_joined, expected, "{} beside {}", block.state(), other.state());
                joined += usize::from(expected);
            }
        }
    }
    assert!(joined > 1000, "{joined}");
}

#[test]
fn wall_has_posts_at_its_ends_and_grows_to_carry_what_is_on_it() {
    let mut site = Site::new(0);
    (0..3).for_each(|x| _ = site.put("wall", [x, 0], NORTH));
    site.put("gate", [3, 0], NORTH);
    site.has([0, 0, 0], "wall[east=low]");
    site.has([2, 0, 0], "wall[east=low,west=low,up=false]");
    site.has([3, 0, 0], "gate[in_wall=true]");
    for (held, under) in [
        ("torch", "wall[east=low,west=low]"),
        ("stone", "wall[east=tall,west=tall,up=false]"),
        ("wall", "wall[east=low,west=low]"),
    ] {
        site.click(held, [1.5, 0.875, 0.5], NORTH);
        site.has([1, 0, 0], under);
        site.remove([1, 1, 0]);
        site.has([1, 0, 0], "wall[east=low,west=low,up=false]");
    }
}

#[test]
fn other_properties_stay_and_a_missing_state_gives_way_to_the_nearest() {
    let mut site = Site::new(0);
    let water = site.world.blocks().get(WATER).unwrap().clone();
    let of = |preset, name| Family::of(preset, Block::new(name, [9; 3]));
    for family in [
        of(Preset::Door, "iron").property("powered", ["false", "true"]).waterlogged(&water),
        of(Preset::Door, "stuck").property("open", ["false"]).property("facing", ["east"]),
        of(Preset::Slab, "thin").property("type", ["bottom"]),
        of(Preset::Fence, "rail").property("east", ["false"]),
    ] {
        site.world.add_family(&family).unwrap();
    }
    site.set([0; 3], "water");
    site.put("iron[powered=true]", [0, 0], NORTH);
    site.toggle([0; 3], NORTH);
    site.has([0, 0, 0], "iron[powered=true,open=true,waterlogged=true]");
    site.has([0, 1, 0], "iron[powered=true,open=true,half=upper]");

    assert!(site.put("stuck", [2, 0], NORTH) && !site.toggle([2, 0, 0], NORTH));
    site.has([2, 1, 0], "stuck[half=upper]");
    site.put("thin", [4, 0], NORTH);
    site.click("thin", [4.5, 0.5, 0.5], NORTH);
    site.has([4, 1, 0], "thin");

    site.set([6, 0, 4], "rail[north=true]");
    [7, 5].into_iter().for_each(|x| _ = site.put("rail", [x, 4], NORTH));
    site.has([6, 0, 4], "rail[north=true,west=true]");
    site.has([5, 0, 4], "rail");
}
