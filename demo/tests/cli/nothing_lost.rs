//! What a world's file comes through: being killed, a full disk, a second writer, and damage.

use std::{
    fs,
    io::{BufRead, BufReader, Write},
    process::Stdio,
    thread,
    time::{Duration, Instant},
};

use crate::run::*;

fn editor(folder: &Folder) -> Running {
    let mut command = folder.command("edit --world w --generator flat -");
    Running(command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap())
}

fn saved(line: &str) -> usize {
    line.strip_prefix("saved ").unwrap().parse().unwrap()
}

/// Two corners of the `n`th box. Each box lies across chunks, and is thick enough to climb levels.
fn corners(n: usize) -> String {
    let (x, z) = (n as i32 % 64 * 4 - 130, n as i32 / 64 * 4 - 66);
    format!("{x},-2,{z} {},1,{}", x + 3, z + 3)
}

#[test]
fn all_that_was_reported_saved_survives_being_killed_100_times() {
    let (mut rng, mut reported) = (fastrand::Rng::with_seed(6), 0);
    for _ in 0..10 {
        let (folder, mut sent, mut safe) = (Folder::new(), 0, Vec::new());
        // From the start to the first report. It fits the moments to the machine.
        let mut latency = Duration::from_millis(20);
        for round in 0..10 {
            let (mut child, first, started) = (editor(&folder), sent, Instant::now());
            let mut input = child.0.stdin.take().unwrap();
            let mut output = BufReader::new(child.0.stdout.take().unwrap()).lines();
            let mut send = || {
                writeln!(input, "fill {} sand", corners(sent)).unwrap();
                sent += 1;
            };
            send();
            let mut lines = 0;
            if round % 3 != 0 {
                lines = saved(&output.next().unwrap().unwrap());
                latency = started.elapsed();
            }
            let pause = latency.mul_f64(rng.f64() * 1.5) / 20;
            for _ in 0..20 {
                send();
                thread::sleep(pause);
            }
            drop(child);
            lines = output.last().map_or(lines, |line| saved(&line.unwrap()));
            safe.extend(first..first + lines);
            if safe.is_empty() && !folder.path("w").exists() {
                continue;
            }

            folder.succeeds("check --world w");
            let all = Vec::from_iter((0..sent).map(corners)).join(" ");
            let names = folder.succeeds(&format!("query block --world w {all}"));
            let names = Vec::from_iter(names.lines());
            for (n, pair) in names.as_chunks().0.iter().enumerate() {
                let is_absent = !safe.contains(&n) && *pair == ["stone", "air"];
                assert!(*pair == ["sand"; 2] || is_absent, "box {n} is {pair:?}");
            }
        }
        reported += safe.len();
    }
    assert!(reported >= 60);
}

#[test]
fn second_writer_is_refused_while_a_reader_sees_what_is_saved() {
    let folder = Folder::new();
    let mut first = editor(&folder);
    writeln!(first.0.stdin.as_ref().unwrap(), "set 0,0,0 sand").unwrap();
    let mut output = BufReader::new(first.0.stdout.take().unwrap()).lines();
    assert_eq!(output.next().unwrap().unwrap(), "saved 1");
    for second in ["edit set 0,0,0 snow", "check --repair", "play"] {
        fails(1, &mut folder.command(&format!("{second} --world w")), &["another"]);
    }
    assert_eq!(folder.words("query block 0,0,0 --world w"), "sand");
    assert!(first.0.wait().unwrap().success());
    folder.succeeds("edit set 0,0,0 snow --world w");
}

#[cfg(unix)]
#[test]
fn full_disk_is_an_error_and_keeps_all_that_was_saved() {
    let folder = Folder::new();
    folder.succeeds("edit --world w --generator flat set 0,0,0 sand");
    let centres = Vec::from_iter((1..=600).map(|n| format!("{},0,0", 999 * n)));
    let lines = String::from_iter(centres.iter().map(|at| format!("sphere {at} 9 snow\n")));
    fs::write(folder.path("lines"), lines).unwrap();
    let script = "ulimit -f 128; exec \"$0\" edit --world w - < lines";
    let mut limited = std::process::Command::new("bash");
    limited.args(["-c", script, env!("CARGO_BIN_EXE_farvox")]).current_dir(folder.path(""));
    let (out, error) = ends_with(1, &mut limited);
    assert!(error.contains("disk"), "{error}");

    let count = out.lines().last().map_or(0, saved);
    let names =
        folder.words(&format!("query block --world w 0,0,0 {}", centres[..count].join(" ")));
    assert!(count < centres.len() && names == format!("sand{}", " snow".repeat(count)));
    folder.succeeds("check --world w");
}

#[test]
fn damaged_file_gives_the_right_blocks_or_names_the_damage() {
    let folder = Folder::new();
    folder.succeeds("edit --world w --generator flat sphere 16,16,16 12 sand");
    folder.succeeds("edit --world w sphere 9000,16,16 9 snow");
    let (sound, mut rng) = (folder.read("w"), fastrand::Rng::with_seed(1));
    let used = Vec::from_iter((0..sound.len()).filter(|&at| sound[at] != 0));
    let mut partly_read = None;
    // Round 4 and those after it flip a bit.
    for round in 0.. {
        let mut bytes = sound.clone();
        match round {
            0..4 => bytes.truncate(sound.len() * (round + 1) / 5),
            _ => bytes[used[rng.usize(..used.len())]] ^= 1 << rng.u8(..8),
        }
        fs::write(folder.path("w"), &bytes).unwrap();
        let is_read = [("16,16,16", "sand\n"), ("9000,16,16", "snow\n")].map(|(at, name)| {
            let output = folder.command(&format!("query block {at} --world w")).output().unwrap();
            let expected = if output.status.success() { (Some(0), name) } else { (Some(1), "") };
            assert_eq!((output.status.code(), str::from_utf8(&output.stdout).unwrap()), expected);
            output.status.success()
        });
        if is_read != [true; 2] {
            ends_with(1, &mut folder.command("check --world w"));
        }
        if partly_read.is_none() && is_read == [false, true] {
            let (_, error) = ends_with(1, &mut folder.command("check --world w"));
            partly_read = error.contains("(faults: 1)").then_some(bytes);
        }
        if round >= 30 && partly_read.is_some() {
            break;
        }
        assert!(round < 1000, "no flip damaged the first sphere alone");
    }

    fs::write(folder.path("w"), partly_read.unwrap()).unwrap();
    let shot = "shot --out a.png --radius 1 --levels 1 --size 8x8 --pos 16,40,16";
    for command in ["query block 16,16,16", "query ground 16,16", "edit set 16,16,16 air", shot] {
        fails(1, &mut folder.command(&format!("{command} --world w")), &["damaged"]);
    }
    let lines =
        ["9000,40,0", "9001,40,0", "16,16,16", "9002,40,0"].map(|at| format!("set {at} dirt\n"));
    let (out, error) = ends_with(1, &mut folder.fed("edit --world w -", lines.concat().as_bytes()));
    assert!(error.contains("line 3") && error.matches("is damaged").count() == 1, "{error}");
    assert_eq!(out.lines().last(), Some("saved 2"));
    assert_eq!(folder.words("query block --world w 9001,40,0 9002,40,0"), "dirt air");
    fails(1, &mut folder.command("check --repair --world w"), &["still damaged"]);
    folder.succeeds("edit --world w fill 0,0,0 31,31,31 air");
    folder.succeeds("check --repair --world w");
    assert_eq!(folder.words("query block 16,16,16 9000,16,16 --world w"), "air snow");
}

#[test]
fn world_cut_off_within_a_page_is_repaired_and_edited() {
    let folder = Folder::new();
    folder.succeeds("edit --world w --generator flat set 0,0,0 sand");
    // Words after the second mean nothing. The second start is longer by four of SQLite's overflow
    // pages, which are then the last of the file.
    let (mut save, mut rng) =
        (farvox::Save::open(folder.path("w")).unwrap(), fastrand::Rng::with_seed(1));
    for length in [5000, 5000 + 4 * 4092] {
        let word = String::from_iter((0..length).map(|_| rng.alphabetic()));
        save.set_attachment("farvox:start", format!("1,2,3 0,0 {word}")).unwrap();
    }
    drop(save);
    let whole = folder.read("w");
    fs::write(folder.path("w"), &whole[..whole.len() - 6000]).unwrap();

    fails(1, &mut folder.command("check --world w"), &["truncated", "farvox:start"]);
    let (_, error) = ends_with(0, &mut folder.command("check --repair --world w"));
    assert!(error.contains("the camera") && error.contains("w-farvox-damaged"), "{error}");
    folder.succeeds("edit --world w set 1,0,0 snow");
    assert_eq!(folder.words("query block --world w 0,0,0 1,0,0"), "sand snow");
}

#[cfg(unix)]
#[test]
fn refused_command_does_not_delete_a_file_that_took_the_place_of_its_new_world() {
    use std::io::{BufRead, BufReader, Write};
    let folder = Folder::new();
    let mut edit = folder.command("edit --world w --generator flat -");
    edit.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
    let mut edit = Running(edit.spawn().unwrap());
    let mut input = edit.0.stdin.take().unwrap();
    // The answer to a comment shows that the world is open.
    writeln!(input, "# hello").unwrap();
    BufReader::new(edit.0.stdout.as_mut().unwrap()).read_line(&mut String::new()).unwrap();
    std::fs::write(folder.path("keep"), "precious").unwrap();
    std::fs::rename(folder.path("keep"), folder.path("w")).unwrap();
    writeln!(input, "nonsense").unwrap();
    assert_eq!((edit.0.wait().unwrap().code(), folder.read("w")), (Some(1), b"precious".into()));
}
