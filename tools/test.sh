#!/usr/bin/env bash
# Installs what is missing, builds and runs the tests. WEFT_DEVICE chooses the device.
# Usage: tools/test.sh [-DOPTION=VALUE...]
set -euo pipefail
cd "$(dirname "$0")/.."

tools/setup.sh test
tools/build.sh build "$@"
ctest --test-dir build --parallel "$(nproc)" --output-on-failure
grep -ah '^SKIPPED' build/Testing/Temporary/LastTest.log | sort -u || true
