#!/usr/bin/env bash
# Compiles the default plan of each benchmark for AMD's and Intel's GPUs, with their own compilers,
# and prints each kernel's registers, spills and matrix instructions. Nothing is run. It fails if a
# kernel does not compile, spills, or needs a matrix unit and uses it in no loop.
# Usage: tools/vendors.sh [--json] [TARGET...] [OPERATION...]
# The targets are gfx90a, gfx942, gfx1100, gfx1201, dg2 and bmg; by default all of them.
set -euo pipefail
cd "$(dirname "$0")/.."

work=build/vendors
format=()
chosen=()
for word in "$@"; do
  case $word in
    --json) format=(--json) ;;
    -*)
      echo "usage: tools/vendors.sh [--json] [TARGET...] [OPERATION...]" >&2
      exit 2
      ;;
    *) chosen+=("$word") ;;
  esac
done

install_compilers() {
  tools/setup.sh vendors
  mkdir -p "$work"
  if [[ ! -d $work/amd/lib/amdgcn/bitcode ]]; then
    local conda
    conda=$(command -v micromamba mamba conda | sed -n 1p || true)
    if [[ ! $conda ]]; then
      echo "vendors: AMD's libraries come from conda-forge, by micromamba, mamba or conda" >&2
      exit 1
    fi
    "$conda" create --quiet --yes --no-deps --prefix "$PWD/$work/amd" --override-channels \
      --channel conda-forge rocm-device-libs=6.4.3
  fi
  # Stable releases have no compiler for Battlemage.
  [[ -d $work/intel ]] ||
    tools/sysroot.sh --release unstable "$work/intel" amd64 intel-ocloc libigc2 libigdfcl2
}

install_compilers >&2
tools/build.sh build weft_vendor_plans
plans=$(build/weft-vendor-plans "${chosen[@]}")
python3 -B tools/vendors/gate.py "$work" --jobs "$(nproc)" "${format[@]}" <<<"$plans"
