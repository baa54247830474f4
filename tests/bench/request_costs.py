"""Counts what each request asks of a card, from the journal of an emulated service."""

import json
import os
import subprocess
import tempfile
import time
from collections import Counter
from contextlib import contextmanager
from pathlib import Path

OUTPUTS = {"moment": "map.fits", "render": "frame.png"}


class CountedService:
    def __init__(self, build, folder):
        self.teravox = Path(build) / "bin/teravox"
        self.url_file = Path(folder) / "run.url"
        self.journal = Path(folder) / "journal.txt"

    def answer(self, *words):
        command = [self.teravox, *map(str, words), "--server", self.url_file, "--json"]
        if words[0] in OUTPUTS:
            command += ["-o", self.journal.with_name(OUTPUTS[words[0]]), "--overwrite"]
        return json.loads(subprocess.check_output(command))

    def costs(self, *words):
        """The busiest card's launches, waits, stalls, allocations and bytes copied each way.

        A stall is a wait during which the card runs out of kernels."""
        start = self.journal.stat().st_size
        self.answer(*words)
        cards = {}
        for line in self.journal.read_bytes()[start:].decode().splitlines():
            card, event, size = line.split()
            costs = cards.setdefault(card, Counter())
            costs[event] += int(size) if event.endswith("load") else 1
            costs["wait"] += event == "stall"
        busiest = Counter()
        for costs in cards.values():
            busiest |= costs
        return busiest


@contextmanager
def counted_service(build, cards):
    with tempfile.TemporaryDirectory() as folder:
        service = CountedService(build, folder)
        settings = {
            "TERAVOX_EMULATED_CARDS": str(cards),
            "TERAVOX_EMULATED_JOURNAL": str(service.journal),
        }
        command = [Path(build) / "tests/teravox-server-emulated", "--backend", "cuda"]
        command += ["--root", folder, "--url-file", service.url_file]
        with subprocess.Popen(command, env=os.environ | settings, stderr=subprocess.PIPE) as server:
            try:
                while not service.url_file.exists():
                    if server.poll() is not None:
                        raise SystemExit(server.stderr.read().decode())
                    time.sleep(0.05)
                yield service
            finally:
                server.terminate()
