#!/usr/bin/env bash
# Sets up, and builds the programs into build/bin.
#   scripts/build.sh [--release | --laptop | --cluster] [CMAKE OPTION...]
# --release builds CUDA for sm_75 to sm_120. Without it, newer cards compile the kernels at start.
# --laptop leaves out MPI and CUDA, and --cluster the viewer. They use build-laptop and build-cluster.
set -euo pipefail
cd "$(dirname "$(readlink -f "$0")")/.."

preset=dev
folder=build
needs=()
case ${1:-} in
  --release) preset=release && shift ;;
  --laptop | --cluster) preset=${1#--} folder=build-${1#--} needs=("${1#--}") && shift ;;
esac
[[ " $* " != *" -DTERAVOX_VIEWER=OFF "* ]] || needs+=(cluster)
scripts/setup.sh "${needs[@]}"
cmake --preset "$preset" "$@"
cmake --build "$folder" --parallel "$(nproc)"
