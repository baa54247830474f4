#!/usr/bin/env bash
# Checks the formatting and style of all code. Needs the build that scripts/test.sh makes.
#   scripts/lint.sh [--fix | FILE...]
# --fix only reformats. With files, only clang-tidy runs, on those.
set -euo pipefail
cd "$(dirname "$(readlink -f "$0")")/.."

scripts/setup.sh lint
scripts/python_tools.sh
scripts/python_newest.sh
tools=build/python-tools

files() { git ls-files --cached --others --exclude-standard -- "$@"; }
mapfile -t cxx < <(files '*.cpp' '*.hpp' '*.h' '*.cu' '*.cuh')
mapfile -t web < <(files '*.js' '*.css')

deno() { DENO_NO_UPDATE_CHECK=1 DENO_DIR=build/deno-cache "$tools/bin/deno" "$@"; }
tidy() { /usr/bin/python3 scripts/tidy.py "$@"; }

if [[ ${1:-} == --fix ]]; then
  clang-format-19 -i "${cxx[@]}"
  "$tools/bin/ruff" format --quiet --config .ruff.toml
  deno fmt --quiet --line-width 100 "${web[@]}"
  exit
elif (($#)); then
  tidy "$@"
  exit
fi

clang-format-19 --dry-run --Werror "${cxx[@]}"
files '*.sh' '*.slurm' '*/check' .ci/run | xargs shellcheck
"$tools/bin/ruff" check --config .ruff.toml
"$tools/bin/ruff" format --check --config .ruff.toml
files '*.py' ':!tests' | xargs "$tools/bin/mypy" --config-file .mypy.ini
deno fmt --quiet --check --line-width 100 "${web[@]}"
deno lint --quiet viewer/python/teravox
mapfile -t units < <(files '*.cpp' '*.cu')
tidy "${units[@]}"
