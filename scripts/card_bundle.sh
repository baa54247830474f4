#!/usr/bin/env bash
# Writes a folder that runs and checks all of Teravox on any machine with an NVIDIA card.
#   scripts/card_bundle.sh FOLDER [CMAKE OPTION...]
# FOLDER must be new or empty, or an earlier bundle, whose programs are then replaced.
set -euo pipefail
root=$(dirname "$(readlink -f "$0")")/..
most_bytes=50000000

fail() {
  echo "card_bundle.sh: $1" >&2
  exit "${2:-1}"
}

[[ ${1:-} && $1 != -* ]] || fail "give the folder to write; see the top of this script" 2
folder=$(readlink -m "$1")
shift
if [[ -e $folder && ! -e $folder/bin/teravox-card-check && -n $(ls -A "$folder") ]]; then
  fail "$folder exists and is not a card bundle; give a new folder"
fi

cd "$root"
scripts/setup.sh laptop cluster bundle
cmake --preset bundle "$@"
programs=(teravox teravox-server teravox-gpu-check teravox-cpu-check teravox-card-check)
cmake --build build-bundle --target help | grep -w teravox-gpu-check >/dev/null ||
  fail "nvcc was not found, and a bundle without CUDA would check nothing"
cmake --build build-bundle --parallel "$(nproc)" --target "${programs[@]}"

rm -rf "${folder:?}"/{bin,lib,licences}
mkdir -p "$folder"/{bin,lib,licences}
for program in "${programs[@]}"; do
  strip -o "$folder/bin/$program" "build-bundle/bin/$program"
done

# CFITSIO links libcurl to open URLs, which Teravox never asks of it. That would bring 10 MB of
# libraries, so the bundle has a stand-in whose functions abort.
cfitsio=$(ldd "$folder/bin/teravox-server" | awk '$1 ~ /^libcfitsio/ { print $3 }')
curl=$(patchelf --print-needed "$cfitsio" | grep '^libcurl') || true
stand_in=build-bundle/stand-in
rm -rf "$stand_in"
mkdir "$stand_in"
if [[ $curl ]]; then
  nm -D --undefined-only "$cfitsio" | awk '$2 ~ /^curl_/ { print $2 }' >"$stand_in/symbols"
  sed -n 's/.*@\(.*\)/\1 { global: curl_*; };/p;q' "$stand_in/symbols" >"$stand_in/versions"
  [[ -s $stand_in/versions ]] || echo '{ global: curl_*; };' >"$stand_in/versions"
  sed 's/@.*//; s/.*/void &(void) { __builtin_abort(); }/' "$stand_in/symbols" |
    cc -x c - -shared -fPIC "-Wl,-soname,$curl,--version-script=$stand_in/versions" \
      -o "$stand_in/$curl"
fi

# The C library stays the target's own, since the NVIDIA driver is loaded into the same process.
glibc='^(ld-linux.*|linux-vdso|lib(c|m|mvec|dl|rt|pthread|resolv|util))\.so'
LD_LIBRARY_PATH=$PWD/$stand_in${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH} ldd "$folder"/bin/* |
  awk '$2 == "=>" { print $1, $3 }' | sort -u | grep -Ev "$glibc" |
  while read -r name path; do
    strip --strip-unneeded -o "$folder/lib/$name" "$path"
    # Debian keeps each package's licence in one file.
    package=$(dpkg-query --search "*/$name" 2>/dev/null | sed 's/:.*//;q') || true
    licence=/usr/share/doc/$package/copyright
    [[ ! -f $licence ]] || gzip -9nc "$licence" >"$folder/licences/$package.txt.gz"
  done
cp LICENSE "$folder/licences/teravox.txt"
# The older kind of search path also serves the libraries' own needs.
# shellcheck disable=SC2016 # The loader expands $ORIGIN.
patchelf --force-rpath --set-rpath '$ORIGIN/../lib' "$folder"/bin/*

needed=$(objdump -T "$folder"/bin/* "$folder"/lib/* | grep -Eo 'GLIBC_[0-9.]+' | sort -uV | tail -n 1)
cuda=$(sed -n 's/^set(CMAKE_CUDA_COMPILER_VERSION "\([0-9]*\)\..*/\1/p' build-bundle/CMakeFiles/*/CMakeCUDACompiler.cmake)
for template in check README.txt; do
  sed "s/@GLIBC@/${needed#GLIBC_}/g; s/@CUDA@/$cuda/g" "scripts/packaging/card_bundle/$template" \
    >"$folder/$template"
done
chmod +x "$folder/check"

bytes=$(du -cb "$folder"/{bin,lib,licences,check,README.txt} | tail -n 1 | cut -f 1)
((bytes <= most_bytes)) || fail "the bundle has $bytes bytes, and should have $most_bytes at the most"
echo "$folder has $((bytes / 1000000)) MB. It needs glibc ${needed#GLIBC_} and a driver for CUDA $cuda. Run check in it."
