#!/usr/bin/env bash
# Builds weft-peers and runs it: Weft beside each peer that is present. Try --help.
set -euo pipefail
cd "$(dirname "$0")/.."

tools/setup.sh peers
tools/build.sh build -DWEFT_BUILD_PEERS=ON weft_peers
build/weft-peers "$@"
