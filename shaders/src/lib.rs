//! The GLSL of the Farvox renderer, and its SPIR-V.
