# Builds a binary on each platform, packs them all into one tarball, installs that on each platform, and only then
# attaches it to a draft release.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  binary:
    strategy:
      matrix:
        # `platform` is Node's name for it. An older Ubuntu gives a binary that needs an older glibc.
        include:
          - { os: ubuntu-22.04, platform: linux-x64 }
          - { os: ubuntu-22.04-arm, platform: linux-arm64 }
          - { os: macos-15-intel, platform: darwin-x64 }
          - { os: macos-15, platform: darwin-arm64 }
          - { os: windows-2025, platform: win32-x64, suffix: .exe }
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install 1.95 --profile minimal
      - run: cargo +1.95 build --release --locked --package toolc
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.platform }}
          path: target/release/toolc${{ matrix.suffix }}
          if-no-files-found: error

  pack:
    needs: binary
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - uses: actions/download-artifact@v4
        with:
          pattern: "*-*64"
          path: native
      # Artifacts lose their modes.
      - run: chmod +x native/*/toolc*
      - run: npm ci
      - run: npm pack --ignore-scripts
      - run: npx publint --strict toolc-*.tgz
      - uses: actions/upload-artifact@v4
        with:
          name: tarball
          path: toolc-*.tgz

  install:
    needs: pack
    strategy:
      matrix:
        os: [ubuntu-22.04, ubuntu-22.04-arm, macos-15-intel, macos-15, windows-2025]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - uses: actions/download-artifact@v4
        with:
          name: tarball
      - run: npm ci
      - run: npm run check-install -- toolc-*.tgz

  release:
    if: github.ref_type == 'tag'
    needs: install
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: tarball
      # The file's name holds the package's version, so this fails if the tag says another.
      - run: gh release create "$GITHUB_REF_NAME" "toolc-${GITHUB_REF_NAME#v}.tgz" --draft --generate-notes
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
