#!/usr/bin/env bash
# Builds the Python package in build/python, and runs its tests there. WEFT_TEST_LONG=1 runs their
# long forms. Needs `tools/setup.sh python`.
# Usage: tools/python.sh [PYTEST'S ARGUMENT...]
set -euo pipefail
cd "$(dirname "$0")/.."

python=$PWD/build/python-tests/bin/python
[[ -x $python ]] || python3 -m venv build/python-tests
"$python" -m pip install --quiet --disable-pip-version-check 'array-api-strict==2.6.1' \
  'hypothesis==6.179.0' 'nanobind==3.1.0' 'numpy==2.4.6' 'pyopencl==2026.1.5' 'pytest==9.2.0' \
  'pytest-xdist==3.9.0'

tools/build.sh build -DWEFT_BUILD_PYTHON=ON -DPython_EXECUTABLE="$python" weftcl
PYTHONPATH=$PWD/build/python WEFT_CACHE_DIR=$PWD/build/python-cache \
  "$python" -m pytest --quiet --numprocesses "$(nproc)" "$@"
