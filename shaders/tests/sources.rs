//! The committed SPIR-V belongs to the committed GLSL.

use farvox_shaders::Sources;

#[test]
fn spirv_was_compiled_from_this_glsl() {
    assert_eq!(
        format!("{:016x}", Sources::read(Sources::FOLDER).unwrap().hash()),
        include_str!("../spirv/sources.hash").trim(),
        "run `cargo run -p farvox-shaders --features shaderc --example regenerate`"
    );
}

#[cfg(feature = "shaderc")]
#[test]
fn glsl_compiles_and_a_mistake_is_reported_with_its_file_and_line() {
    use std::fs;

    let sound = Sources::read(Sources::FOLDER).unwrap();
    assert_eq!(sound.compile().unwrap().spirv(farvox_shaders::Shader::Shade)[0], 0x0723_0203);

    let folder = concat!(env!("CARGO_TARGET_TMPDIR"), "/broken-glsl");
    fs::create_dir_all(folder).unwrap();
    fs::write(format!("{folder}/cull.comp"), "void main() {\n    nonsense;\n}\n").unwrap();
    let broken = Sources::read(folder).unwrap();
    assert_ne!(broken.hash(), sound.hash());
    let message = broken.compile().unwrap_err().to_string();
    assert!(message.contains("cull.comp:2") && message.contains("nonsense"), "{message}");
}
