#!/usr/bin/env bash
# The recipe's build script. rattler-build runs it in a copy of the checkout.
set -euo pipefail

# rattler-build's settings of pip would keep it from fetching ERFA's source.
env -u PIP_NO_INDEX -u PIP_NO_BUILD_ISOLATION -u PIP_NO_DEPENDENCIES scripts/packaging/erfa.sh erfa
cp erfa/LICENSE erfa/ERFA_LICENSE
# conda lets CMake look for libraries only in its own folders, so the linker must find this one.
export LDFLAGS="$LDFLAGS -L$PWD/erfa/lib"

# The Python package is the recipe's other output, so this copy of it stays outside the prefix.
read -ra options <<<"$CMAKE_ARGS ${TERAVOX_CMAKE_OPTIONS:-}"
PKG_CONFIG_PATH=$PWD/erfa/lib/pkgconfig:${PKG_CONFIG_PATH:-} \
  cmake --preset release -DTERAVOX_PYTHON_INSTALL_DIR="$PWD/unused" "${options[@]}"
cmake --build build --parallel "$CPU_COUNT" -- -k 0
cmake --install build --strip
