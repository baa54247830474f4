"""The card bundle's check, with the emulator for a card and with programs that go wrong."""

import json
import os
import re
import shutil
import signal
import subprocess

import pytest
from programs import BUILD, EMULATED_SERVER, run, wait_until

PROGRAMS = {
    "teravox-card-check": BUILD / "bin/teravox-card-check",
    "teravox": BUILD / "bin/teravox",
    "teravox-server": EMULATED_SERVER,
    "teravox-gpu-check": BUILD / "tests/teravox-gpu-check-emulated",
    "teravox-cpu-check": BUILD / "bin/teravox-cpu-check",
}


@pytest.fixture
def bundle(tmp_path):
    for name, program in PROGRAMS.items():
        shutil.copy(program, tmp_path / name)
    return tmp_path


def wrap(bundle, name, script):
    """Replaces a program by a shell script, in which $real is the program."""
    (bundle / name).rename(bundle / f"{name}.real")
    (bundle / name).write_text(f'#!/bin/sh\nreal="$0.real"\n{script}\n')
    (bundle / name).chmod(0o755)


def check(bundle, *words, **settings):
    command = [bundle / "teravox-card-check", *words]
    env = os.environ | settings
    done = subprocess.run(command, cwd=bundle, env=env, capture_output=True, text=True, check=False)
    report = json.loads((bundle / "teravox-report-1.json").read_text())
    assert done.returncode == (0 if report["passed"] else 1)
    return report, done


def test_every_command_gives_the_cpus_answers_on_an_emulated_card(bundle):
    report, _ = check(bundle, "--only=commands", "--time-limit=600")
    part = report["parts"]["commands"]
    assert (part.get("error"), part["failures"], report["passed"]) == (None, [], True)
    offered = set(re.findall(r"^  ([a-z][a-z-]+)  ", run("--help").stdout, re.MULTILINE))
    assert offered - {line.split()[0] for line in part["commands"]} == {"view", "plot", "make-cube"}


def test_wrong_answers_are_caught(bundle):
    wrap(
        bundle,
        "teravox",
        """case $PWD:$1 in
        */tested-3:spectrum) exec "$real" "$@" --spectral vopt ;;
        */tested-1:slice) "$real" "$@" &&
            printf ABCD | dd of=slice.fits bs=4 seek=2000 conv=notrunc ;;
        */tested-1:render) "$real" "$@" && cp near-x.png zoomed.png 2>&1 | true ;;
        */tested-1:xmatch) "$real" "$@" && sed -i '2s/^/1/' pairs.csv ;;
        */tested-3:query) kill -SEGV $$ ;;
        *) exec "$real" "$@" ;;
        esac""",
    )
    report, done = check(bundle, "--only=commands", "--backend=cpu", "--time-limit=600")
    failures = report["parts"]["commands"]["failures"]
    wrong = {"spectrum", "slice", "render", "xmatch", "query"}
    assert {failure.split()[0] for failure in failures} == wrong
    assert all(failure in done.stderr for failure in failures)


def test_a_crash_and_a_hang_are_reported_and_the_rest_goes_on(bundle):
    wrap(
        bundle,
        "teravox-cpu-check",
        """case "$*" in
        *--cube-size=0) echo checking bricks >&2; kill -SEGV $$ ;;
        *cub_*) echo timing copy >&2; echo $$ > "$real.hung"; exec sleep 600 ;;
        *) exec "$real" --only=moments "$@" ;;
        esac""",
    )
    words = ("--backend=cpu", "--only=conformance,requests,kernels", "--time-limit=10")
    report, _ = check(bundle, *words)
    crashed, hung, timed = report["parts"].values()
    assert ("signal 11" in crashed["error"], crashed["last_lines"]) == (True, ["checking bricks"])
    assert ("limit of 10 s" in hung["error"], hung["last_lines"]) == (True, ["timing copy"])
    assert (timed["passed"], report["passed"]) == (True, False)
    assert report["marks"][0]["kernel_reads"] == timed["timings"]["moments"]["reads"]
    sleeper = f"/proc/{(bundle / 'teravox-cpu-check.real.hung').read_text().strip()}/exe"
    wait_until(lambda: not os.path.exists(sleeper))


def test_the_sanitizer_is_used_where_there_is_one(bundle):
    """This stand-in finds a race, and runs one small check to show that it got the program."""
    (bundle / "compute-sanitizer").touch()
    wrap(
        bundle,
        "compute-sanitizer",
        """tool=$2; while [ "${1##*/}" != teravox-gpu-check ]; do shift; done
        "$1" --cube-size=0 --only=widened_bricks_tiny
        [ $tool = memcheck ] || { echo Race reported >&2; exit 9; }""",
    )
    report, _ = check(bundle, "--only=sanitizer", PATH=f"{bundle}:{os.environ['PATH']}")
    part = report["parts"]["sanitizer"]
    assert (part["memcheck"]["passed"], part["memcheck"]["checks"]) == (True, 1)
    assert (part["passed"], part["racecheck"]["last_lines"]) == (False, ["Race reported"])


def test_an_interruption_leaves_a_report(bundle):
    command = [bundle / "teravox-card-check", "--report=r.json"]
    with subprocess.Popen(command, cwd=bundle, stderr=subprocess.PIPE, text=True) as process:
        next(line for line in process.stderr if "checking" in line)
        process.send_signal(signal.SIGINT)
        process.communicate(timeout=60)
    report = json.loads((bundle / "r.json").read_text())
    assert (process.returncode, list(report["parts"])) == (1, ["conformance"])
    assert "interrupted" in report["parts"]["conformance"]["error"]


def test_without_a_card_it_says_why_and_runs_nothing(bundle):
    report, done = check(bundle, TERAVOX_EMULATED_FAULT="old-driver")
    assert "CUDA 11.4" in report["error"]
    assert report["error"] in done.stderr
    assert ("parts" in report, report["passed"]) == (False, False)


def test_a_report_replaces_no_file_unasked(bundle):
    (bundle / "r.json").write_text("mine")
    command = [bundle / "teravox-card-check", "--report", bundle / "r.json"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert (done.returncode, (bundle / "r.json").read_text()) == (1, "mine")
    assert "--overwrite" in done.stderr
