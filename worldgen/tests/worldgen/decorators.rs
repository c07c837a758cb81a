//! Decorators, and the check of generators.

use std::{
    collections::BTreeSet,
    sync::atomic::{AtomicU32, Ordering},
};

use farvox::{
    Area, Block, BlockId, Blocks, Bounds, Edit, Editor, Generator, Identity, NodePos, Patch, Probe,
    Survey, Turn, Volume,
    glam::{IVec2, IVec3, UVec3, ivec2, ivec3, uvec3},
    jobs::Pool,
};
use farvox_worldgen::{
    Caves, Cover, Decorated, Flat, GeneratorFaultKind as Kind, HeightField, Ore, Part, Scatter,
    Structure, Terrain, Void, blocks, check_generator,
};

use crate::{
    contract::{assert_pure, filled, open_nodes},
    probe::{level, node_at, voxels},
};

fn id(name: &str) -> BlockId {
    blocks().find(name).unwrap()
}

/// Walls of bricks under a flat roof of planks, with a mark that shows its turn.
fn house() -> Patch {
    let cell = |UVec3 { x, y, z }| match y {
        7 if (x, z) == (1, 0) => "snow",
        7 => "planks",
        _ if x % 11 == 0 || z % 8 == 0 => "bricks",
        _ => "air",
    };
    Patch::from_fn(uvec3(12, 8, 9), |at| Some(id(cell(at)))).unwrap()
}

fn built(patch: Patch) -> Structure {
    Structure::builder(patch).foundation(id("stone_bricks")).build(&blocks()).unwrap()
}

fn tree() -> Structure {
    let cell = |at: UVec3| match at.y {
        3.. => Some(id("maple_leaves")),
        _ => (at.x == 2 && at.z == 2).then(|| id("oak_log")),
    };
    Structure::builder(Patch::from_fn(uvec3(5, 8, 5), cell).unwrap()).build(&blocks()).unwrap()
}

fn plain(base: impl Generator) -> Decorated {
    Decorated::new(base, Identity::new("test").with_seed(3))
}

fn with_everything(base: impl Generator) -> Decorated {
    let path = Patch::from_fn(uvec3(3, 2, 40), |at| Some(id(["gravel", "air"][at.y as usize])));
    let path = Structure::builder(path.unwrap()).anchor(uvec3(1, 1, 20)).draped().build(&blocks());
    let (path, house) = (path.unwrap(), built(house()));
    let hamlet = Scatter::groups(200, 40, move |site| {
        let houses =
            [-25, 9, 30].into_iter().map(|x| ivec2(x, 12)).filter(|&at| site.is_clear(at, 2));
        houses
            .map(|at| Part::new(&house, at))
            .chain([Part::new(&path, IVec2::ZERO).turned(Turn::LEFT)])
            .collect()
    });
    plain(base)
        .caves(Caves::new(-60..-10).lake(id("water"), -45).on_ceiling(id("glass"), 0.1))
        .ore(Ore::new(id("slate"), id("stone"), 2..40).radius(3.0))
        .cover(Cover::new(id("red_flower"), 0.5).in_patches(16))
        .scatter(Scatter::new([tree()], 11).chance(0.6).max_slope(0.6))
        .scatter(hamlet)
}

fn hills() -> HeightField {
    HeightField::new(|x, z| 20.0 + 30.0 * (x / 70.0).sin() * (z / 90.0).cos())
}

/// A generator whose surveys do not tell their ground.
struct Silent<G>(G);
struct SilentSurvey(Box<dyn Survey>);

impl<G: Generator> Generator for Silent<G> {
    fn blocks(&self) -> Blocks {
        self.0.blocks()
    }

    fn survey(&self, area: Area) -> Box<dyn Survey> {
        assert!(area.size() <= 128);
        Box::new(SilentSurvey(self.0.survey(area)))
    }
}

impl Survey for SilentSurvey {
    fn bounds(&self, column: Area) -> Bounds {
        self.0.bounds(column)
    }

    fn fill(&self, volume: &mut Volume) {
        self.0.fill(volume);
    }
}

#[test]
fn decorated_land_keeps_the_rules_on_any_base_and_at_the_edge_of_the_world() {
    let spawn = Terrain::new(1).spawn().position().as_ivec3();
    let cases = [
        (with_everything(hills()), ivec3(0, 0, 0)),
        (with_everything(Terrain::new(1)), spawn),
        (with_everything(Silent(hills())), ivec3(-700, 0, 300)),
        (with_everything(Flat), ivec3((1 << 30) - 900, 0, 900 - (1 << 30))),
    ];
    for (land, near) in cases {
        let site = land.sites_near(1, ivec2(near.x, near.z), 800)[0];
        check_generator(&land, ivec3(site.x, near.y, site.y)).unwrap();
        for node in (0..5).flat_map(|index| open_nodes(&land, node_at(level(index), site))) {
            assert_pure(&land, node, IVec3::X);
        }
    }
    check_generator(&with_everything(Void), IVec3::ZERO).unwrap();
}

#[test]
fn searching_the_voxels_finds_the_ground_that_a_survey_tells() {
    let (told, searched) = (with_everything(hills()), with_everything(Silent(hills())));
    let site = told.sites_near(1, IVec2::ZERO, 800)[0];
    for node in (0..6).flat_map(|index| open_nodes(&told, node_at(level(index), site))) {
        assert!(voxels(&filled(&told, node)).eq(voxels(&filled(&searched, node))), "{node}");
    }
}

#[test]
fn each_structure_is_a_turn_of_its_patch_on_its_site() {
    let land = plain(Flat).scatter(Scatter::new([built(house())], 30));
    let (sites, house) = (land.sites_near(0, IVec2::ZERO, 60), house());
    let (mut probe, mut turns) = (Probe::new(land), BTreeSet::new());
    assert!(sites.len() >= 9);
    for site in sites {
        let is_it = |turn: &Turn| {
            (0..12 * 8 * 9).map(|n| uvec3(n % 12, n / 12 % 8, n / 96)).all(|cell| {
                let at = ivec3(site.x, 0, site.y) + turn.vector(cell.as_ivec3() - ivec3(6, 0, 4));
                probe.block(at).ok() == house.get(cell)
            })
        };
        turns.insert(
            [Turn::NONE, Turn::RIGHT, Turn::HALF, Turn::LEFT].iter().position(is_it).unwrap(),
        );
    }
    assert_eq!(turns.len(), 4);
}

#[test]
fn a_foundation_reaches_sloping_ground_and_rules_keep_structures_off_the_rest() {
    let slope = || HeightField::new(|x, _| if x < 0.0 { 5.0 - 2.0 * x } else { 5.0 + x / 2.0 });
    let scatter = Scatter::new([built(house())], 30).max_slope(1.0);
    let land = plain(slope()).scatter(scatter.only_where(|site| site.position().z > 0));
    let sites = land.sites_near(0, IVec2::ZERO, 100);
    assert!(sites.len() > 5 && sites.iter().all(|site| site.x > -8 && site.y > 0), "{sites:?}");
    let (mut probe, mut bare) = (Probe::new(land), Probe::new(slope()));
    let site = sites.into_iter().find(|site| site.x > 10).unwrap();
    let mut ground = |x| bare.ground(x, site.y).unwrap().unwrap();
    let (floor, low) = (ground(site.x), site.x - 9..site.x - 2);
    let wall = low
        .into_iter()
        .find(|&x| probe.block(ivec3(x, floor, site.y)).unwrap() == id("bricks"))
        .unwrap();
    assert!(ground(wall) < floor);
    for y in ground(wall)..floor {
        assert_eq!(probe.block(ivec3(wall, y, site.y)).unwrap(), id("stone_bricks"));
    }
}

#[test]
fn small_structures_make_way_for_a_later_large_one() {
    let woods = plain(Flat).scatter(Scatter::new([tree()], 6));
    let land = woods.clone().scatter(Scatter::new([built(house())], 128));
    let house = land.sites_near(1, IVec2::ZERO, 200)[0];
    assert!(!woods.sites_near(0, house, 8).is_empty() && land.sites_near(0, house, 8).is_empty());
    let mut probe = Probe::new(land);
    let mut has_leaves =
        |by: IVec3| probe.block(ivec3(house.x, 7, house.y) + by).unwrap() == id("maple_leaves");
    assert!(!(0..13 * 13).any(|n| has_leaves(ivec3(n % 13 - 6, 0, n / 13 - 6))));
    assert!((9..30).any(|n| has_leaves(ivec3(n, 0, n))));
}

#[test]
fn the_levels_of_a_patch_are_those_of_the_same_edit() {
    let pool = Pool::builder().build().unwrap();
    let mut editor = Editor::open(Flat, None, &pool).unwrap();
    editor.edit(Edit::paste(IVec3::ZERO, house())).unwrap();
    let (mut probe, levels) = (editor.probe(), house().levels(&blocks(), 0, level(4)).unwrap());
    assert!(levels[2].voxels().iter().any(|it| it.1 == id("planks")), "level 3 has the roof");
    for (coarse, index) in levels.iter().zip(1..) {
        for voxel in (0..512).map(|n| ivec3(n % 8, n / 8 % 8, n / 64)) {
            let own =
                coarse.voxels().iter().find(|it| it.0 == voxel).map_or(BlockId::AIR, |it| it.1);
            assert_eq!(
                probe.voxel_at_block(level(index), voxel << index).unwrap(),
                own,
                "{voxel} of {index}"
            );
        }
    }
}

#[test]
fn a_forest_is_a_forest_on_every_level_for_a_bounded_cost() {
    static ASKED: AtomicU32 = AtomicU32::new(0);
    let trees =
        Scatter::new([tree()], 8).only_where(|_| ASKED.fetch_add(1, Ordering::Relaxed) < u32::MAX);
    let land = plain(Flat).scatter(trees.only_where(|site| site.position().x >= 0));
    for index in 0..=12 {
        ASKED.store(0, Ordering::Relaxed);
        let share = |x| {
            let nodes = [-1, 0].map(|y| filled(&land, NodePos::new(level(index), ivec3(x, y, 3))));
            let leaves = nodes.iter().flat_map(voxels).filter(|it| it.1 == id("maple_leaves"));
            BTreeSet::from_iter(leaves.map(|(at, _)| (at.x, at.z))).len() as f32 / 1024.0
        };
        assert!(share(2) > 0.2 && share(-3) == 0.0, "{} on level {index}", share(2));
        assert!(ASKED.load(Ordering::Relaxed) < 4 * 1200);
    }
}

#[test]
fn a_lamp_that_is_no_voxel_is_given_to_the_coarse_levels() {
    let mut table = blocks();
    let lamp = table.add(Block::new("lamp", [255; 3]).with_emission([15, 9, 0])).unwrap();
    let lamp = Structure::builder(Patch::from_fn(UVec3::ONE, |_| Some(lamp)).unwrap())
        .build(&table)
        .unwrap();
    let land = plain(Flat).with_blocks(table).scatter(Scatter::new([lamp], 256));
    let site = land.sites_near(0, IVec2::ZERO, 300)[0];
    let node = NodePos::containing(level(3), ivec3(site.x, 0, site.y));
    let lamps = land.survey(Area::under(node).padded()).lamps(node);
    let is_it = |&(at, [red, green, blue]): &(IVec3, [u8; 3])| {
        (at * 8 - ivec3(site.x, 0, site.y)).abs().max_element() <= 16 && red > green && green > blue
    };
    assert!(lamps.iter().any(is_it), "{lamps:?} at {site}");

    let pool = Pool::builder().build().unwrap();
    let mut world =
        farvox::World::builder(land).light(true).radius(2).levels(3).build(&pool).unwrap();
    let mut coarse_lights = 0;
    while let Some(changes) = world.settle(farvox::glam::DVec3::ZERO).unwrap() {
        coarse_lights += changes.lights().iter().filter(|it| is_coarse_light(it)).count();
    }
    assert!(coarse_lights > 0);
}

#[test]
fn lamps_on_small_plots_glow_from_afar_on_the_land_that_they_share() {
    let mut table = blocks();
    let lamp = table.add(Block::new("lamp", [255; 3]).with_emission([15, 9, 0])).unwrap();
    let post = |at: UVec3| Some(if at.y == 2 { lamp } else { id("oak_log") });
    let post = Structure::builder(Patch::from_fn(uvec3(1, 3, 1), post).unwrap()).build(&table);
    let land = plain(Flat).with_blocks(table).scatter(Scatter::new([post.unwrap()], 40));
    for index in 1..=4 {
        let node = NodePos::new(level(index), IVec3::ZERO);
        let lamps = land.survey(Area::under(node).padded()).lamps(node);
        // Those just outside the node shine into it.
        let (half, size) = (16 << index, 1 << index);
        let sites = land.sites_near(0, IVec2::splat(half), (half + 4 * size) as u16);
        assert!(!sites.is_empty());
        for site in sites {
            let is_it = |at: IVec3| (ivec2(at.x, at.z) - (site >> index)).abs().max_element() <= 1;
            assert!(lamps.iter().any(|it| is_it(it.0)), "{site} on level {index}");
        }
    }
}

/// It tells a ground that depends on the surveyed area.
#[derive(Clone, Copy)]
struct Fickle(i32);

impl Generator for Fickle {
    fn blocks(&self) -> Blocks {
        blocks()
    }

    fn survey(&self, area: Area) -> Box<dyn Survey> {
        Box::new(Self(area.size() as i32))
    }
}

impl Survey for Fickle {
    fn bounds(&self, _: Area) -> Bounds {
        Bounds::UNKNOWN
    }

    fn fill(&self, _: &mut Volume) {}

    fn ground(&self, _: IVec2) -> Option<farvox::Ground> {
        Some(farvox::Ground::new(self.0, BlockId::new(1)))
    }
}

#[test]
fn the_check_finds_a_ground_that_depends_on_the_survey() {
    let fault = check_generator(&Fickle(0), IVec3::ZERO).unwrap_err();
    assert!(fault.kind() == Kind::Impure && fault.to_string().contains("Survey::ground"));
}

fn is_coarse_light(change: &farvox::LightChange) -> bool {
    matches!(change, farvox::LightChange::Node(node, _) if node.level() == level(3))
}

#[test]
fn ores_caves_and_cover_keep_to_their_places() {
    let land = plain(Flat)
        .caves(Caves::new(-70..0).lake(id("water"), -42))
        .ore(Ore::new(id("slate"), id("stone"), 5..20))
        .cover(Cover::new(id("red_flower"), 0.25))
        .cover(Cover::new(id("yellow_flower"), 1.0).on([id("sand")]));
    let nodes = (0..8 * 8 * 5).map(|n| NodePos::new(level(0), ivec3(n % 8, n / 64 - 4, n / 8 % 8)));
    let all = Vec::from_iter(nodes.flat_map(|node| Vec::from_iter(voxels(&filled(&land, node)))));
    let heights = |name, below| {
        let block = id(name);
        let heights = Vec::from_iter(
            all.iter().filter(|it| it.1 == block && it.0.y < below).map(|it| it.0.y),
        );
        (heights.len(), heights.iter().min().copied(), heights.iter().max().copied())
    };
    assert!(matches!(heights("red_flower", 32), (15_800..17_000, Some(0), Some(0))));
    assert_eq!(heights("yellow_flower", 32).0, 0);
    assert!(matches!(heights("slate", 32), (1000.., Some(-20), Some(-6))));
    assert!(matches!(heights("air", 0), (10_000.., Some(-42), Some(..-6))));
    assert!(matches!(heights("water", 0), (100.., Some(-70..), Some(-43))));
}

#[test]
fn a_bad_structure_is_refused_with_its_cause() {
    let refusal = |builder: farvox_worldgen::StructureBuilder| {
        builder.build(&blocks()).unwrap_err().to_string()
    };
    let of = |size, block| Structure::builder(Patch::from_fn(size, |_| Some(block)).unwrap());
    assert!(refusal(of(uvec3(513, 1, 1), id("snow"))).contains("side is 513"));
    assert!(refusal(of(UVec3::ONE, id("snow")).anchor(UVec3::Y)).contains("anchor is 1"));
    assert!(refusal(of(UVec3::ONE, BlockId::new(999))).contains("999"));
}

/// A plain that breaks one rule.
#[derive(Clone, Copy)]
struct Faulty(Kind, Area);

impl Generator for Faulty {
    fn blocks(&self) -> Blocks {
        blocks()
    }

    fn survey(&self, area: Area) -> Box<dyn Survey> {
        Box::new(Self(self.0, area))
    }
}

impl Survey for Faulty {
    fn bounds(&self, _: Area) -> Bounds {
        Bounds::UNKNOWN.solid_below(-1, id("stone")).air_from(if self.0 == Kind::OutsideBounds {
            5
        } else {
            40
        })
    }

    fn fill(&self, volume: &mut Volume) {
        let (Self(kind, area), min, stone) = (*self, volume.min(), id("stone"));
        volume.fill_with(|at| {
            let top = match kind {
                Kind::OutsideBounds if (at.x, at.z) == (7, -9) => 6,
                Kind::Padding => (at.x - min.x) % 2,
                Kind::Impure => i32::from(area.size() > 50),
                // In blocks, on every level.
                Kind::Drift => 20,
                Kind::UnknownBlock if at == ivec3(3, 3, 3) => return BlockId::new(999),
                Kind::Panic if area.level() == level(2) => panic!("no such level"),
                _ => 0,
            };
            if at.y < top { stone } else { BlockId::AIR }
        });
    }
}

/// Its coarse ground ends at the border between two nodes.
struct SunkOnLevel0(HeightField);

impl Generator for SunkOnLevel0 {
    fn blocks(&self) -> Blocks {
        blocks()
    }

    fn survey(&self, area: Area) -> Box<dyn Survey> {
        if area.level() == level(0) { self.0.survey(area) } else { Flat.survey(area) }
    }
}

#[test]
fn a_large_structure_keeps_its_shape_for_as_long_as_it_is_a_few_voxels() {
    let castle = Patch::from_fn(uvec3(96, 64, 96), |_| Some(id("bricks"))).unwrap();
    let land = plain(Flat).scatter(Scatter::new([built(castle)], 200));
    let (sites, mut probe) = (land.sites_near(0, IVec2::ZERO, 400), Probe::new(land));
    for (site, index) in sites.into_iter().flat_map(|site| (0..=5).map(move |index| (site, index)))
    {
        let middle = probe.voxel_at_block(level(index), ivec3(site.x, 40, site.y));
        assert_eq!(middle.unwrap(), id("bricks"), "{site} on level {index}");
    }
}

#[test]
fn caves_put_nothing_into_the_air_under_an_island() {
    let slab = farvox_worldgen::VoxelField::new(blocks(), 40..60, |_| BlockId::new(1));
    let land =
        plain(slab).caves(Caves::new(0..32).lake(id("water"), 14).on_ceiling(id("glass"), 1.0));
    for n in 0..16 {
        let under = filled(&land, NodePos::new(level(0), ivec3(n % 4, 0, n / 4)));
        assert!(voxels(&under).all(|it| it.1 == BlockId::AIR));
    }
}

#[test]
fn the_check_names_each_kind_of_fault_and_its_place() {
    for (kind, text) in [
        (
            Kind::OutsideBounds,
            "at voxel 7,5,-9 of level 0: it is `stone`, but the bounds -1..5 promise `air`",
        ),
        (Kind::Padding, "padding"),
        (Kind::Impure, "from a wider survey"),
        (Kind::Drift, "above that of level 0"),
        (Kind::UnknownBlock, "at voxel 3,3,3 of level 0: block 999"),
        (Kind::Panic, "no such level"),
    ] {
        let fault = check_generator(&Faulty(kind, Area::under(NodePos::default())), IVec3::ZERO)
            .unwrap_err();
        assert!(fault.kind() == kind && fault.to_string().contains(text), "{kind:?}: {fault}");
    }
    for depth in [40, 64] {
        let sunk = SunkOnLevel0(HeightField::new(move |_, _| -f64::from(depth)));
        assert_eq!(check_generator(&sunk, IVec3::ZERO).unwrap_err().kind(), Kind::Drift);
    }
    for place in [IVec3::ZERO, ivec3(2880, 70, 55_872), ivec3(-9000, 500, 4000)] {
        check_generator(&Terrain::new(1), place).unwrap();
    }
}
