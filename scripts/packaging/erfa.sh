#!/usr/bin/env bash
# Builds ERFA as a static library, for the builds that take all else from conda-forge. Its makers
# publish the source with their Python binding, so pip fetches it. CC and AR name the tools.
#   scripts/packaging/erfa.sh PREFIX
set -euo pipefail

version=2.0.1.5
sha256=17d6b24fe4846c65d5e7d8c362dcb08199dc63b30a236aedd73875cc83e1f6c0
mkdir -p "$1"
cd "$1"
[[ ! -f lib/pkgconfig/erfa.pc ]] || exit 0

archive=pyerfa-$version.tar.gz
[[ -f $archive ]] || python -m pip download --quiet --no-deps --no-binary pyerfa "pyerfa==$version"
sha256sum --check --quiet <<<"$sha256  $archive"
tar -xf "$archive" --strip-components=3 "pyerfa-$version"/liberfa/erfa/{src,LICENSE}

# The first two are test programs, and the third needs what ERFA's own configure script writes.
rm src/{t_erfa_c,t_erfa_c_extra,erfaversion}.c
(cd src && "$CC" -O2 -fPIC -c ./*.c)
mkdir -p lib/pkgconfig
"$AR" rcs lib/liberfa.a src/*.o
cat >lib/pkgconfig/erfa.pc <<END
Name: ERFA
Description: Essential Routines for Fundamental Astronomy
Version: ${version%.*}
Cflags: -I$PWD/src
Libs: -L$PWD/lib -lerfa -lm
END
