# A tag such as v1.2.3 drafts a release with a binary archive and a wheel for each platform.
name: Release

on:
  push:
    tags: ["v[0-9]+.[0-9]+.[0-9]+*"]

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      matrix:
        include:
          - { os: ubuntu-latest, target: x86_64-unknown-linux-gnu, manylinux: "2_28" }
          - { os: ubuntu-latest, target: x86_64-unknown-linux-musl, manylinux: musllinux_1_2 }
          - { os: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu, manylinux: "2_28" }
          - { os: macos-latest, target: aarch64-apple-darwin, manylinux: auto }
          - { os: macos-latest, target: x86_64-apple-darwin, manylinux: auto }
          - { os: windows-latest, target: x86_64-pc-windows-msvc, manylinux: auto }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - name: Compare the tag with the package's version
        run: grep --fixed-strings "version = \"${GITHUB_REF_NAME#v}\"" <(sed '/^$/q' Cargo.toml)
      - uses: PyO3/maturin-action@v1
        with:
          target: ${{ matrix.target }}
          manylinux: ${{ matrix.manylinux }}
          rust-toolchain: "1.95"
          args: --profile dist --out wheels
      - name: Archive the wheel's binary
        env:
          TARGET: ${{ matrix.target }}
        run: |
          name="jitterlint-$GITHUB_REF_NAME-$TARGET"
          mkdir "$name" dist
          python -m zipfile --extract wheels/*.whl unpacked
          install -m 755 unpacked/*.data/scripts/jitterlint* "$name"
          cp README.md LICENSE-* "$name"
          tar -czf "dist/$name.tar.gz" "$name"
          cp wheels/*.whl dist
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: dist
          if-no-files-found: error

  draft:
    needs: build
    runs-on: ubuntu-latest
    timeout-minutes: 10
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sha256sum jitterlint-* > SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes jitterlint-* SHA256SUMS
