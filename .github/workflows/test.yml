name: test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 75
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      # A branch's first push has nothing before it.
      - if: ${{ !github.event.created }}
        run: scripts/api kept "$BEFORE"
        env:
          BEFORE: ${{ github.event.pull_request.base.sha || github.event.before }}
      # The oldest Rust that is supported, and the one whose rustdoc the interface is recorded with.
      - run: rustup toolchain install 1.95.0 --profile minimal --component clippy,rustfmt && rustup default 1.95.0
      # With micromamba, the tests get a current validation layer and a ready-built shaderc.
      - uses: mamba-org/setup-micromamba@v2
      - uses: Swatinem/rust-cache@v2
      - run: scripts/test --all
        env:
          FARVOX_SWIFTSHADER: /opt/google/chrome/vk_swiftshader_icd.json
      - run: scripts/package

  # These have no Vulkan driver, so they test what needs none.
  other-systems:
    strategy:
      fail-fast: false
      matrix:
        os: [windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install 1.95.0 --profile minimal && rustup default 1.95.0
      - uses: Swatinem/rust-cache@v2
      - run: cargo build --locked --workspace --exclude farvox-benches --all-targets
      - run: cargo test --locked -p farvox-jobs -p farvox -p farvox-worldgen --no-fail-fast
      - run: cargo run --locked -p farvox-demo -- fly --renderer none --seconds 2
