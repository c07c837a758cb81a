//! Plays the game with no window.

use farvox::{
    BlockId, Edit, Probe,
    glam::{DVec3, IVec2, IVec3, dvec3, ivec3},
    jobs::Pool,
};
use farvox_worldgen::check_generator;

use crate::{game::Game, land::land, saves, water};

/// Lets `seconds` pass, with every edit shown before the next step.
fn wait(game: &mut Game, seconds: f64) {
    for _ in 0..(seconds / 0.2).ceil() as u32 {
        game.world.flush().unwrap();
        while game.world.settle(game.player.eye()).unwrap().is_some() {}
        game.step(DVec3::ZERO, false, 0.2).unwrap();
    }
}

fn name(game: &Game, at: IVec3) -> String {
    let id = game.world.editor().probe().block(at).unwrap();
    game.world.blocks().get(id).unwrap().state()
}

/// The direction from the eye to the middle of the floor of the block `at`.
fn toward(game: &Game, at: IVec3) -> DVec3 {
    (at.as_dvec3() + dvec3(0.5, 0.0, 0.5) - game.player.eye()).normalize()
}

#[test]
fn a_player_mines_builds_survives_a_night_and_keeps_it_all_on_new_land() {
    let (folder, pool) = (tempfile::tempdir().unwrap(), Pool::builder().build().unwrap());
    let path = folder.path().join("survival.farvox");
    let mut world = saves::open(&path, 1, 2, &pool).unwrap();
    let y = world.editor().probe().ground(0, 0).unwrap().unwrap();
    let (home, id) = (ivec3(0, y, 0), |name| {
        land(1).map(|it| farvox::Generator::blocks(&it)).unwrap().parse(name).unwrap()
    });
    let yard = Edit::fill(home - ivec3(6, 4, 6), home + ivec3(6, -1, 6), id("stone"));
    world
        .edit(yard.then(Edit::fill(home - ivec3(6, 0, 6), home + ivec3(6, 15, 6), BlockId::AIR)))
        .unwrap();
    let mut game = Game::new(world, home.as_dvec3() + dvec3(0.5, 0.0, 0.5));
    wait(&mut game, 0.4);

    let [chest, door, torch, ditch] =
        [[2, 0, 0], [0, 0, -2], [-2, 0, 0], [0, 0, 2]].map(|it| home + IVec3::from(it));
    for (at, held) in [(chest, "chest"), (door, "door"), (torch, "torch")] {
        game.use_on(toward(&game, at), held).unwrap();
        wait(&mut game, 0.2);
        assert!(name(&game, at).starts_with(held), "{}", name(&game, at));
    }
    assert_eq!(game.world.light(torch).unwrap().colour(), [14, 12, 8]);
    game.use_on(DVec3::NEG_Z, "planks").unwrap();
    assert!(name(&game, door).contains("open=true"));

    let spring = ditch + ivec3(0, -1, 1);
    game.world.edit(Edit::set(spring, id("water"))).unwrap();
    game.strike(toward(&game, ditch)).unwrap();
    wait(&mut game, 1.0);
    assert_eq!(water::level(&game.world, ditch - IVec3::Y).unwrap(), Some(1));
    game.world.edit(Edit::set(spring, id("stone"))).unwrap();
    wait(&mut game, 1.0);
    assert_eq!(name(&game, ditch - IVec3::Y), "air");

    game.use_on(toward(&game, chest), "planks").unwrap();
    assert_eq!((game.materials, game.stored(chest).unwrap()), (0, 2));

    wait(&mut game, 4.0);
    assert!(game.creatures.bodies.is_empty(), "none appears by day");
    game.hour = 23.0;
    let is_hurt = (0..300).any(|_| {
        wait(&mut game, 0.2);
        game.health < 9.0
    });
    let places = Vec::from_iter(game.creatures.bodies.iter().map(|it| it.feet()));
    assert!(is_hurt, "none of {places:?} has walked up to {home}");

    let [low, high] = [home - 30, home + 30];
    let seen = |game: &Game| {
        let (patch, blocks) =
            (game.world.editor().probe().read_box(low, high).unwrap(), game.world.blocks());
        let cells = (0..61 * 61 * 61)
            .map(|n| patch.get([n % 61, n / 61 % 61, n / 61 / 61].into()).unwrap());
        Vec::from_iter(cells.map(|id| blocks.get(id).unwrap().state()))
    };
    let before = seen(&game);
    drop(game);
    std::fs::write(path.with_extension("new"), "left by an update that was killed").unwrap();
    let mut game = Game::new(saves::open(&path, 2, 2, &pool).unwrap(), home.as_dvec3());
    assert!(seen(&game) == before);
    wait(&mut game, 0.2);
    assert_eq!(game.stored(chest).unwrap(), 2);
    let far = |mut probe: Probe| probe.ground(900, 700).unwrap();
    assert_eq!(far(game.world.editor().probe()), far(Probe::new(land(2).unwrap())));
    assert_ne!(far(game.world.editor().probe()), far(Probe::new(land(1).unwrap())));
}

#[test]
fn the_land_keeps_the_rules_of_a_generator_at_a_hut() {
    let land = land(2).unwrap();
    let hut = land.sites_near(2, IVec2::ZERO, 500)[0];
    check_generator(&land, ivec3(hut.x, 0, hut.y)).unwrap();
}

#[test]
fn the_tutorial_quotes_this_game() {
    let folder = std::path::Path::new(env!("CARGO_MANIFEST_DIR"));
    let files = std::fs::read_dir(folder.join("examples/survival")).unwrap();
    let source: String =
        files.map(|file| std::fs::read_to_string(file.unwrap().path()).unwrap()).collect();
    let tutorial = std::fs::read_to_string(folder.join("../docs/tutorial.md")).unwrap();
    let words = |text: &str| text.split_whitespace().collect::<String>();
    let quotes =
        Vec::from_iter(tutorial.split("```rust").skip(1).filter_map(|it| it.split("```").next()));
    assert!(quotes.len() > 5);
    for quote in quotes {
        assert!(words(&source).contains(&words(quote)), "{quote}");
    }
}
