#!/usr/bin/env bash
# Compiles and links both libraries and the tool for macOS, in build-macos. Nothing is run.
# Usage: tools/macos.sh [-DOPTION=VALUE...]
set -euo pipefail
cd "$(dirname "$0")/.."

zig_version=0.15.2
target=aarch64-macos.13.0
zig=$PWD/build-macos/zig-$zig_version

# add_command NAME [ARGUMENT...]: CMake takes each of Zig's commands only as a program of its own.
add_command() {
  local file=$zig/bin/aarch64-macos-$1
  printf '#!/bin/sh\nexec "%s" -m ziglang %s "$@"\n' "$zig/bin/python" "$*" >"$file"
  chmod +x "$file"
}

install_zig() {
  python3 -m venv "$zig"
  "$zig/bin/pip" install --quiet --disable-pip-version-check "ziglang==$zig_version"
  # Zig would otherwise add a sanitizer to code that is not optimised.
  add_command cc -target "$target" -fno-sanitize=undefined
  add_command c++ -target "$target" -fno-sanitize=undefined
  add_command ar
  add_command ranlib
}

tools/setup.sh macos
[[ -x $zig/bin/aarch64-macos-ranlib ]] || install_zig
export PATH=$PATH:$zig/bin ZIG_GLOBAL_CACHE_DIR=$zig/cache ZIG_LOCAL_CACHE_DIR=$zig/cache
# Zig's linker makes no bundles, so the loader layer becomes an ordinary shared library.
tools/cross.sh macos -DCMAKE_BUILD_TYPE=None -DWEFT_WERROR=ON -DWEFT_BUILD_TESTS=OFF \
  -DCMAKE_MODULE_LINKER_FLAGS=-shared "$@" weft weft_shared weft_tool
