#!/usr/bin/env bash
# Installs the packages that are missing, on Debian and Ubuntu.
# Usage: tools/setup.sh [test] [programs] [drivers] [peers] [python] [lint] [vendors] [windows] [arm] [macos]
# What building needs is always included.
set -euo pipefail

required=(build-essential cmake ninja-build ocl-icd-opencl-dev opencl-clhpp-headers pocl-opencl-icd
  spirv-tools spirv-headers libspdlog-dev libfmt-dev libxxhash-dev libutfcpp-dev nlohmann-json3-dev
  libcli11-dev doctest-dev pkgconf)
# Whatever needs one of these is skipped where a release does not have it.
optional=()
for group in "$@"; do
  case $group in
    test)
      optional+=(clang-15 llvm-spirv-15 clang-22 oclgrind git file groff-base python3-numpy
        libopenmpi-dev openmpi-bin ffmpeg python3-pyopencl)
      ;;
    programs) required+=(ffmpeg python3-pyopencl clpeak hashcat python3-opencv python3-venv) ;;
    drivers) optional+=(oclgrind mesa-opencl-icd) ;;
    peers) optional+=(libclblast-dev libopenblas-dev libboost-dev libvkfft-dev) ;;
    python) required+=(python3-dev python3-venv git) ;;
    vendors) required+=(clang-19 python3 debian-archive-keyring) ;;
    windows) required+=(g++-mingw-w64-x86-64-posix lld llvm wine wine64 dpkg-dev) ;;
    arm) required+=(g++-aarch64-linux-gnu qemu-user) ;;
    macos) required+=(python3-venv dpkg-dev) ;;
    lint)
      required+=(git clang-format-14 clang-tidy-22 clang-22 libclang-rt-22-dev lld-22 shellcheck
        python3-venv doxygen)
      ;;
    *)
      echo "usage: tools/setup.sh [test] [programs] [drivers] [peers] [python] [lint] [vendors] [windows] [arm] [macos]" >&2
      exit 2
      ;;
  esac
done

if ! command -v apt-get >/dev/null; then
  echo "setup: there is no apt-get here, so install the equivalents of: ${required[*]}" >&2
  exit 0
fi

is_installed() { [[ $(dpkg-query -W -f '${db:Status-Status}' "$1" 2>/dev/null) == installed ]]; }
is_offered() { [[ $(LC_ALL=C apt-cache policy "$1") =~ Candidate:\ [^\(] ]]; }

missing=()
for package in "${required[@]}"; do is_installed "$package" || missing+=("$package"); done
wanted=()
for package in "${optional[@]}"; do is_installed "$package" || wanted+=("$package"); done
((${#missing[@]} + ${#wanted[@]} > 0)) || exit 0

apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq)
if ((EUID != 0)); then
  if ! command -v sudo >/dev/null; then
    echo "setup: there is no sudo here. As root, run: apt-get install ${missing[*]} ${wanted[*]}" >&2
    exit $((${#missing[@]} > 0))
  fi
  apt=(sudo "${apt[@]}")
fi

# One unreachable source of someone else's is no reason to stop.
"${apt[@]}" update || echo "setup: going on with the package lists as they are" >&2
for package in "${wanted[@]}"; do
  if is_offered "$package"; then
    missing+=("$package")
  else
    echo "setup: this release has no $package; what needs it will be skipped" >&2
  fi
done
((${#missing[@]} > 0)) || exit 0
echo "setup: installing ${missing[*]}" >&2
"${apt[@]}" install -y --no-install-recommends "${missing[@]}" >/dev/null
