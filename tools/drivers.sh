#!/usr/bin/env bash
# Installs other OpenCL drivers, runs the tests on each, and prints a table of the results.
# Usage: tools/drivers.sh [--quick | DRIVER...]
# The drivers are pocl, pocl-7, intel, rusticl-new, rusticl, oclgrind and amd; by default all.
# --quick runs only the suite's portable variants, on the last three.
set -euo pipefail
cd "$(dirname "$0")/.."

work=$PWD/build/drivers

ctest=(ctest --test-dir build --parallel "$(nproc)" --output-on-failure)
run_tests() { "${ctest[@]}" "$@"; }

# Leaves a driver's subshell, with a status that the table tells from a failure.
absent=77
skip() {
  echo "SKIPPED: $1"
  exit "$absent"
}

# run_checks DRIVER: the tests that tests/contract and tests/amd add for it.
run_checks() {
  local chosen=(-C drivers -L drivers -R "^$1")
  [[ $(run_tests "${chosen[@]}" -N) != *"Total Tests: 0"* ]] || skip "$1 is not installed"
  run_tests "${chosen[@]}" --timeout 600
}

# use_conda_driver DRIVER PACKAGE: installs it in the build folder, and hides all other drivers.
use_conda_driver() {
  local prefix=$work/$1 conda
  if [[ ! -d $prefix/etc/OpenCL/vendors ]]; then
    conda=$(command -v micromamba mamba conda | sed -n 1p || true)
    [[ $conda ]] || skip "$1 comes from conda-forge, so it needs micromamba, mamba or conda"
    "$conda" create --quiet --yes --prefix "$prefix" --override-channels --channel conda-forge "$2"
  fi
  export OCL_ICD_VENDORS=$prefix/etc/OpenCL/vendors/
}

# use_unstable_driver DRIVER PACKAGE: the same from Debian unstable. The driver needs that release's
# C library, and looks for its own files in /usr/lib. So a command that follows `within` runs in a
# mount namespace, where the driver's folder lies over the machine's.
use_unstable_driver() {
  local root=$work/$1
  if [[ ! -d $root ]]; then
    grep -qx ID=debian /etc/os-release || skip "$1 comes from Debian unstable, so it needs Debian"
    tools/sysroot.sh --release unstable "$root" "$(dpkg --print-architecture)" "$2"
  fi
  # shellcheck disable=SC2016 # The inner shell expands them.
  within=(unshare --map-root-user --mount sh -c
    'mount -t overlay -o "lowerdir=$0/usr/lib:/usr/lib" overlay /usr/lib && exec "$@"' "$root")
  "${within[@]}" true || skip "$1 needs a user namespace with overlay mounts"
  export OCL_ICD_VENDORS=$root/etc/OpenCL/vendors/
}

check() {
  case $1 in
    pocl) WEFT_DEVICE=pocl run_tests ;;
    pocl-7)
      use_conda_driver "$1" pocl-cpu=7.1
      WEFT_DEVICE=pocl run_tests
      ;;
    intel)
      use_conda_driver "$1" intel-opencl-rt
      # It needs a newer C++ library than the one that the tests would load first.
      LD_PRELOAD=$work/$1/lib/libstdc++.so.6 WEFT_DEVICE=intel run_tests
      ;;
    rusticl-new)
      use_unstable_driver "$1" mesa-opencl-icd
      export RUSTICL_ENABLE=llvmpipe RUSTICL_FEATURES=fp64 WEFT_DEVICE=rusticl WEFT_TEST_SMALL=1
      "${within[@]}" "${ctest[@]}" -R '^(contract_(bfs|compact|reduce|scan|sort|spmv)|sub_groups)$'
      # It fails to link some of the mathematical functions.
      "${within[@]}" build/tests/test_cuda --test-case='*warp*,*trap*,*lanes*'
      ;;
    rusticl)
      run_checks "$1"
      # Those that are left out need larger groups, a clock, or a printf that takes %%.
      $quick || RUSTICL_ENABLE=llvmpipe LP_CL=1 WEFT_DEVICE=rusticl WEFT_TEST_SMALL=1 run_tests -E \
        '^(contract_.*|cuda|differential|gemm|movement|planning|program|runtime|spirv|trace|tuning)$'
      ;;
    oclgrind)
      run_checks "$1"
      # The others take too long in a simulator, or call it from two threads, which it cannot bear.
      $quick || WEFT_DEVICE=oclgrind WEFT_TEST_SMALL=1 oclgrind "${ctest[@]}" \
        -R '^(cuda|diagnostics|interop|source|stress)$'
      ;;
    amd) run_checks "$1" ;;
  esac
}

known=(pocl pocl-7 intel rusticl-new rusticl oclgrind amd)
drivers=("${@:-${known[@]}}")
quick=false
[[ $* != --quick ]] || quick=true drivers=(rusticl oclgrind amd)
for driver in "${drivers[@]}"; do
  if [[ " ${known[*]} " != *" $driver "* ]]; then
    echo "usage: tools/drivers.sh [--quick | DRIVER...], where the drivers are: ${known[*]}" >&2
    exit 2
  fi
done

tools/setup.sh test drivers
tools/build.sh build
mkdir -p "$work"

status=0
table=("| Driver | Result | Seconds |" "| --- | --- | --- |")
for driver in "${drivers[@]}"; do
  printf '\n-- %s\n' "$driver"
  log=$work/$driver.log started=$SECONDS
  # In the background, since an `if` or `||` would turn off errexit within.
  check "$driver" 2>&1 | tee "$log" &
  outcome=0
  wait $! || outcome=$?
  result=$(grep -a 'tests passed' "$log" | sed 's/.*, //' | paste -sd ';' || true)
  if ((outcome == absent)); then
    result="not installed"
  elif ((outcome != 0)); then
    result="FAILED: ${result:-see $log}"
    status=1
  fi
  table+=("| $driver | $result | $((SECONDS - started)) |")
done
printf '%s\n' "" "${table[@]}"
exit "$status"
