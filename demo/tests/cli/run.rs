//! Runs the binary in a folder of its own, and reads what it wrote.

use std::{
    fs,
    io::{Cursor, Seek, Write, pipe},
    path::PathBuf,
    process::{Child, Command},
};

use serde_json::Value;
use tempfile::TempDir;

/// A process that is killed when this is dropped.
pub struct Running(pub Child);

#[cfg(target_os = "linux")]
impl Running {
    pub fn signal(&self, signal: libc::c_int) {
        // SAFETY: the call touches no memory, and the process is this one's own child.
        assert_eq!(unsafe { libc::kill(self.0.id() as libc::pid_t, signal) }, 0);
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

pub struct Folder(TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// The binary with these arguments, and with no display.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_farvox"));
        command.args(arguments.split_whitespace()).current_dir(&self.0);
        command.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY").env_remove("WAYLAND_SOCKET");
        command
    }

    /// Returns standard output.
    pub fn succeeds(&self, arguments: &str) -> String {
        ends_with(0, &mut self.command(arguments)).0
    }

    /// The lines of standard output, joined by spaces.
    pub fn words(&self, arguments: &str) -> String {
        self.succeeds(arguments).trim_end().replace('\n', " ")
    }

    /// The same as `command`, with a file of this as standard input.
    pub fn fed(&self, arguments: &str, input: &[u8]) -> Command {
        let (mut command, mut file) = (self.command(arguments), tempfile::tempfile().unwrap());
        file.write_all(input).and_then(|()| file.rewind()).unwrap();
        command.stdin(file);
        command
    }

    /// The same as `fed`, through a pipe. The input must fit in that.
    pub fn piped(&self, arguments: &str, input: &[u8]) -> Command {
        let (mut command, (reader, mut writer)) = (self.command(arguments), pipe().unwrap());
        writer.write_all(input).unwrap();
        command.stdin(reader);
        command
    }

    pub fn listing(&self) -> Vec<std::ffi::OsString> {
        fs::read_dir(&self.0).unwrap().map(|entry| entry.unwrap().file_name()).collect()
    }

    pub fn report(&self) -> Value {
        serde_json::from_slice(&self.read("r.json")).unwrap()
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    pub fn png(&self, name: &str) -> ((u32, u32), Vec<[u8; 3]>) {
        let mut reader = png::Decoder::new(Cursor::new(self.read(name))).read_info().unwrap();
        let mut bytes = vec![0; reader.output_buffer_size().unwrap()];
        reader.next_frame(&mut bytes).unwrap();
        (reader.info().size(), bytes.as_chunks().0.to_vec())
    }
}

/// Returns standard output and standard error.
pub fn ends_with(status: i32, command: &mut Command) -> (String, String) {
    let output = command.output().unwrap();
    let [out, error] =
        [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    assert_eq!(output.status.code(), Some(status), "{command:?}\n{error}");
    (out, error)
}

/// Checks that the command fails with `status`, and that its message has each of `words`.
pub fn fails(status: i32, command: &mut Command, words: &[&str]) {
    let (_, error) = ends_with(status, command);
    assert!(words.iter().all(|word| error.contains(word)), "{command:?} lacks {words:?}:\n{error}");
}

/// Hides every Vulkan driver.
pub fn without_drivers(command: &mut Command) -> &mut Command {
    command.env("VK_ICD_FILENAMES", "none.json").env("VK_DRIVER_FILES", "none.json")
}
