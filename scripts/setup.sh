#!/usr/bin/env bash
# Installs the Debian 12 packages that are missing. The other scripts call this.
#   scripts/setup.sh [laptop | cluster] [tests] [acceptance] [sanitizers] [lint] [package] [bundle]
#                    [slurm]
# What the build needs is always included, less MPI for a laptop or Qt for a cluster.
# TERAVOX_NO_INSTALL=1 installs nothing.
set -euo pipefail

packages=(
  ca-certificates ccache cmake g++ ninja-build pkgconf protobuf-compiler
  libboost-dev libcfitsio-dev libcli11-dev liberfa-dev libexpat1-dev libfmt-dev libgif-dev
  libhdf5-dev libhwy-dev libpng-dev libprotobuf-dev libspdlog-dev libssl-dev libtbb-dev
  libthrust-dev libturbojpeg0-dev libutfcpp-dev libyaml-cpp-dev libzstd-dev nlohmann-json3-dev
  wcslib-dev zlib1g-dev
)
mpi=(libopenmpi-dev openmpi-bin)
qt=(fonts-dejavu-core qt6-base-dev qt6-qpa-plugins qt6-svg-dev)
for group in "$@"; do
  case $group in
    laptop) mpi=() ;;
    cluster) qt=() ;;
    package) packages+=(dpkg-dev file) ;;
    bundle) packages+=(binutils patchelf) ;;
    tests)
      packages+=(chromium desktop-file-utils ffmpeg fish fitsverify groff-base iproute2
        libbenchmark-dev libboost-context-dev libcfitsio-bin libgmock-dev libgtest-dev
        librapidcheck-dev openssl poppler-utils python3-astropy python3-pil python3-protobuf
        python3-pytest python3-regions python3-reproject python3-scipy python3-skimage
        python3-spectral-cube python3-venv zsh casacore-data-observatories python3-casacore
        python3-h5py python3-prometheus-client)
      ;;
    acceptance)
      packages+=(ffmpeg librsvg2-bin poppler-utils python3-radio-beam python3-regions
        python3-reproject casacore-data-observatories python3-casacore python3-h5py python3-vtk9)
      ;;
    slurm) packages+=(munge slurm-client slurmctld slurmd) ;;
    sanitizers) packages+=(clang-19 libclang-rt-19-dev llvm-19) ;;
    lint) packages+=(clang-format-19 clang-tidy-19 git python3-venv shellcheck) ;;
    *)
      echo "setup.sh: '$group' is not a group of packages; see the top of this script" >&2
      exit 2
      ;;
  esac
done

packages+=("${mpi[@]}" "${qt[@]}")

[[ -z ${TERAVOX_NO_INSTALL:-} ]] || exit 0
if ! command -v dpkg-query >/dev/null; then
  echo "This is not Debian, so nothing is installed. docs/guide/building.md lists what is needed." >&2
  exit 0
fi

missing=()
for package in "${packages[@]}"; do
  status=$(dpkg-query --show --showformat='${db:Status-Status}\n' "$package" 2>/dev/null || true)
  grep -qx installed <<<"$status" || missing+=("$package")
done
((${#missing[@]})) || exit 0

as_root=()
if ((EUID != 0)); then
  if ! command -v sudo >/dev/null; then
    echo "These packages are missing, and there is no sudo. Have root install them, or set" >&2
    echo "TERAVOX_NO_INSTALL=1 if they come from elsewhere: ${missing[*]}" >&2
    exit 1
  fi
  as_root=(sudo)
fi
echo "Installing ${missing[*]}"
"${as_root[@]}" apt-get update -qq
"${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
  apt-get install -y -qq --no-install-recommends "${missing[@]}"
