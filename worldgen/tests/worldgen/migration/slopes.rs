//! How the new land meets the chunks that stay.

use farvox::{
    BlockId, Edit, Editor, Identity, Patch, Probe,
    glam::{IVec2, IVec3, UVec3, ivec3},
};
use farvox_worldgen::{Decorated, Flat, HeightField, Layers, Scatter, Structure, Terrain, blocks};

use super::{Plateau, ROCK, TURF, WATER, WOOD, Worlds};

/// The blocks along a line through the middle of the column at 0, 0, from the bottom up.
fn section(editor: &Editor, step: IVec2) -> Vec<Vec<BlockId>> {
    let mut probe = editor.probe();
    let column = |n: i32| {
        let at = IVec2::splat(18) + step * n;
        let patch = probe.read_box(ivec3(at.x, -100, at.y), ivec3(at.x, 99, at.y)).unwrap();
        Vec::from_iter((0..200).map(|y| patch.get(UVec3::Y * y).unwrap()))
    };
    (-260..260).map(column).collect()
}

fn ground(column: &[BlockId]) -> i32 {
    column.iter().position(|&block| block != ROCK && block != TURF).unwrap() as i32 - 100
}

#[test]
fn land_slopes_with_its_own_cover_and_with_no_wall_of_ground_or_of_water() {
    let dry = Plateau { ground: -10, is_wet: false };
    let cases = [(10, 70), (70, 10), (32, 5), (20, -20), (-20, 20), (-40, -5)];
    let cases = cases.map(|(old, new)| (Plateau::at(old), Plateau::at(new)));
    let basins = [-20, -10, -3].map(|seabed| (Plateau::at(seabed), dry));
    let cases = cases.into_iter().chain([(dry, Plateau::at(-20))]).chain(basins);
    for (n, (old, new)) in cases.enumerate() {
        let top = IVec3::Y * (old.ground - 1);
        let worlds = Worlds::new(old, |it| _ = it.edit(Edit::keep(top, top)).unwrap());
        let editor = worlds.migrate(new, n % 3 == 1);
        for step in [IVec2::X, IVec2::Y, IVec2::ONE] {
            let columns = section(&editor, step);
            let grounds = Vec::from_iter(columns.iter().map(|it| ground(it)));
            assert_eq!(
                [grounds[0], grounds[260], grounds[519]],
                [new.ground, old.ground, new.ground]
            );
            assert!(grounds.windows(2).all(|it| it[0].abs_diff(it[1]) <= 2), "{n}: {grounds:?}");
            for (column, ground) in columns.iter().zip(grounds) {
                let (under, over) = column.split_at((ground + 100) as usize);
                assert!(under.last() == Some(&TURF) && !over.contains(&ROCK), "case {n}");
            }
            let is_open = |it: (&BlockId, &BlockId)| [*it.0, *it.1] == [WATER, BlockId::AIR];
            for pair in columns.windows(2) {
                let sides = pair[0].iter().zip(&pair[1]).chain(pair[1].iter().zip(&pair[0]));
                assert!(!sides.chain(pair[0][1..].iter().zip(&pair[0])).any(is_open), "case {n}");
            }
        }
    }
}

#[test]
fn trees_on_a_slope_stand_on_it_whole() {
    let worlds =
        Worlds::new(Plateau::at(10), |it| _ = it.edit(Edit::keep(IVec3::ZERO, IVec3::ZERO)));
    let mut probe = worlds.migrate(Plateau::at(40), false).probe();
    let mut heights = Vec::new();
    for x in (-120..150).step_by(16) {
        let ground = probe.ground(x, 40).unwrap().unwrap();
        let tree = probe.read_box(ivec3(x - 4, ground, 36), ivec3(x + 4, ground + 60, 44)).unwrap();
        for cell in (0..9 * 9 * 61).map(|n| UVec3::new(n % 9, n / 81, n / 9 % 9)) {
            let expected = Plateau::at(0).block(cell.as_ivec3() + ivec3(4, 0, 4));
            assert_eq!(tree.get(cell) == Some(WOOD), expected == WOOD, "{x}: {cell}");
        }
        heights.push(ground);
    }
    assert!(heights.iter().filter(|&&it| 12 < it && it < 38).count() >= 4, "{heights:?}");
}

#[test]
fn buried_and_floating_edits_bend_nothing() {
    for has_old_generator in [false, true] {
        let worlds = Worlds::new(Plateau::at(10), |editor| {
            let cave = Edit::sphere(ivec3(5, -70, 5), 20, BlockId::AIR);
            let island = Edit::sphere(ivec3(200, 128, 5), 25, ROCK);
            let raft = Edit::fill(ivec3(-100, 96, 0), ivec3(-90, 97, 10), TURF);
            editor.edit(cave.then(island).then(raft)).unwrap();
        });
        let chunks = |editor: Editor| editor.probe().edited_chunks().unwrap();
        let new = worlds.migrate(Plateau::at(50), has_old_generator);
        assert_eq!(chunks(new), chunks(worlds.open("old", Plateau::at(10))));
    }
}

#[test]
fn a_hut_or_a_hole_on_a_plain_between_two_chunks_is_met_at_the_plain() {
    for (y, has_old_generator) in [(0, false), (0, true), (-4, false), (-4, true)] {
        let worlds = Worlds::new(Flat, |editor| {
            let block = editor.blocks().find(if y == 0 { "bricks" } else { "air" }).unwrap();
            editor
                .edit(Edit::fill(
                    ivec3(24, y, 0),
                    ivec3(31, y + 3 + 9 * i32::from(y == 0), 7),
                    block,
                ))
                .unwrap();
        });
        let mut probe = worlds.migrate(Plateau::at(30), has_old_generator).probe();
        let grounds =
            [(5, 20), (-1, 20), (20, 32), (32, 3), (28, -1)].map(|(x, z)| probe.ground(x, z));
        assert_eq!(grounds.map(Result::unwrap), [Some(0); 5], "{y} {has_old_generator}");
        assert_eq!(probe.ground(200, 0), Ok(Some(30)));
    }
}

#[test]
fn a_second_migration_meets_the_slope_of_the_first() {
    for (ground, has_old_generator) in [(60, true), (60, false), (5, true), (5, false)] {
        let keep = |it: &mut Editor| _ = it.edit(Edit::keep(IVec3::ZERO, IVec3::ZERO)).unwrap();
        let mut worlds = Worlds::new(Plateau::at(25), keep);
        drop(worlds.migrate(Plateau::at(ground), true));
        std::fs::rename(worlds.path("new"), worlds.path("old")).unwrap();
        worlds.old = std::sync::Arc::new(Plateau::at(ground));
        let columns = section(&worlds.migrate(Plateau::at(40), has_old_generator), IVec2::X);
        let grounds = Vec::from_iter(columns.iter().map(|it| self::ground(it)));
        assert_eq!([grounds[0], grounds[260], grounds[519]], [40, 25, 40]);
        assert!(grounds.windows(2).all(|it| it[0].abs_diff(it[1]) <= 2), "{ground}: {grounds:?}");
    }
}

#[test]
fn terrain_meets_another_seed_without_a_step_and_itself_without_a_change() {
    let mut old = Probe::new(Terrain::new(2));
    let middle = ivec3(2000, old.ground(2000, 2000).unwrap().unwrap(), 2000);
    let worlds =
        || Worlds::new(Terrain::new(2), |it| _ = it.edit(Edit::keep(middle - 40, middle + 40)));
    let same = worlds();
    let count = |editor: Editor| editor.probe().edited_chunks().unwrap().len();
    assert_eq!(
        count(same.migrate(Terrain::new(2), true)),
        count(same.open("old", Terrain::new(2)))
    );

    let other = worlds();
    let mut probe = other.migrate(Terrain::new(3), false).probe();
    let mut ground = |x, z| probe.ground(x, z).unwrap().unwrap();
    let (first, last) = ((2000 - 40) & !31, (2000 + 40) | 31);
    for n in first..=last {
        for (inside, outside) in [(first, first - 1), (last, last + 1)] {
            assert!(ground(inside, n).abs_diff(ground(outside, n)) <= 2, "{inside},{n}");
            assert!(ground(n, inside).abs_diff(ground(n, outside)) <= 2, "{n},{inside}");
        }
    }
}

/// A coast in the kept chunks, and new land that crosses the sea's level all around them.
#[test]
fn an_old_coast_meets_hills_and_dry_valleys_with_no_wall_of_water() {
    let [stone, water] = ["stone", "water"].map(|name| blocks().find(name).unwrap());
    let dry = || Layers::new(blocks(), stone);
    let coast =
        HeightField::new(|x, z| 0.5 * (x - 30.0) + 0.1 * z).with_layers(dry().with_sea(water));
    let hills = HeightField::new(|x, z| 14.0 * (x / 31.0).sin() * (z / 23.0).cos() - 3.0);
    let keep = Edit::keep(ivec3(0, -32, 0), ivec3(63, 31, 63));
    let worlds = Worlds::new(coast, |it| _ = it.edit(keep).unwrap());
    let editor = worlds.migrate(hills.with_layers(dry()), true);
    let patch = editor.probe().read_box(ivec3(-260, -2, -260), ivec3(299, -1, 299)).unwrap();
    let mut wet = 0;
    for n in 0..558 * 558 * 2 {
        let at = UVec3::new(1 + n / 2 % 558, n % 2, 1 + n / 2 / 558);
        if patch.get(at) == Some(water) {
            wet += 1;
            for side in [at + UVec3::X, at - UVec3::X, at + UVec3::Z, at - UVec3::Z] {
                assert_ne!(patch.get(side), Some(BlockId::AIR), "beside {at}");
            }
        }
    }
    assert!(wet > 8000, "the old sea does not go on: {wet}");
}

fn plain(y: f64) -> HeightField {
    let stone = blocks().find("stone").unwrap();
    HeightField::new(move |_, _| y).with_layers(Layers::new(blocks(), stone))
}

/// It has posts of logs, and a pool.
fn hut(at: UVec3) -> Option<&'static str> {
    match [at.x, at.z].map(|along| along.is_multiple_of(6)) {
        _ if at.y == 3 => Some("planks"),
        [true, true] => Some("oak_log"),
        [false, false] => (at.y == 0).then_some("water"),
        _ => Some("planks"),
    }
}

fn with_huts(land: HeightField) -> Decorated {
    let table = blocks();
    let hut = Patch::from_fn(UVec3::new(7, 4, 7), |at| table.find(hut(at)?)).unwrap();
    let huts = Scatter::new([Structure::builder(hut).build(&table).unwrap()], 12);
    Decorated::new(land, Identity::new("huts")).scatter(huts)
}

/// The height of each hut's floor around the first chunk, unless it is gone. It fails at a part of one.
fn floors(editor: &Editor, land: &Decorated) -> Vec<Option<u32>> {
    let (mut probe, table) = (editor.probe(), editor.blocks());
    let floor = |site: IVec2| {
        let corner = ivec3(site.x - 3, 0, site.y - 3);
        let patch = probe.read_box(corner, corner + ivec3(6, 49, 6)).unwrap();
        let cells = (0..49 * 50).map(|n| UVec3::new(n % 7, n / 49, n / 7 % 7));
        let named = cells.map(|at| (at, table.get(patch.get(at).unwrap()).unwrap().name()));
        let found = Vec::from_iter(named.filter(|it| !["air", "stone"].contains(&it.1)));
        let floor = found.first()?.0;
        assert_eq!(found.len(), 49 + 3 * 24 + 25, "at {site}");
        assert!(found.iter().all(|&(at, name)| hut(at - floor) == Some(name)), "at {site}");
        Some(floor.y)
    };
    land.sites_near(0, IVec2::splat(16), 110).into_iter().map(floor).collect()
}

#[test]
fn huts_stand_whole_or_are_left_out_on_a_slope_and_beside_kept_chunks() {
    let keep = |it: &mut Editor| _ = it.edit(Edit::keep(IVec3::ZERO, ivec3(63, 0, 63)));
    let land = with_huts(plain(40.0));
    let found = floors(&Worlds::new(plain(10.0), keep).migrate(land.clone(), true), &land);
    assert!(found.iter().flatten().filter(|&&y| y < 39).count() > 20 && found.contains(&None));

    let land = with_huts(plain(10.0));
    let found = floors(&Worlds::new(plain(10.0), keep).migrate(land.clone(), true), &land);
    assert!(found.contains(&None) && found.contains(&Some(10)));
    let found = floors(&Worlds::new(land.clone(), keep).migrate(land.clone(), false), &land);
    assert!(!found.contains(&None));
}
