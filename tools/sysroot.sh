#!/usr/bin/env bash
# Makes a folder of Debian's packages for another architecture or release, with all that they depend
# on. Nothing is installed, and the machine's own package lists stay as they are.
# Usage: tools/sysroot.sh [--release RELEASE] FOLDER ARCHITECTURE PACKAGE...
set -euo pipefail

release=
if [[ ${1-} == --release && $# -ge 2 ]]; then
  release=$2
  shift 2
fi
if (($# < 3)); then
  echo "usage: tools/sysroot.sh [--release RELEASE] FOLDER ARCHITECTURE PACKAGE..." >&2
  exit 2
fi
sysroot=$(realpath -m "$1")
work=$sysroot.partial
trap 'rm -rf "$work"' EXIT
mkdir -p "$work"/{lists/partial,archives/partial}
touch "$work/status"

apt=(apt-get -qq -o "APT::Architecture=$2" -o "APT::Architectures=$2" -o "Dir::Cache=$work"
  -o "Dir::State::Lists=$work/lists" -o "Dir::State::Status=$work/status"
  -o Debug::NoLocking=true -o APT::Sandbox::User="$(id -un)")
if [[ $release ]]; then
  # shellcheck disable=SC2016 # apt expands this.
  mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p)
  if [[ ! $mirror ]]; then
    echo "sysroot: apt has no package lists of Debian's, so no mirror is known for $release" >&2
    exit 1
  fi
  keyring=/usr/share/keyrings/debian-archive-keyring.gpg
  echo "deb [signed-by=$keyring] $mirror $release main" >"$work/sources.list"
  apt+=(-o "Dir::Etc::SourceList=$work/sources.list" -o Dir::Etc::SourceParts=/dev/null)
fi
"${apt[@]}" update || echo "sysroot: going on with the package lists that came" >&2
"${apt[@]}" install --download-only --no-install-recommends "${@:3}"
# A cross compiler has its own headers of the C library, which do not mix with another release's.
rm -f "$work"/archives/libc6-dev_*.deb
for package in "$work"/archives/*.deb; do dpkg-deb --extract "$package" "$work/root"; done
mv --no-target-directory "$work/root" "$sysroot"
