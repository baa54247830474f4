#!/usr/bin/env bash
# Installs the tools that come from PyPI into build/python-tools: the linters for Python and
# JavaScript, and the programs that list CUDA's machine code, which some toolkits lack.
set -euo pipefail
cd "$(dirname "$(readlink -f "$0")")/.."

tools=build/python-tools
wanted=(ruff==0.8.4 mypy==1.14.0 deno==2.9.9
  nvidia-cuda-cuobjdump==13.2.86 nvidia-cuda-nvdisasm==13.2.86)
[[ ! -f $tools/installed || $(<$tools/installed) != "${wanted[*]}" ]] || exit 0
scripts/setup.sh lint
/usr/bin/python3 -m venv "$tools"
"$tools/bin/pip" install --quiet "${wanted[@]}"
echo "${wanted[*]}" >$tools/installed
