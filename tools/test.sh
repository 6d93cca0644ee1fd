#!/usr/bin/env bash
# Installs what is missing, builds and runs the tests. WEFT_DEVICE chooses the device.
# Usage: tools/test.sh [-DOPTION=VALUE...]
set -euo pipefail
cd "$(dirname "$0")/.."

tools/setup.sh test
tools/build.sh build "$@"
status=0
ctest --test-dir build --parallel "$(nproc)" --output-on-failure || status=$?

# A test that cannot run here prints "SKIPPED FILE:LINE: REASON".
skipped=build/skipped-tests.txt
sed -n 's/^SKIPPED //p' build/Testing/Temporary/LastTest.log | sort -u >"$skipped"
if [[ -s $skipped ]]; then
  printf '\nTests skipped: %d, all listed in %s\n' "$(wc -l <"$skipped")" "$skipped"
  cut -d ' ' -f 2- "$skipped" | sort | uniq -c | sort -k 1,1nr -s | awk '
    $1 > 1 || NR <= 5 { print; next }
    { ++rare }
    END { if (rare) printf "%7d for other reasons, each given once\n", rare }'
fi
exit "$status"
