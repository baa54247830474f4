#!/usr/bin/env bash
# Installs recent libraries from PyPI into build/python-newest. The Python package is tested with
# these as well as with Debian's, and its widget is tested in this JupyterLab.
#   scripts/python_newest.sh [--upgrade]
# --upgrade takes the very newest versions, in place of those below.
set -euo pipefail
cd "$(dirname "$(readlink -f "$0")")/.."

folder=build/python-newest
wanted=(anywidget==0.11.0 astropy==8.0.3 jupyterlab==4.7.0 numpy==2.4.6 pillow playwright==1.66.1
  protobuf==7.37.1 pytest types-protobuf==7.37.0.20261227)
if [[ ${1:-} == --upgrade ]]; then
  install=(--upgrade "${wanted[@]%==*}")
elif [[ -f $folder/installed && $(<$folder/installed) == "${wanted[*]}" ]]; then
  exit 0
else
  install=("${wanted[@]}")
fi
scripts/setup.sh tests
/usr/bin/python3 -m venv "$folder"
"$folder/bin/pip" install --quiet "${install[@]}"
echo "${wanted[*]}" >$folder/installed
