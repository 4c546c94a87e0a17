# Other releases of Rust, and its parts for other systems, for the scripts that need them.
# shellcheck shell=bash

# The release with which other systems are checked.
cross_rust=1.94.0
tools=${XDG_CACHE_HOME:-$HOME/.cache}/nqueens-tools

# from_conda NAME PACKAGE...: installs these from conda-forge once, and puts them first on PATH.
from_conda() {
  local prefix=$tools/$1
  [ "$(cat "$prefix/installed" 2>/dev/null)" = "$*" ] || {
    micromamba create --yes --quiet --prefix "$prefix" --channel conda-forge "${@:2}"
    echo "$*" >"$prefix/installed"
  }
  export PATH=$prefix/bin:$PATH
}

# use_rust VERSION [PART...], where a part is a target or `src`. It uses micromamba if that is there, or else rustup.
use_rust() {
  local version=$1 part packages=() options=()
  shift
  for part in "$@"; do
    case $part in
      src) packages+=("rust-src=$version") options+=(--component rust-src) ;;
      *) packages+=("rust-std-$part=$version") options+=(--target "$part") ;;
    esac
  done
  if command -v micromamba >/dev/null; then
    from_conda "$(IFS=+; echo "rust-$version${*:++$*}")" "rust=$version" ${packages[@]+"${packages[@]}"}
  else
    rustup toolchain install "$version" --profile minimal --component clippy ${options[@]+"${options[@]}"}
    export RUSTUP_TOOLCHAIN=$version
  fi
  [[ $(rustc --version) == "rustc $version "* ]] || { echo "Rust $version is not the one in use" >&2; return 1; }
}

# use_cross_rust: the release for other systems, with all their targets. The scripts that call this share a target
# folder, and so build each macro once.
use_cross_rust() {
  use_rust $cross_rust aarch64-apple-darwin x86_64-pc-windows-msvc aarch64-unknown-linux-gnu
  export CARGO_TARGET_DIR=$PWD/target/platforms
}

# quick_cargo ARGUMENT...: cargo, without optimising the dependencies.
quick_cargo() { cargo "$1" --locked --config 'profile.dev.package."*".opt-level=0' "${@:2}"; }
