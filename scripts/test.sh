#!/usr/bin/env bash
# Sets up, builds, and runs every test.
#   scripts/test.sh [CTEST OPTION...]
set -euo pipefail
cd "$(dirname "$(readlink -f "$0")")/.."

scripts/setup.sh tests package
scripts/python_newest.sh
scripts/build.sh -DTERAVOX_TESTS=ON ${CI:+-DTERAVOX_WERROR=ON}
ctest --test-dir build --output-on-failure --no-tests=error --parallel "$(nproc)" "$@"
