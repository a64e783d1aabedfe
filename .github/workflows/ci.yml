name: CI
on:
  push:
    branches: [main]
  pull_request:
permissions:
  contents: read
jobs:
  linux:
    runs-on: ubuntu-latest
    # Debian 12 has the versions of clang-format and clang-tidy that the sources are held to.
    container:
      image: debian:12
      options: --privileged # The real clients run in a network namespace of their own.
    steps:
      - run: apt-get update && apt-get install -y git
      - uses: actions/checkout@v4
      - run: git config --global --add safe.directory "$PWD"
      - run: ./dev test
      - run: ./dev package
  # This job has not been run yet.
  macos:
    runs-on: macos-latest
    env:
      PKG_CONFIG_PATH: /opt/homebrew/opt/libarchive/lib/pkgconfig
      OUTFIT: build/macos/src/cli/outfit
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: brew install meson ninja pkgconf glib libyaml jansson nettle libarchive xxhash
      - run: pip install pytest pytest-xdist pyyaml jsonschema
      - run: meson setup build/macos && meson test -C build/macos --print-errorlogs
      - run: python -m pytest -q -n auto
