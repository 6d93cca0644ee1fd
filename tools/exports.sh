#!/usr/bin/env bash
# Compares what the shared library exports with tests/exports.txt, or rewrites that list.
# Usage: tools/exports.sh [--write] [LIBRARY]    By default, build/shared/libweft.so.
set -euo pipefail
root=$(dirname "$0")/..
list=$root/tests/exports.txt
export LC_ALL=C

write=false
if [[ ${1-} == --write ]]; then
  write=true
  shift
fi
library=${1-$root/build/shared/libweft.so}

# Demangled, without the standard library's default arguments.
exported=$(nm --dynamic --defined-only --demangle "$library" | cut -d ' ' -f 3- | sed -E '
  s/\[abi:cxx11\]|__cxx11:://g
  s/basic_(string|string_view)<char, std::char_traits<char>(, std::allocator<char>)? >/\1/g
  s/, std::allocator<[^<>]*>|, 18446744073709551615ul//g
  s/ >/>/g' | sort -u)

# An operation's two entry points need no line until the list is next written.
without_new_operations() {
  local operations
  operations=$(find "$root/src/ops" -mindepth 1 -maxdepth 1 -printf '%f\n' | paste -sd '|')
  awk -v entry="^weft(_|::)($operations)(\\\\(|$)" \
    'NR == FNR { listed[$0]; next } $0 in listed || $0 !~ entry' "$list" - <<<"$exported"
}

if grep -vE '^(weft_[a-z0-9_]+$|((typeinfo|typeinfo name|vtable) for )?weft::)' <<<"$exported"; then
  echo "error: these symbols of $library are not Weft's" >&2
  exit 1
elif nm --dynamic --defined-only --demangle "$library" | grep -E '^\S+ [^T] weft'; then
  echo "error: these come and go with the compiler and its flags, and can stop dlclose" >&2
  echo "  they are inline variables or templates: use a constant by value, or hide it" >&2
  exit 1
elif $write; then
  echo "$exported" >"$list"
elif ! diff -U 0 --label listed --label exported "$list" <(without_new_operations); then
  echo "error: $library does not export what tests/exports.txt lists" >&2
  echo "  a released symbol must stay; for a new one, run tools/exports.sh --write" >&2
  exit 1
fi
