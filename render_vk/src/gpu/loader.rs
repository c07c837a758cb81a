//! Finds the Vulkan loader.

use std::{
    env,
    path::{Path, PathBuf},
};

use crate::error::{Error, Result};

/// The libraries to try on `system` if the usual search finds no loader, best first.
///
/// macOS searches neither the SDK's folders nor Homebrew's, and drops `DYLD_LIBRARY_PATH` when a
/// script starts. MoltenVK works without a loader, but then has no layers, so it comes last.
fn other_places(system: &str, sdk: Option<&Path>) -> Vec<PathBuf> {
    if system != "macos" {
        return Vec::new();
    }
    let sdk = sdk.filter(|sdk| sdk.is_absolute()).map(|sdk| sdk.join("lib"));
    let folders = sdk.into_iter().chain(["/usr/local/lib", "/opt/homebrew/lib"].map(PathBuf::from));
    let inside = |name| folders.clone().map(move |folder| folder.join(name));
    let loaders = inside("libvulkan.1.dylib").chain(inside("libvulkan.dylib"));
    loaders.chain(["libMoltenVK.dylib".into()]).chain(inside("libMoltenVK.dylib")).collect()
}

/// # Safety
/// Each of `places` is a Vulkan loader or driver, or is no library.
unsafe fn first_of(places: &[PathBuf]) -> Option<ash::Entry> {
    // SAFETY: the caller's promise.
    places.iter().find_map(|place| unsafe { ash::Entry::load_from(place) }.ok())
}

/// The entry must outlive all that is made from it.
pub(super) fn load() -> Result<ash::Entry> {
    // SAFETY: the library is the system's Vulkan loader.
    unsafe { ash::Entry::load() }.or_else(|error| {
        let sdk = env::var_os("VULKAN_SDK");
        let places = other_places(env::consts::OS, sdk.as_deref().map(Path::new));
        // SAFETY: these are where the SDK and Homebrew install Vulkan.
        unsafe { first_of(&places) }.ok_or_else(|| Error::NoLoader { cause: error.to_string() })
    })
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use std::{fs, os::unix::fs::symlink};

    use super::*;

    #[test]
    fn macos_tries_every_loader_before_moltenvk_and_other_systems_try_nothing_more() {
        let places = other_places("macos", Some(Path::new("/sdk")));
        let order = [
            "/sdk/lib/libvulkan.dylib",
            "/usr/local/lib/libvulkan.dylib",
            "/opt/homebrew/lib/libvulkan.dylib",
            "libMoltenVK.dylib",
            "/opt/homebrew/lib/libMoltenVK.dylib",
        ];
        let position = |path| places.iter().position(|place| place == Path::new(path)).unwrap();
        assert!(order.map(position).is_sorted());
        assert_eq!(other_places("macos", Some(Path::new(""))), other_places("macos", None));
        assert!(other_places("windows", Some(Path::new("/sdk"))).is_empty());
    }

    #[test]
    fn loader_in_the_sdk_is_found_past_a_file_that_is_no_library() {
        let _loaded = load().unwrap();
        let maps = fs::read_to_string("/proc/self/maps").unwrap();
        let real = maps.split_whitespace().find(|word| word.contains("/libvulkan.so")).unwrap();
        let sdk = tempfile::tempdir().unwrap();
        let lib = sdk.path().join("lib");
        fs::create_dir(&lib).unwrap();
        fs::write(lib.join("libvulkan.1.dylib"), "text").unwrap();
        let places = other_places("macos", Some(sdk.path()));
        // SAFETY: the only library among them is a link to the system's loader.
        let is_found = || unsafe { first_of(&places) }.is_some();
        assert!(!is_found());
        symlink(real, lib.join("libvulkan.dylib")).unwrap();
        assert!(is_found());
    }
}
