//! Connects to a running flight as Tracy's viewer does.

#![cfg(feature = "tracy")]

use std::io::{Read, Write};
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

/// The protocol of Tracy 0.14.0, the version that the docs name.
const PROTOCOL: u32 = 82;
const WELCOME: u8 = 1;
/// The welcome message and the on-demand message after it, and where the process id lies in them.
const GREETING_BYTES: usize = 1170 + 16;
const PID_AT: usize = 48;
/// The most that one compressed frame holds, and how far back the next may refer.
const FRAME_BYTES: usize = 256 << 10;
const WINDOW_BYTES: usize = 64 << 10;
const PATIENCE: Duration = Duration::from_secs(120);

struct Flight {
    child: Child,
    port: u16,
}

impl Flight {
    fn start() -> Self {
        let port =
            TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap().local_addr().unwrap().port();
        let child = Command::new(env!("CARGO_BIN_EXE_farvox"))
            .args("fly --renderer none --radius 2 --levels 2 --seconds 120".split(' '))
            .env("TRACY_PORT", port.to_string())
            .stdout(Stdio::null())
            .spawn();
        Self { child: child.unwrap(), port }
    }

    fn connect(&mut self) -> TcpStream {
        let start = Instant::now();
        loop {
            if let Ok(stream) = TcpStream::connect((Ipv4Addr::LOCALHOST, self.port)) {
                stream.set_read_timeout(Some(PATIENCE)).unwrap();
                return stream;
            }
            assert!(self.child.try_wait().unwrap().is_none(), "the flight ended");
            assert!(start.elapsed() < PATIENCE, "nothing listens on port {}", self.port);
            std::thread::sleep(Duration::from_millis(20));
        }
    }
}

impl Drop for Flight {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

fn read(stream: &mut TcpStream, count: usize) -> Vec<u8> {
    let mut bytes = vec![0; count];
    stream.read_exact(&mut bytes).expect("the flight sends more");
    bytes
}

#[test]
fn a_viewer_is_welcomed_and_sent_a_zone_for_each_stage() {
    let mut flight = Flight::start();
    let mut stream = flight.connect();
    stream.write_all(&[&b"TracyPrf"[..], &PROTOCOL.to_le_bytes()].concat()).unwrap();
    assert_eq!(read(&mut stream, 1), [WELCOME]);
    let greeting = read(&mut stream, GREETING_BYTES);
    assert_eq!(greeting[PID_AT..][..8], u64::from(flight.child.id()).to_le_bytes());

    // A zone carries its name as its function, ended by a NUL.
    let mut unseen = vec![
        "update",
        "streamer",
        "region",
        "chunk_data",
        "chunk_mesh",
        "lod_heightmap",
        "lod_mesh",
    ];
    let (mut events, mut frame) = (Vec::new(), vec![0; FRAME_BYTES]);
    while !unseen.is_empty() {
        let length = u32::from_le_bytes(read(&mut stream, 4).try_into().unwrap());
        let packed = read(&mut stream, length as usize);
        events.drain(..events.len().saturating_sub(WINDOW_BYTES));
        let length =
            lz4_flex::block::decompress_into_with_dict(&packed, &mut frame, &events).unwrap();
        events.extend(&frame[..length]);
        let text = String::from_utf8_lossy(&events);
        unseen.retain(|name| !text.contains(&format!("{name}\0")));
    }
}

#[cfg(target_os = "linux")]
#[test]
fn the_only_socket_is_on_the_loopback_interface() {
    let mut flight = Flight::start();
    let _viewer = flight.connect();
    let process = format!("/proc/{}", flight.child.id());
    let files = std::fs::read_dir(format!("{process}/fd")).unwrap();
    let files: Vec<_> =
        files.filter_map(|file| std::fs::read_link(file.ok()?.path()).ok()).collect();

    let mut addresses = std::collections::HashSet::new();
    for table in ["tcp", "tcp6", "udp", "udp6"] {
        for row in
            std::fs::read_to_string(format!("{process}/net/{table}")).unwrap_or_default().lines()
        {
            let columns: Vec<_> = row.split_whitespace().collect();
            if files.contains(&format!("socket:[{}]", columns[9]).into()) {
                addresses.insert(format!("{table} {}", columns[1]));
            }
        }
    }
    let loopback = u32::from_ne_bytes(Ipv4Addr::LOCALHOST.octets());
    assert_eq!(addresses, [format!("tcp {loopback:08X}:{:04X}", flight.port)].into());
}
