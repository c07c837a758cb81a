//! `farvox play`, and the example game.

use std::{path::Path, process::Command};

use farvox::{BlockId, Editor, Save};
use farvox_jobs::Pool;
use farvox_worldgen::HeightField;
use glam::DVec3;

use crate::{desktop::*, run::*, upgrade};

#[test]
fn keys_mouse_wheel_and_sliders_drive_the_window() {
    let desktop =
        Desktop::open(Folder::new(), "--generator flat --size 640x400 --pos 0,20,0 --look 0,0");
    desktop.xdotool("keydown w");
    desktop.until("W to move toward -Z", |d| d.title()[3] < -5.0);
    desktop.xdotool("keyup w keydown d keydown space");
    desktop
        .until("D and Space to move right and up", |d| d.title()[1] > 5.0 && d.title()[2] > 25.0);
    desktop.xdotool("keyup d keyup space mousemove_relative 100 50");
    desktop.until("the mouse to turn right and down", |d| {
        (5.0..90.0).contains(&d.title()[4]) && d.title()[5] < -2.0
    });
    desktop.xdotool("click 4");
    desktop.until("the wheel to add speed", |d| d.title()[0] > 60.0);

    let (size, shaded) = desktop.screenshot(1);
    desktop.xdotool("key 3");
    let (_, holes) = desktop.screenshot(2);
    assert!(size == (640, 400) && holes[0] == [255, 0, 255] && !shaded.contains(&holes[0]));

    desktop.xdotool("key 2 key 4 key 5 key F3 sleep 1");
    desktop.until("the radius slider to change the radius", |d| {
        // A click that comes before the panel is laid out takes the mouse.
        d.xdotool("key Escape");
        d.xdotool("mousemove --window WINDOW 460 24 mousedown 1 sleep 0.7 mouseup 1 sleep 0.3");
        d.log().contains("now --radius")
    });
    desktop.xdotool("key F1");
    desktop.close("key F10");
}

#[test]
fn no_arguments_at_all_open_at_a_village() {
    let folder = Folder::new();
    let game = folder.command("");
    let desktop = Desktop::run(folder, game, "Farvox.*pos");
    let [x, y, z] = [1, 2, 3].map(|n| desktop.title()[n].floor());
    desktop.close("key F10");
    let road =
        Folder::new().words(&format!("query block {x},{},{z} --generator villages", y - 5.0));
    assert!(road.contains("dirt_path"), "{road}");
}

#[test]
fn the_screen_shows_what_a_screenshot_has_and_then_the_overlay() {
    let camera = "--size 640x360 --pos 0,20,0 --look 0,-20";
    let desktop = Desktop::open(Folder::new(), &format!("--generator flat --view holes {camera}"));
    desktop.until("the first key to arrive", |d| {
        d.xdotool("key F2 sleep 0.5");
        d.log().contains("farvox-001.png")
    });
    let mut number = 1;
    let shown = soon(|| {
        number += 1;
        let (_, pixels) = desktop.screenshot(number);
        let (sky, ground) = (pixels[0], pixels[pixels.len() - 1]);
        // The mouse's cursor covers a few hundred pixels of the screen.
        let same = |colour| {
            let count = pixels.iter().filter(|&&pixel| pixel == colour).count();
            count > 10_000
                && desktop.count_on_screen(|pixel| pixel == colour).abs_diff(count) < 1_000
        };
        sky != ground && same(sky) && same(ground)
    });
    assert!(shown, "the screen differs from every screenshot");

    let dark =
        |desktop: &Desktop| desktop.count_on_screen(|pixel| pixel.iter().all(|&value| value < 60));
    let before = dark(&desktop);
    desktop.xdotool("key 1 key F3");
    desktop.until("the overlay's dark panels", |d| dark(d) > before + 20_000);
    // A pane that is too tall reaches the window's top or bottom row.
    for keys in ["sleep 0", "key F3 key F1"] {
        desktop.xdotool(keys);
        desktop.goes_on();
        let rows = desktop.window_pixels(640, 360);
        let is_dark = |row: &[[u8; 3]]| row.iter().any(|pixel| pixel.iter().all(|&it| it < 45));
        assert_eq!([1, 180, 358].map(|y| is_dark(&rows[y])), [false, true, false], "{keys}");
    }
    desktop.close("key F10");
}

#[test]
fn window_is_resized_minimised_restored_and_closed_while_the_world_streams() {
    let desktop = Desktop::open(Folder::new(), "--size 200x150 --pos 0,~30,0 --look 90,0");
    desktop.xdotool("keydown w");
    for (number, (width, height)) in (1..).zip([(333, 211), (1, 1), (160, 240)]) {
        desktop.xdotool(&format!("windowsize --sync WINDOW {width} {height}"));
        desktop.goes_on();
        assert_eq!(desktop.screenshot(number).0, (width, height));
    }
    desktop.xdotool("keyup w windowminimize --sync WINDOW sleep 0.5 windowactivate --sync WINDOW keydown w key F11");
    desktop.until("full screen", |d| d.xdotool("getwindowgeometry WINDOW").contains("704x480"));
    desktop.xdotool("key F11");
    desktop.goes_on();
    desktop.close("keyup w key alt+F4");
}

#[test]
fn old_world_is_upgraded_before_it_is_played() {
    let desktop = Desktop::open(upgrade::with_old_world("minecraft"), "--world w --size 64x48");
    desktop.until("the upgrade", |d| d.log().contains("upgrading: 100%"));
    assert_eq!(upgrade::version(&desktop.folder), 2);
    desktop.close("key F10");
}

#[test]
fn player_falls_breaks_places_undoes_and_walks_and_the_file_keeps_it() {
    let folder = Folder::new();
    folder.succeeds("edit --world w --generator flat fill -9,0,-5 9,5,-7 sand");
    let desktop = Desktop::open(folder, "--world w --size 320x240 --pos 0.5,9,0.5 --look 0,0");
    // The wall's three layers ahead of the eye, and the place before them.
    let ahead = "query block --world w 0,1,-4 0,1,-5 0,1,-6 0,1,-7";
    let after = |input: &str, expected: &str| {
        desktop.xdotool(input);
        desktop.until(expected, |d| d.folder.words(ahead) == expected);
    };
    desktop.xdotool("key f");
    desktop.until("the fall", |d| d.title()[2] == 1.6);
    after("click 1", "air air sand sand");
    after("click 1", "air air air sand");
    after("click 3", "air air bricks sand");
    for keys in ["key e", "type snow", "key Return"] {
        desktop.xdotool(keys);
        desktop.goes_on();
    }
    after("click 3", "air snow bricks sand");
    after("key equal key equal click 1", "air air air air");
    after("key z", "air snow bricks sand");
    after("key z key z", "air air air sand");
    after("key y", "air air bricks sand");
    desktop.xdotool("keydown w");
    desktop.until("the walk to end at the wall", |d| d.title()[1..4] == [0.5, 1.6, -3.7]);
    desktop.goes_on();

    let mut refused = desktop.command("play --world new --textures nowhere");
    fails(1, &mut refused, &["nowhere"]);
    assert!(!desktop.folder.path("new").exists());

    let folder = desktop.close("keyup w windowactivate --sync WINDOW key F10");
    assert_eq!(folder.words(&format!("{ahead} 1,1,-5")), "air air bricks sand sand");
    folder.succeeds("check --world w");
    folder.succeeds("shot --world w --radius 1 --levels 0 --size 8x8 --out a.png --report r.json");
    assert_eq!(folder.report()["pos"][2], -3.7);
}

#[test]
fn player_builds_stairs_a_fence_and_a_door_that_opens_and_walks_through() {
    let folder = Folder::new();
    let lines = b"set 1,0,-3 oak_fence\nset 0,0,-7 oak_stairs\nfill 0,0,-8 0,5,-8 sand";
    ends_with(0, &mut folder.fed("edit --world w --generator flat -", lines));
    // The crosshair is on the ground of 0,0,-3, left of its middle.
    let desktop = Desktop::open(folder, "--world w --size 320x240 --pos 0.4,1.62,0.5 --look 0,-28");
    let hold = |name: &str| {
        for keys in ["key e", &format!("type {name}"), "key Return"] {
            desktop.xdotool(keys);
            desktop.goes_on();
        }
    };
    let after = |input: &str, at: &str, expected: &str| {
        desktop.xdotool(input);
        let state = format!("query state --world w {at}");
        desktop.until(expected, |d| d.folder.words(&state).contains(expected));
    };
    hold("oak_fence");
    after("click 3", "0,0,-3", "oak_fence[east=true,north=false,");
    after("sleep 0", "1,0,-3", "west=true");
    after("click 1", "1,0,-3", "west=false");
    hold("brick_stairs");
    after("click 3", "0,0,-3", "brick_stairs[facing=north,half=bottom,");
    after("key z", "0,0,-3", "air");
    hold("oak_door");
    after("click 3", "0,1,-3", "oak_door[facing=north,half=upper,hinge=left,open=false]");
    after("keydown ctrl sleep 0.2 click 3 sleep 0.2 keyup ctrl", "0,0,-2", "oak_door");
    after("key z", "0,0,-2", "air");

    desktop.xdotool("key f keydown w");
    desktop.until("the walk to end at the door", |d| d.title()[1..4] == [0.4, 1.6, -1.7]);
    after("click 3", "0,0,-3", "open=true");
    let folder = desktop.close("keyup w key F10");

    let camera = "--pos 0.6,1.62,0.5 --look 0,-28";
    let desktop = Desktop::open(folder, &format!("--world w --size 64x48 {camera}"));
    desktop.xdotool("key f keydown w");
    desktop.until("a walk through it and up the stairs", |d| d.title()[1..4] == [0.6, 2.6, -6.7]);
    let folder = desktop.close("keyup w key F10");
    let player = Save::open_read_only(folder.path("w")).unwrap().attachment("farvox:player");
    assert!(String::from_utf8(player.unwrap().unwrap()).unwrap().contains("\"oak_door\""));
}

#[test]
fn signal_quits_and_the_world_remembers_the_gait_the_block_the_brush_and_the_hour() {
    let folder = Folder::new();
    folder.succeeds("edit --world w --generator flat fill -9,0,-9 9,9,-12 sand");
    let camera = "--pos 0.5,1.7,0.5 --look 0,0 --time 17";
    let desktop = Desktop::open(folder, &format!("--world w --size 64x48 {camera}"));
    desktop.until("sand in hand", |d| {
        d.xdotool("click 2 sleep 0.2 click 3 sleep 0.2");
        d.folder.words("query block --world w 0,1,-8") == "sand"
    });
    desktop.xdotool("key equal key b key f");
    desktop.until("the fall", |d| d.title()[2] == 1.6);
    desktop.signal(libc::SIGTERM);
    let folder = desktop.close("sleep 0");
    folder.succeeds("edit --world w fill -9,0,-1 9,9,-8 air");
    folder.succeeds("edit --world w fill -1,-1,-1 1,-1,1 air");

    let desktop = Desktop::open(folder, "--world w --size 64x48 --min-limits");
    desktop.until("a fall into the new pit", |d| d.title()[2] == 0.6);
    assert!((17.0..18.0).contains(&desktop.title()[6]));
    // The weakest device also rebuilds its swapchain in another way.
    desktop.xdotool("windowsize --sync WINDOW 80 60");
    desktop.goes_on();
    // A ball would lack the corner.
    desktop.xdotool("click 3");
    let corners = "query block --world w 1,1,-8 2,1,-8";
    desktop.until("a cube of sand", |d| d.folder.words(corners) == "sand air");
    desktop.signal(libc::SIGINT);
    desktop.close("sleep 0");
}

#[test]
fn default_window_grows_with_the_display_and_takes_the_pointer_to_its_middle() {
    let folder = Folder::new();
    let mut game = folder.command("play --generator void --radius 1 --levels 0");
    game.env("WINIT_X11_SCALE_FACTOR", "0.5");
    let desktop = Desktop::run(folder, game, "Farvox.*pos");
    desktop.until("half the pixels", |d| d.xdotool("getwindowgeometry WINDOW").contains("384x216"));
    let pointer = |d: &Desktop| d.xdotool("getmouselocation");
    desktop.xdotool("mousemove --window WINDOW 192 108");
    let middle = pointer(&desktop);
    desktop.until("a click to centre the pointer", |d| {
        d.xdotool("key Escape sleep 0.2 mousemove --window WINDOW 9 9 click 1 sleep 0.2");
        pointer(d) == middle
    });
    desktop.close("key super+q");
}

#[test]
fn spyglass_zooms_in_on_a_far_wall_and_sharpens_it_to_single_blocks() {
    let folder = Folder::new();
    folder.succeeds("edit --world w --generator void fill -64,-64,-448 63,63,-385 snow");
    folder.succeeds("edit --world w fill 0,0,-384 0,0,-384 bricks");
    let desktop =
        Desktop::open(folder, "--world w --view holes --size 200x200 --pos 0.5,0.5,0 --look 0,0");
    let number = std::cell::Cell::new(0);
    // Whether the wall fills the picture, and whether the block is seen on it.
    let look = |d: &Desktop| {
        number.set(number.get() + 1);
        let (_, pixels) = d.screenshot(number.get());
        (pixels[0] != [255, 0, 255], pixels[100 * 200 + 100] != pixels[90 * 200 + 90])
    };
    desktop.xdotool("keydown v");
    desktop.until("the block", |d| look(d) == (true, true));
    desktop.xdotool("keyup v");
    desktop.until("the wide view", |d| look(d) == (false, false));
    desktop.close("key F10");
}

#[test]
fn failed_save_is_shown_and_retried_and_quitting_unsaved_warns_and_then_fails() {
    let camera = "--size 400x200 --pos 0.5,2,0.5 --look 0,-90";
    let mut desktop = Desktop::open(Folder::new(), &format!("--world w --generator flat {camera}"));
    let column = |d: &Desktop| d.folder.words("query block --world w 0,-1,0 0,-2,0");
    let is_red = |[red, green, blue]: [u8; 3]| red > 200 && green < 140 && green == blue;
    desktop.limit_files(2048);
    desktop.xdotool("click 1");
    desktop.until("the error", |d| {
        d.log().contains("could not save") && d.count_on_screen(is_red) > 50
    });
    desktop.limit_files(libc::RLIM_INFINITY);
    desktop.until("the retry", |d| column(d) == "air stone" && d.count_on_screen(is_red) <= 50);

    desktop.limit_files(2048);
    desktop.xdotool("click 1 key super+q");
    desktop.until("the warning", |d| d.log().contains("Quit again"));
    desktop.goes_on();
    desktop.ends_with(1, "key F10");
    assert!(desktop.log().contains("could not be saved") && column(&desktop) == "air stone");
}

#[test]
fn example_game_walks_digs_and_saves() {
    let folder = Folder::new();
    let path = Path::new(env!("CARGO_BIN_EXE_farvox")).with_file_name("examples/game");
    assert!(path.exists(), "first run `cargo build -p farvox-demo --example game`");
    let mut game = Command::new(path);
    game.current_dir(folder.path(""));
    let mut desktop = Desktop::run(folder, game, "^(Loading|At)");
    desktop.xdotool("windowsize --sync WINDOW 160 120");
    desktop.until("the land", |d| d.xdotool("getwindowname WINDOW").starts_with("At"));
    // A click beside the window would take the focus from it.
    let pointer = |d: &Desktop| d.xdotool("mousemove 700 470 getmouselocation");
    desktop.until("the pointer to be held", |d| !pointer(d).starts_with("x:700"));
    let held = pointer(&desktop);
    let feet = |d: &Desktop| d.numbers::<3>();
    // Dig first: after a walk the player may stand on the rim of the hole.
    desktop.xdotool("mousemove_relative 0 200 mousemove_relative 0 200");
    desktop.until("a pit", |d| {
        d.xdotool("mousemove_relative 0 200 click 1");
        feet(d)[1] < -3.0
    });
    desktop.xdotool("keydown w");
    desktop.until("a walk to the wall of the pit", |d| feet(d)[2] < 0.4);
    desktop.xdotool("keyup w");
    let pit = DVec3::from(feet(&desktop)).floor().as_ivec3();
    let other = Running(desktop.command("play --generator void --size 64x64").spawn().unwrap());
    desktop.until("another window to get the pointer", |d| pointer(d) != held);
    drop(other);
    desktop.xdotool("windowactivate --sync WINDOW");
    desktop.ends_with(0, "key Escape");

    // Where nothing was saved, this land is rock.
    let (rock, pool) = (HeightField::new(|_, _| 1000.0), Pool::builder().build().unwrap());
    let save = Save::open_read_only(desktop.folder.path("game.farvox")).unwrap();
    let rock = rock.with_identity(farvox::Identity::new("heather hills"));
    let editor = Editor::open(rock, Some(save), &pool).unwrap();
    assert_eq!(editor.probe().block(pit), Ok(BlockId::AIR));
    let query = "query block 0,0,0 --world game.farvox";
    fails(1, &mut desktop.folder.command(query), &["heather hills", "lacks"]);
}

#[cfg(feature = "shaderc")]
#[test]
fn saved_shader_is_reloaded_and_a_broken_one_leaves_the_old() {
    use std::fs;

    let folder = Folder::new();
    for entry in fs::read_dir(farvox_shaders::Sources::FOLDER).unwrap().map(Result::unwrap) {
        fs::copy(entry.path(), folder.path("").join(entry.file_name())).unwrap();
    }
    let desktop = Desktop::open(folder, "--generator void --view holes --size 64x64 --shaders .");
    let path = desktop.folder.path("shade.frag");
    let green = fs::read_to_string(&path).unwrap().replace("vec3(1, 0, 1)", "vec3(0, 1, 0)");
    fs::write(&path, &green).unwrap();
    desktop.until("the reload", |d| d.log().contains("reloaded"));
    assert_eq!(desktop.screenshot(1).1[0], [0, 255, 0]);
    fs::write(&path, green + "nonsense").unwrap();
    desktop.until("the error", |d| d.log().contains("shade.frag:"));
    assert_eq!(desktop.screenshot(2).1[0], [0, 255, 0]);
    desktop.close("key F10");
}
