#!/usr/bin/env bash
# Writes a folder that runs and checks all of Teravox on any machine with an NVIDIA card.
#   scripts/card_bundle.sh FOLDER [CMAKE OPTION...]
# FOLDER must be new or empty, or an earlier bundle, whose programs are then replaced.
set -euo pipefail
root=$(dirname "$(readlink -f "$0")")/..
most_bytes=50000000

# shellcheck source=scripts/packaging/steps.sh
source "$root/scripts/packaging/steps.sh"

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
relocate "$folder" lib build-bundle/bin "${programs[@]}"
mkdir "$folder/licences"
for library in "${copied[@]}"; do
  # Debian keeps each package's licence in one file.
  package=$(dpkg-query --search "*/${library##*/}" 2>/dev/null | sed 's/:.*//;q') || true
  licence=/usr/share/doc/$package/copyright
  [[ ! -f $licence ]] || gzip -9nc "$licence" >"$folder/licences/$package.txt.gz"
done
cp LICENSE "$folder/licences/teravox.txt"

needed=$(needed_glibc "$folder"/bin/* "$folder"/lib/*)
cuda=$(sed -n 's/^set(CMAKE_CUDA_COMPILER_VERSION "\([0-9]*\)\..*/\1/p' build-bundle/CMakeFiles/*/CMakeCUDACompiler.cmake)
for template in check README.txt; do
  sed "s/@GLIBC@/$needed/g; s/@CUDA@/$cuda/g" "scripts/packaging/card_bundle/$template" \
    >"$folder/$template"
done
chmod +x "$folder/check"

bytes=$(du -cb "$folder"/{bin,lib,licences,check,README.txt} | tail -n 1 | cut -f 1)
((bytes <= most_bytes)) || fail "the bundle has $bytes bytes, and should have $most_bytes at the most"
echo "$folder has $((bytes / 1000000)) MB. It needs glibc $needed and a driver for CUDA $cuda. Run check in it."
