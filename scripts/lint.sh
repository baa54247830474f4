#!/usr/bin/env bash
# Checks the formatting and style of all code. Needs the build that scripts/test.sh makes.
#   scripts/lint.sh [--fix | FILE...]
# --fix only reformats. With files, only clang-tidy runs, on those.
set -euo pipefail
cd "$(dirname "$(readlink -f "$0")")/.."

scripts/setup.sh lint
scripts/python_tools.sh
tools=build/python-tools

files() { git ls-files --cached --others --exclude-standard -- "$@"; }
mapfile -t cxx < <(files '*.cpp' '*.hpp' '*.h' '*.cu' '*.cuh')

tidy() { /usr/bin/python3 scripts/tidy.py "$@"; }

if [[ ${1:-} == --fix ]]; then
  clang-format-19 -i "${cxx[@]}"
  "$tools/bin/ruff" format --quiet --config .ruff.toml
  exit
elif (($#)); then
  tidy "$@"
  exit
fi

clang-format-19 --dry-run --Werror "${cxx[@]}"
files '*.sh' '*.slurm' '*/check' .ci/run | xargs shellcheck
"$tools/bin/ruff" check --config .ruff.toml
"$tools/bin/ruff" format --check --config .ruff.toml
files '*.py' ':!tests' | xargs "$tools/bin/mypy" --strict --cache-dir build/mypy-cache
mapfile -t units < <(files '*.cpp' '*.cu')
tidy "${units[@]}"
