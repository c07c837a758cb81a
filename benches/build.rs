//! Compiles the C++ contenders of the `jobs` suite, under the `cpp-peers` feature.

const SOURCES: [&str; 2] = ["benches/jobs/peers.cpp", "benches/jobs/fork_join/onetbb.cpp"];

fn main() {
    SOURCES.iter().for_each(|source| println!("cargo::rerun-if-changed={source}"));
    #[cfg(feature = "cpp-peers")]
    compile_peers();
}

#[cfg(feature = "cpp-peers")]
fn compile_peers() {
    println!("cargo::rerun-if-env-changed=TASKFLOW_INCLUDE_DIR");
    let mut build = cc::Build::new();
    build.cpp(true).std("c++20").opt_level(3).debug(false).warnings(false).define("NDEBUG", None);
    build.includes(std::env::var_os("TASKFLOW_INCLUDE_DIR"));
    if let Err(error) = build.files(SOURCES).try_compile("peers") {
        println!(
            "cargo::error=the C++ peers did not compile; install oneTBB (libtbb-dev) and set \
             TASKFLOW_INCLUDE_DIR to the folder that holds taskflow/taskflow.hpp ({error})"
        );
    }
    println!("cargo::rustc-link-lib=tbb");
}
