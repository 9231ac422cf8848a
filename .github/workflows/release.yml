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
  # Zig links against an old glibc, that of CentOS 7, and against musl statically.
  linux-binary:
    strategy:
      matrix:
        # `platform` is the launcher's name for it.
        include:
          - { platform: linux-x64, target: x86_64-unknown-linux-gnu, glibc: ".2.17" }
          - { platform: linux-arm64, target: aarch64-unknown-linux-gnu, glibc: ".2.17" }
          - { platform: linux-x64-musl, target: x86_64-unknown-linux-musl, glibc: "" }
          - { platform: linux-arm64-musl, target: aarch64-unknown-linux-musl, glibc: "" }
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: pip install cargo-zigbuild==0.24.1
      - run: rustup toolchain install 1.95 --profile minimal --target ${{ matrix.target }}
      - run: cargo +1.95 zigbuild --release --locked --package toolc --target ${{ matrix.target }}${{ matrix.glibc }}
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.platform }}
          path: target/${{ matrix.target }}/release/toolc
          if-no-files-found: error

  binary:
    strategy:
      matrix:
        include:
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
    needs: [linux-binary, binary]
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - uses: actions/download-artifact@v4
        with:
          pattern: "*-*64*"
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

  # The launcher must choose musl on Alpine, and the other binary must start on an old glibc.
  install-in-container:
    needs: pack
    strategy:
      matrix:
        os: [ubuntu-24.04, ubuntu-24.04-arm]
        image: ["node:20-alpine", "node:20-bullseye-slim"]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: tarball
      - run: |
          docker run --rm --volume "$PWD:/tarball:ro" --workdir /app ${{ matrix.image }} sh -ec '
            npm init --yes && npm install /tarball/toolc-*.tgz
            npx toolc init && npx toolc call greet "{\"name\":\"Ada\"}"'

  release:
    if: github.ref_type == 'tag'
    needs: [install, install-in-container]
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
