#!/usr/bin/env bash
# Sets up, and builds the programs into build/bin.
#   scripts/build.sh [--release] [CMAKE OPTION...]
# --release builds CUDA for sm_75 to sm_120. Without it, newer cards compile the kernels at start.
set -euo pipefail
cd "$(dirname "$(readlink -f "$0")")/.."

preset=dev
if [[ ${1:-} == --release ]]; then
  preset=release
  shift
fi
scripts/setup.sh
cmake --preset "$preset" "$@"
cmake --build build --parallel "$(nproc)"
