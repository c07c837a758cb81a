//! Compiles `glsl/` into `spirv/`, and records the hash of what it compiled.

use std::{error::Error, fs, path::Path, process::ExitCode};

use farvox_shaders::{Shader, Sources};

fn regenerate() -> Result<(), Box<dyn Error>> {
    let sources = Sources::read(Sources::FOLDER)?;
    let shaders = sources.compile()?;
    let folder = Path::new(Sources::FOLDER).with_file_name("spirv");
    for &shader in Shader::ALL {
        let bytes: Vec<u8> = shaders.spirv(shader).iter().flat_map(|w| w.to_le_bytes()).collect();
        fs::write(folder.join(format!("{}.spv", shader.name())), bytes)?;
    }
    Ok(fs::write(folder.join("sources.hash"), format!("{:016x}\n", sources.hash()))?)
}

fn main() -> ExitCode {
    regenerate().inspect_err(|error| eprintln!("{error}")).map_or(ExitCode::FAILURE, |()| 0.into())
}
