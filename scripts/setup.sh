# What the other scripts share: finding what is missing, and installing it. Source it; do not run it.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
target=${CARGO_TARGET_DIR:-$root/target}
oldest_rust=$(sed -n 's/^rust-version = "\(.*\)"/\1/p' "$root/Cargo.toml")
# The tests run with every optional part of the demo on, which takes one build and not three.
features=(--features farvox-demo/tracy,farvox-demo/shaderc)
missing_packages=()
missing_reasons=()

say() { printf '%s\n' "$*" >&2; }
fail() { say "error: $*"; exit 1; }
has() { command -v "$1" >/dev/null 2>&1; }
has_oldest_rust() { [[ $(rustc --version) == "rustc $oldest_rust."* ]]; }
has_display() { [[ $OSTYPE != linux* || -n ${DISPLAY:-}${WAYLAND_DISPLAY:-} ]]; }

# Only Linux lists its libraries; elsewhere the program itself says what it cannot load.
has_library() {
    [[ $OSTYPE != linux* ]] || grep -qF "$1" <(PATH=$PATH:/sbin:/usr/sbin ldconfig -p 2>/dev/null)
}

has_vulkan_file() {
    local share
    for share in /usr/share /usr/local/share /etc /run/opengl-driver/share; do
        compgen -G "$share/vulkan/$1" >/dev/null && return
    done
    return 1
}

has_vulkan_driver() {
    [[ $OSTYPE != linux* || -n ${VK_DRIVER_FILES:-}${VK_ICD_FILENAMES:-} ]] || has_vulkan_file 'icd.d/*.json'
}

# need PACKAGE WHY CHECK...: notes the Debian package unless the check succeeds.
need() {
    "${@:3}" && return
    missing_packages+=("$1")
    missing_reasons+=("  $1: $2")
}

need_compilers() {
    has cargo || fail "Rust is not installed; get it with rustup, then run this again"
    need build-essential "a C compiler and linker" has cc
}

need_vulkan() {
    need libvulkan1 "the Vulkan loader" has_library libvulkan.so.1
    need mesa-vulkan-drivers "Vulkan drivers, with one that needs no GPU" has_vulkan_driver
}

need_x11() {
    need libxkbcommon-x11-0 "the window's keyboard" has_library libxkbcommon-x11.so.0
    need libxcursor1 "the window's cursor" has_library libXcursor.so.1
    need libxi6 "the window's mouse" has_library libXi.so.6
    need libx11-xcb1 "the window" has_library libX11-xcb.so.1
}

install_missing() {
    ((${#missing_packages[@]})) || return 0
    local sudo=
    ((EUID == 0)) || sudo=sudo
    if ! has apt-get || ! has "${sudo:-true}"; then
        say "These are missing (Debian's names):"
        printf '%s\n' "${missing_reasons[@]}" >&2
        fail "install them with your package manager, then run this again"
    fi
    say "Installing with apt:"
    printf '%s\n' "${missing_reasons[@]}" >&2
    # One unreachable source fails the update, and need not matter to these packages.
    $sudo apt-get update -qq >&2 || true
    $sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends \
        "${missing_packages[@]}" >/dev/null || fail "apt could not install ${missing_packages[*]}"
    missing_packages=() missing_reasons=()
}

# conda_prefix NAME PACKAGE...: prints a folder that holds these conda-forge packages.
conda_prefix() {
    local prefix=$target/tools/$1
    if [[ ! -e $prefix/installed ]]; then
        say "Installing with micromamba, in $prefix: ${*:2}"
        rm -rf "$prefix"
        micromamba create -y -q -p "$prefix" -c conda-forge "${@:2}" >&2 || fail "micromamba could not install ${*:2}"
        touch "$prefix/installed"
    fi
    printf '%s\n' "$prefix"
}

# Debian 12's validation layer misses real errors and its shaderc does not link, so prefer newer ones.
# Sets `libraries`, the LD_LIBRARY_PATH to run the tests with.
find_vulkan_tools() {
    libraries=${LD_LIBRARY_PATH:-}
    if has micromamba; then
        local tools
        tools=$(conda_prefix vulkan vulkan-validation-layers shaderc)
        export VK_LAYER_PATH=$tools/share/vulkan/explicit_layer.d SHADERC_LIB_DIR=$tools/lib
        libraries=$tools/lib${libraries:+:$libraries}
    fi
}

# Call `find_vulkan_tools` first.
test_workspace() {
    LD_LIBRARY_PATH=$libraries cargo test --locked --workspace --exclude farvox-benches "${features[@]}" "$@"
}

# Prints the manifest of SwiftShader, a software driver. Debian has it only as a part of Chromium, so
# that package is unpacked and not installed. FARVOX_SWIFTSHADER names another copy's manifest.
swiftshader() {
    local folder=$target/tools/swiftshader
    local manifest=${FARVOX_SWIFTSHADER:-$folder/usr/lib/chromium/vk_swiftshader_icd.json}
    if [[ ! -e $manifest ]]; then
        mkdir -p "$folder"
        (cd "$folder" && apt-get download -qq chromium-common && dpkg -x ./*.deb . && rm ./*.deb) >&2 ||
            fail "apt has no chromium-common; set FARVOX_SWIFTSHADER to the vk_swiftshader_icd.json of a Chrome"
    fi
    printf '%s\n' "$manifest"
}

# build_demo CARGO_FLAGS...
build_demo() {
    need_compilers
    need_vulkan
    [[ -z ${DISPLAY:-} ]] || need_x11
    install_missing
    cargo build --manifest-path "$root/Cargo.toml" --release --locked -p farvox-demo "$@"
}

# run_demo ARGS...: with none and no display, flies offscreen in place of opening the window.
run_demo() {
    local farvox=$target/release/farvox out=$target/flight
    if (($#)) || has_display; then
        exec "$farvox" "$@"
    fi
    say "There is no display, so this flies a short route offscreen."
    mkdir -p "$out"
    "$farvox" fly --seconds 5 --size 320x180 --quality low --report "$out/report.json"
    cat "$out/report.json"
    "$farvox" shot --out "$out/picture.png"
    printf '\nPicture: %s\n' "$out/picture.png"
}
