#!/usr/bin/env bash
# Writes two wheels: the Python package, and the programs for any x86-64 Linux with glibc 2.28.
#   scripts/wheels.sh FOLDER [CMAKE OPTION...]
# It needs micromamba. Its compilers, libraries and build stay in build-wheel for the next run.
set -euo pipefail
root=$(dirname "$(readlink -f "$0")")/..
most_bytes=50000000
glibc=2.28

# shellcheck source=scripts/packaging/steps.sh
source "$root/scripts/packaging/steps.sh"

[[ ${1:-} && $1 != -* ]] || fail "give the folder to write; see the top of this script" 2
[[ $(uname -sm) == "Linux x86_64" ]] || fail "the programs' wheel is built on x86-64 Linux only"
folder=$(readlink -m "$1")
shift
cd "$root"
work=$PWD/build-wheel
tools=$work/tools

# The kernels are tuned for this g++, and the card bundle checks the code of this nvcc.
compilers=("sysroot_linux-64=$glibc" gxx_linux-64=12 cuda-nvcc=13.0)
# A later Protocol Buffers would make each command load dozens of Abseil's libraries, and HDF5 2 would
# bring ten of Amazon's.
libraries=(cfitsio cli11 expat fmt giflib "hdf5=1.14=nompi*" libboost-headers libhwy libjpeg-turbo libpng
  libprotobuf=3.21 nlohmann_json openssl "spdlog>=1.15" tbb-devel utfcpp "wcslib>=8" yaml-cpp zlib zstd)
conda_environment "$tools" "${compilers[@]}" "${libraries[@]}" \
  ccache cmake ninja patchelf pip pkg-config python=3.12

# The environment is not activated, since that would add conda's own compiler flags.
export PATH=$tools/bin:$PATH PIP_ROOT_USER_ACTION=ignore
target=$tools/bin/x86_64-conda-linux-gnu
export CC=$target-gcc CXX=$target-g++ AR=$target-ar CUDAHOSTCXX=$target-g++ CUDACXX=$tools/bin/nvcc
python -m pip install --quiet "auditwheel>=6.8" wheel
scripts/packaging/erfa.sh "$work/erfa"

cmake --preset cluster -B "$work/native" -Wno-dev -DTERAVOX_MPI=OFF \
  -DCMAKE_PREFIX_PATH="$tools;$work/erfa" -DCMAKE_IGNORE_PREFIX_PATH="/usr;/usr/local;/" \
  -DCMAKE_CXX_FLAGS="-isystem $tools/include" \
  -DCMAKE_EXE_LINKER_FLAGS="-L$tools/lib -Wl,-rpath,$tools/lib" "$@"
programs=(teravox teravox-server)
cmake --build "$work/native" --parallel "$(nproc)" --target "${programs[@]}"

# An installer copies the wheel's data to the top of the environment. The programs then lie in its
# bin folder, and start without Python.
version=$(project_version)
tag=py3-none-manylinux_${glibc/./_}_x86_64
tree=$work/tree
data=$tree/teravox_programs-$version.data/data
info=$tree/teravox_programs-$version.dist-info
rm -rf "$tree" "$work/wheels"
mkdir -p "$data/share" "$info" "$work/wheels"
relocate "$data" lib/teravox-programs "$work/native/bin" "${programs[@]}"
for program in "${programs[@]}"; do
  "$data/bin/$program" --write-manual "$data/share"
done
# OpenSSL would read its settings from this build's folder, which on a user's machine may be anyone's.
nowhere=$(printf '%-*s' "$(printf %s "$tools" | wc -c)" /nonexistent | tr ' ' /)
LC_ALL=C sed -i "s|$tools|$nowhere|g" "$data"/lib/teravox-programs/libcrypto*

install -D -m 644 -t "$tree/teravox_programs" scripts/packaging/wheel/teravox_programs/{*.py,*.typed}
for template in METADATA WHEEL; do
  sed "s/@VERSION@/$version/; s/@TAG@/$tag/" "scripts/packaging/wheel/$template" >"$info/$template"
done
python scripts/packaging/wheel/licences.py "$tools" "$info/licenses" "${copied[@]}"
cp LICENSE "$info/licenses/teravox.txt"
cp "$work/erfa/LICENSE" "$info/licenses/erfa.txt"
python -m wheel pack --dest-dir "$work/wheels" "$tree" >/dev/null
python -m pip wheel --quiet --no-deps --wheel-dir "$work/wheels" viewer/python/

wheel=$work/wheels/teravox_programs-$version-$tag.whl
python scripts/packaging/wheel/audit.py "$wheel"
needed=$(needed_glibc "$data"/bin/* "$data"/lib/*/*)
sort -VC <<<"$needed"$'\n'"$glibc" || fail "the programs need glibc $needed, and should need only $glibc"
bytes=$(stat -c %s "$wheel")
((bytes <= most_bytes)) || fail "the wheel has $bytes bytes, and should have $most_bytes at the most"

mkdir -p "$folder"
cp "$work"/wheels/*.whl "$folder"
echo "$folder has both wheels. The programs' has $((bytes / 1000000)) MB, and needs glibc $needed."
