#!/usr/bin/env bash
# Writes a conda channel with all of Teravox: the programs with MPI, CUDA and the viewer, and the
# Python package. It needs micromamba, and works in build-conda.
#   scripts/conda_packages.sh FOLDER [CMAKE OPTION...]
set -euo pipefail
root=$(dirname "$(readlink -f "$0")")/..

# shellcheck source=scripts/packaging/steps.sh
source "$root/scripts/packaging/steps.sh"

[[ ${1:-} && $1 != -* ]] || fail "give the folder to write; see the top of this script" 2
folder=$(readlink -m "$1")
shift
cd "$root"
work=$PWD/build-conda
conda_environment "$work/tools" rattler-build patchelf

# Without a build id the paths stay the same, so ccache serves the next run.
rm -rf "$work/output"/{bld,linux-64,noarch}
mkdir -p "$work/output"
PATH=$work/tools/bin:$PATH CCACHE_DIR=${CCACHE_DIR:-$work/ccache} \
  TERAVOX_VERSION=$(project_version) TERAVOX_CMAKE_OPTIONS="$*" \
  rattler-build build --recipe scripts/packaging/conda --channel conda-forge --no-build-id \
  --no-include-recipe --output-dir "$work/output"

mkdir -p "$folder"
cp -r "$work/output"/{linux-64,noarch} "$folder"
echo "Install with: micromamba create -n teravox -c $folder -c conda-forge teravox"
