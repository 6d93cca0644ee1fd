#!/usr/bin/env bash
# Uses Weft as applications do, by every route, from a folder outside the checkout.
# Usage: tests/consumer/run.sh [BUILD [PART...]]
# BUILD is a finished build without sanitizers, by default build/. The parts are `installed` and
# `source`. WEFT_TEST_LONG=1 tries each with both compilers and both linkages, which takes minutes.
set -euo pipefail

here=$(cd "$(dirname "$0")" && pwd)
checkout=$(cd "$here/../.." && pwd)
build=$(cd "${1-$checkout/build}" && pwd)
parts=("${@:2}")
((${#parts[@]} > 0)) || parts=(installed source)
long=${WEFT_TEST_LONG:+true}

work=$(mktemp -d -t 'weft café.XXXXXX')
trap 'rm -rf "$work"' EXIT
cd "$work"
export WEFT_CACHE_DIR=$work/cache POCL_CACHE_DIR=$work/pocl CMAKE_GENERATOR=Ninja
unset WEFT_CACHE WEFT_LOG CMAKE_BUILD_TYPE

fail() {
  echo "FAILED: $*" >&2
  exit 1
}

passed() { echo "ok at $SECONDS s: $*"; }

# quietly COMMAND...: shows its output only if it fails.
quietly() {
  local output
  output=$("$@" 2>&1) || fail "$* gave status $?:"$'\n'"$output"
}

# prints TEXT COMMAND...: the command succeeds, and that is its standard output.
prints() {
  local output errors=$work/errors.$BASHPID
  output=$("${@:2}" 2>"$errors") || fail "${*:2} gave status $?:"$'\n'"$(<"$errors")"
  [[ $output == "$1" ]] || fail "${*:2} printed '$output', not '$1'"
}

# holds TEXT PART...
holds() {
  local part
  for part in "${@:2}"; do [[ $1 == *"$part"* ]] || fail "'$part' is not in:"$'\n'"$1"; done
}

# use_compiler gcc|clang
use_compiler() {
  export CC=gcc CXX=g++
  [[ $1 == clang ]] || return 0
  CC=$(command -v clang clang-15 clang-14 | sed -n 1p) || fail "no Clang: run tools/setup.sh test"
  CXX=${CC%clang*}clang++${CC##*clang}
}

# stage FOLDER PART...: puts these folders' files together there, as one project.
stage() {
  local part
  mkdir -p "$1"
  for part in "${@:2}"; do cp -R "$here/$part/." "$1"; done
}

# make_project FOLDER OPTION...
make_project() {
  quietly cmake -S "$1" -B "$1/build" "${@:2}"
  quietly cmake --build "$1/build" --parallel "$(nproc)"
}

# is_linked static|shared PROGRAM
is_linked() {
  local linkage=static
  if [[ $(readelf --dynamic "$2") == *'[libweft.so.1]'* ]]; then linkage=shared; fi
  [[ $linkage == "$1" ]] || fail "$2 has the $linkage library, not the $1 one"
}

# caches RESULT PROGRAM: it compiles at its first start, and hits at its second.
caches() {
  local cache
  cache=$(mktemp -d -p "$work")
  WEFT_CACHE_DIR=$cache prints "miss $1" "$2"
  WEFT_CACHE_DIR=$cache prints "hit $1" "$2"
}

# shellcheck source=tests/consumer/packages.sh
source "$here/packages.sh"
# shellcheck source=tests/consumer/installed.sh
source "$here/installed.sh"
# shellcheck source=tests/consumer/source.sh
source "$here/source.sh"

# Side by side, since each has long stretches on one core.
jobs=()
for part in "${parts[@]}"; do
  "check_$part" &
  jobs+=($!)
done
status=0
for job in "${jobs[@]}"; do wait "$job" || status=1; done
((status == 0)) || fail "see above"
passed "all consumers"
