//! GLSL to SPIR-V, through shaderc.

use std::fmt;

use shaderc::{
    CompileOptions, Compiler, EnvVersion, OptimizationLevel, ResolvedInclude, ShaderKind, TargetEnv,
};

use crate::{Shader, Shaders, Sources, constants};

/// Why the GLSL does not compile: the compiler's message, with the file and the line.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CompileError(String);

impl fmt::Display for CompileError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for CompileError {}

impl Sources {
    /// Compiles every shader.
    ///
    /// # Errors
    /// A file is missing, or has a mistake.
    pub fn compile(&self) -> Result<Shaders, CompileError> {
        let compiler = Compiler::new().map_err(|error| CompileError(error.to_string()))?;
        let compile = |&shader| self.compile_one(&compiler, shader).map_err(CompileError);
        Shader::ALL.iter().map(compile).collect::<Result<_, _>>().map(Shaders)
    }

    fn compile_one(&self, compiler: &Compiler, shader: Shader) -> Result<Vec<u32>, String> {
        let text = |name: &str| self.files.get(name).ok_or_else(|| format!("{name} is missing"));
        let mut options = CompileOptions::new().map_err(|error| error.to_string())?;
        // SPIR-V 1.6 would turn `discard` and work group sizes into things that need more features.
        options.set_target_env(TargetEnv::Vulkan, EnvVersion::Vulkan1_2 as u32);
        options.set_optimization_level(OptimizationLevel::Performance);
        options.set_warnings_as_errors();
        options.set_include_callback(|name, _, _, _| {
            Ok(ResolvedInclude { resolved_name: name.to_owned(), content: text(name)?.clone() })
        });
        for (name, value) in constants::ALL {
            options.add_macro_definition(name, Some(&format!("{value}u")));
        }
        if matches!(shader, Shader::Cutout | Shader::DappleVertex) {
            options.add_macro_definition("CUTOUT", None);
        }
        if shader == Shader::ModelShadowVertex {
            options.add_macro_definition("SHADOW", None);
        }
        let kind = match shader.file().rsplit('.').next() {
            Some("vert") => ShaderKind::Vertex,
            Some("frag") => ShaderKind::Fragment,
            _ => ShaderKind::Compute,
        };
        let source = format!("#version 460\n#line 1\n{}", text(shader.file())?);
        match compiler.compile_into_spirv(&source, kind, shader.file(), "main", Some(&options)) {
            Ok(spirv) => Ok(spirv.as_binary().to_vec()),
            Err(shaderc::Error::CompilationError(_, message)) => Err(message),
            Err(error) => Err(error.to_string()),
        }
    }
}
