#!/usr/bin/env bash
# Compiles kernels.cl to SPIR-V with all of Clang's -O2. Usage: make_module.sh OUT.spv
set -euo pipefail

# llvm-spirv 15 has no translation for `freeze`. Later versions drop it, and so does this.
clang-15 -S -emit-llvm -target spir64 -cl-std=CL1.2 -O2 -Xclang -no-opaque-pointers -fgnu89-inline \
  "$(dirname "$0")/kernels.cl" -o - |
  sed -E 's/= freeze (.+) (%[^ ,]+)(, !.*)?$/= bitcast \1 \2 to \1/' |
  clang-15 -c -emit-llvm -target spir64 -Xclang -no-opaque-pointers -Xclang -disable-llvm-passes -x ir - -o - |
  llvm-spirv-15 - -o "$1"
