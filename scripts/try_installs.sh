#!/usr/bin/env bash
# Installs Teravox as users do, outside the checkout, and runs the main job in each installation.
#   scripts/try_installs.sh wheels FOLDER   what scripts/wheels.sh wrote, and then pip from git
#   scripts/try_installs.sh conda FOLDER    what scripts/conda_packages.sh wrote
# It needs micromamba, and root or user namespaces. It is not part of CI.
set -euo pipefail
root=$(dirname "$(readlink -f "$0")")/..

# shellcheck source=scripts/packaging/steps.sh
source "$root/scripts/packaging/steps.sh"

[[ ${1:-} =~ ^(wheels|conda)$ && -d ${2:-} ]] ||
  fail "give wheels or conda, and its folder; see the top of this script" 2
packages=$(readlink -f "$2")
cd "$root"
checkout=$PWD
version=$(project_version)
job=$checkout/tests/installs/main_job.py
scratch=$(mktemp -d)
service=
trap '[[ -z $service ]] || kill "$service"; rm -rf "$scratch"' EXIT
cd "$scratch"
unset TERAVOX_SERVER TERAVOX_SERVER_PROGRAM PYTHONPATH
export XDG_CACHE_HOME=$scratch/cache

# Runs a program in the folder `old`, as if that were the whole system.
in_old_system() {
  # shellcheck disable=SC2016 # The inner shell expands its arguments.
  unshare --map-root-user --mount sh -ec '
    for folder in dev proc sys; do mount --rbind "/$folder" "old/$folder"; done
    exec env -i HOME=/tmp "$(command -v chroot)" old "$@"' sh "$@"
}

try_wheels() {
  echo "== The wheels, on a system that has only glibc 2.28 and Python"
  conda_environment "$scratch/glibc" sysroot_linux-64=2.28
  mkdir -p old/{dev,proc,sys,tmp,wheels}
  cp -rL glibc/x86_64-conda-linux-gnu/sysroot/lib64 old/
  conda_environment "$scratch/old/python" python=3.11 pip libstdcxx
  local platforms=(--platform manylinux_2_28_x86_64 --platform manylinux2014_x86_64)
  old/python/bin/python -m pip download --quiet --only-binary :all: "${platforms[@]}" \
    --dest old/wheels "$packages"/teravox{,_programs}-"$version"-*.whl
  cp "$job" old/

  in_old_system /lib64/libc.so.6 | sed -n 1p
  in_old_system /python/bin/python -m venv /venv
  in_old_system /venv/bin/pip install --quiet --no-index --find-links /wheels "teravox[programs]"
  in_old_system /venv/bin/teravox make-cube -o /first.fits --shape 48,40,32
  in_old_system /venv/bin/teravox median /first.fits --mad
  # The programs have done without these libraries, but NumPy's wheel expects them of a system.
  cp -L old/python/lib/{libstdc++.so.6,libgcc_s.so.1,libz.so.1} old/lib64
  in_old_system /venv/bin/python /main_job.py --command /venv/bin/teravox
}

# It uses what try_wheels installed, which also shows that the programs can be moved.
try_git() {
  echo "== pip from git, with the programs on the PATH"
  old/python/bin/python -m venv venv
  venv/bin/pip install --quiet "git+file://$checkout#subdirectory=viewer/python"
  PATH=$scratch/old/venv/bin venv/bin/python "$job"

  echo "== The same without the programs"
  if PATH=$scratch/venv/bin python -c 'import teravox; teravox.open("cube.fits")' 2>refusal; then
    fail "a cube opened without the programs"
  fi
  tail -n 1 refusal | grep -F teravox-programs || fail "no advice was given: $(<refusal)"
}

try_conda() {
  echo "== The conda packages, with a private service"
  conda_environment "$scratch/conda" "file://$packages::teravox=$version" --channel "file://$packages"
  local run=(micromamba run --prefix "$scratch/conda")
  "${run[@]}" python "$job"

  echo "== The viewer"
  "${run[@]}" teravox view cube.fits --screenshot window.png
  [[ -s window.png ]] || fail "the viewer wrote no picture"

  echo "== A service of two clients under mpirun"
  OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 PATH=$scratch/conda/bin:$PATH \
    mpirun --oversubscribe --bind-to none -np 3 teravox-server --root . --url-file run.url &
  service=$!
  for _ in {1..600}; do
    [[ ! -s run.url ]] || break
    sleep 0.1
  done
  "${run[@]}" python "$job" --server run.url
  "${run[@]}" teravox shutdown --server run.url
  wait "$service"
  service=
}

if [[ $1 == wheels ]]; then
  try_wheels
  try_git
else
  try_conda
fi
echo "Every installation works."
