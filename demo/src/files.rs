//! The files that commands write.

use std::{
    fs::{self, File, OpenOptions},
    io::{self, Write},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use farvox_render_vk::Picture;

use crate::{
    cli::{Options, Usage},
    output,
};

/// Makes a write past `ulimit -f` fail as one on a full disk does, rather than end the process.
pub fn survive_size_limits() {
    #[cfg(unix)]
    // SAFETY: no handler is installed; the signal is only ignored.
    unsafe {
        libc::signal(libc::SIGXFSZ, libc::SIG_IGN);
    }
}

fn unwritable(path: &Path) -> String {
    format!("cannot write {}; choose a file in a folder that exists and has room", path.display())
}

/// Fails now, rather than after the work, if one of `paths` cannot be written. It changes nothing.
pub fn check_writable<'a>(
    paths: impl IntoIterator<Item = &'a PathBuf>,
    options: &Options,
) -> Result<()> {
    let world = options.world.as_ref().and_then(|world| fs::canonicalize(world).ok());
    let mut seen = Vec::new();
    for path in paths {
        let found = match fs::metadata(path) {
            // Opening a pipe and closing it would end its reader.
            Ok(found) if !found.is_file() && !found.is_dir() => continue,
            Ok(_) => OpenOptions::new().write(true).open(path).and_then(|_| fs::canonicalize(path)),
            Err(_) => File::create_new(path).map(drop).and_then(|()| {
                let found = fs::canonicalize(path);
                fs::remove_file(path).and(found)
            }),
        };
        let found = found.with_context(|| unwritable(path))?;
        ensure!(
            !seen.contains(&found),
            Usage(format!("two outputs are both {}; rename one", path.display()))
        );
        ensure!(
            world.as_ref() != Some(&found),
            Usage(format!("{} is the world itself; write to another file", path.display()))
        );
        seen.push(found);
    }
    Ok(())
}

/// If it fails, `path` is left as it was.
pub fn write(path: &Path, contents: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    output::write(path, contents).with_context(|| unwritable(path))
}

pub fn write_png(path: &Path, picture: &Picture, compression: png::Compression) -> Result<()> {
    write(path, |file| {
        let [width, height] = picture.size();
        let mut encoder = png::Encoder::new(file, width, height);
        encoder.set_color(png::ColorType::Rgb);
        encoder.set_compression(compression);
        encoder.set_source_srgb(png::SrgbRenderingIntent::Perceptual);
        let mut writer = encoder.write_header()?;
        writer.write_image_data(picture.rgb())?;
        Ok(writer.finish()?)
    })
}

/// A grey PFM: little-endian, with the bottom row first.
pub fn write_pfm(path: &Path, picture: &Picture) -> Result<()> {
    write(path, |file| {
        let [width, height] = picture.size();
        write!(file, "Pf\n{width} {height}\n-1.0\n")?;
        let rows = picture.distances().rchunks(width as usize);
        rows.flatten().try_for_each(|distance| file.write_all(&distance.to_le_bytes()))
    })
}

/// Prints a result. A reader that has gone away, as `head` does, is no error.
pub fn print(text: &str) -> Result<()> {
    match writeln!(io::stdout(), "{text}") {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        other => other.context("cannot write to standard output"),
    }
}

/// The file whose name is that of `path` with `ending` after it.
pub fn beside(path: &Path, ending: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(ending);
    name.into()
}
