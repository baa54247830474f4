#!/usr/bin/env bash
# Runs a command for which `teravox` and `teravox-server` have four emulated GPUs. Both are on its
# PATH, in the folder that TERAVOX_BIN names. Needs the build that scripts/test.sh makes.
#   scripts/with_emulated_cards.sh COMMAND [ARGUMENT...]
set -euo pipefail
build=$(dirname "$(readlink -f "$0")")/../build

TERAVOX_BIN=$(mktemp -d)
trap 'rm -r "$TERAVOX_BIN"' EXIT
cp "$build/bin/teravox" "$TERAVOX_BIN/teravox"
cp "$build/tests/teravox-server-emulated" "$TERAVOX_BIN/teravox-server"
export TERAVOX_BIN PATH=$TERAVOX_BIN:$PATH TERAVOX_EMULATED_CARDS=4
"$@"
