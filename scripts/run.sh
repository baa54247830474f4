#!/usr/bin/env bash
# Sets up, builds, and opens a cube in the viewer. Without a display, it prints the cube's
# statistics and writes a picture of it to this folder.
#   scripts/run.sh [CUBE]
# Without a cube it makes a synthetic survey.
set -euo pipefail
root=$(dirname "$(readlink -f "$0")")/..
teravox=$root/build/bin/teravox

cube=${1:-}
if [[ -n $cube && ! -f $cube ]]; then
  echo "run.sh: $cube: no such file" >&2
  exit 1
fi

# What this machine cannot use is left out, unless an earlier build has it already.
left_out=()
leave_out() {
  grep -qsx "$1:BOOL=ON" "$root/build/CMakeCache.txt" || left_out+=("-D$1=OFF")
}
[[ -e /dev/nvidiactl || -e /dev/dxg ]] || command -v nvidia-smi >/dev/null || leave_out TERAVOX_CUDA
[[ -n ${DISPLAY:-}${WAYLAND_DISPLAY:-} ]] || leave_out TERAVOX_VIEWER
"$root/scripts/build.sh" "${left_out[@]}"
if [[ -z $cube ]]; then
  cube=$root/build/demo.fits
  "$teravox" make-cube -o "$cube" --overwrite >/dev/null
fi

unset TERAVOX_SERVER
if [[ -n ${DISPLAY:-}${WAYLAND_DISPLAY:-} ]]; then
  exec "$teravox" view -- "$cube"
fi

# An earlier picture is never replaced.
stem=$(basename "$cube" .gz)
picture=${stem%.*}.png
for ((number = 2; ; ++number)); do
  [[ -e $picture ]] || break
  picture=${stem%.*}-$number.png
done

for command in info stats "median --mad"; do
  read -ra words <<<"$command"
  echo
  "$teravox" "${words[@]}" -- "$cube"
done
echo
"$teravox" render --azimuth 30 --elevation 20 --output="./$picture" -- "$cube"
