#!/usr/bin/env bash
# Configures a build folder and builds in it, on every core.
# Usage: tools/build.sh FOLDER [-DOPTION=VALUE...] [TARGET...]
set -euo pipefail
cd "$(dirname "$0")/.."

folder=$1
shift
options=()
targets=()
for word in "$@"; do
  if [[ $word == -* ]]; then options+=("$word"); else targets+=(--target "$word"); fi
done
# A folder keeps the generator that it was made with.
if [[ ! -f $folder/CMakeCache.txt ]] && command -v ninja >/dev/null; then options+=(-G Ninja); fi

cmake -B "$folder" --log-level=WARNING "${options[@]}" >&2
cmake --build "$folder" --parallel "$(nproc)" "${targets[@]}" >&2
