#!/usr/bin/env bash
# Runs both Slurm recipes under a Slurm of its own, through a time limit and a scancel.
#   sudo scripts/try_slurm.sh [PYTEST OPTION...]
# It takes about four minutes, and needs the build that scripts/build.sh makes. Its daemons see only
# a loopback of their own, and end with it. CI does not run it.
set -euo pipefail
cd "$(dirname "$(readlink -f "$0")")/.."

((EUID == 0)) || { echo "try_slurm.sh: Slurm's daemons need root" >&2 && exit 2; }
scripts/setup.sh tests slurm
exec unshare --net --uts --pid --fork --kill-child --mount-proc bash -ec '
  hostname localhost
  ip link set lo up
  # The resolver gives Slurm nothing on a machine whose only address is 127.0.0.1.
  ip address add 127.0.0.2/8 dev lo
  /usr/bin/python3 -B -m pytest -v -p no:cacheprovider tests/slurm "$@"
  exit' try_slurm "$@"
