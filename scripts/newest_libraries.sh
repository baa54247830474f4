#!/usr/bin/env bash
# Builds and tests in build-newest, with the newest fmt, Boost, protobuf, Highway and Qt that
# conda-forge has. Everything else is Debian's. It needs micromamba, and is not part of CI.
#   scripts/newest_libraries.sh [CTEST OPTION...]
# Delete build-newest to fetch newer versions.
set -euo pipefail
cd "$(dirname "$(readlink -f "$0")")/.."
# shellcheck source=scripts/packaging/steps.sh
source scripts/packaging/steps.sh

scripts/setup.sh tests package

# spdlog comes too, because it is compiled against one version of fmt.
libraries=(fmt libboost-devel libprotobuf libhwy qt6-main spdlog)
prefix=$PWD/build-newest/libraries
conda_environment "$prefix" "${libraries[@]}"
micromamba list --prefix "$prefix" "^($(IFS='|' && echo "${libraries[*]}"))\$"

# These libraries need the newer libstdc++ that lies beside them.
cmake -S . -B build-newest -G Ninja -DTERAVOX_TESTS=ON -DTERAVOX_CUDA=OFF \
  -DCMAKE_PREFIX_PATH="$prefix" -DCMAKE_EXE_LINKER_FLAGS="-L$prefix/lib -Wl,-rpath,$prefix/lib"
cmake --build build-newest --parallel "$(nproc)"
ctest --test-dir build-newest --output-on-failure --no-tests=error --parallel "$(nproc)" "$@"
