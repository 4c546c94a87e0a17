# For a tag such as v0.4.0: tests, builds the packages, and puts them in a draft release.
name: Release

on:
  push:
    tags: ["v[0-9]*"]

permissions:
  contents: read

jobs:
  test:
    uses: ./.github/workflows/test.yml

  package:
    strategy:
      matrix:
        os: [ubuntu-24.04, ubuntu-24.04-arm, macos-15, macos-15-intel, windows-2025]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    defaults:
      run:
        shell: bash
    env:
      RUSTUP_TOOLCHAIN: stable
      REPOSITORY: ${{ github.server_url }}/${{ github.repository }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - run: rustup toolchain install stable --profile minimal --no-self-update
      - run: scripts/package
      - name: Install the wheel, and count
        run: |
          python -m pip install target/dist/*.whl pytest
          test "$(nqueens --version)" = "nqueens ${GITHUB_REF_NAME#v}"
          nqueens verify
          python -m pytest python/tests
      - name: Keep one copy of the crate and the source distribution
        if: matrix.os != 'ubuntu-24.04'
        run: rm target/dist/*.crate target/dist/nqueens_count-*.tar.gz
      - uses: actions/upload-artifact@v6
        with:
          name: ${{ matrix.os }}
          path: target/dist/*

  draft:
    needs: [test, package]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v5
      - uses: actions/download-artifact@v7
        with:
          path: dist
          merge-multiple: true
      - run: cd dist && sha256sum -- * >../SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" --draft --verify-tag --notes-file CHANGELOG.md SHA256SUMS dist/*
        env:
          GH_TOKEN: ${{ github.token }}
