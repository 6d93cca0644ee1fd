#!/usr/bin/env bash
# Installs what is missing, builds build/weft and shows it at work. WEFT_DEVICE chooses the device.
set -euo pipefail
cd "$(dirname "$0")/.."

tools/setup.sh
tools/build.sh build weft_tool

show() {
  printf '\n# %s\n$ %s\n' "$1" "${*:2}"
  "${@:2}"
}

# An empty cache of its own makes the first build a cold one, every time.
WEFT_CACHE_DIR=$(mktemp -d)
export WEFT_CACHE_DIR
trap 'rm -rf "$WEFT_CACHE_DIR"' EXIT

add=(build/weft run examples/add.cl add --items 512 a=iota:512 b=iota:512 c=zeros:512)
show "The devices" build/weft devices
show "A vector add, compiled" "${add[@]}"
show "The same, from the cache" "${add[@]}"
show "SGEMM, checked and then timed" build/weft bench gemm
