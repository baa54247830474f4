"""Scores the source finder on mock surveys, and draws its curves beside SoFiA's recorded results.

    finder_curves.py PEERS PICTURE

The folder PEERS has the survey's generator, make_survey.py, and SoFiA's scores, sofia.json.
"""

import importlib
import json
import sys
import tempfile
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

sys.path.insert(0, str(Path(__file__).parents[1] / "end_to_end"))
sys.path.insert(0, sys.argv[1])
from programs import answer

surveys = importlib.import_module("make_survey")
# The search was tuned on the seeds from 1 to 8. SoFiA was tuned and run on seed 1.
OTHER_SEEDS = range(9, 21)
CUTS = np.linspace(0.2, 0.95, 16)


def scores_of(cube, seed):
    truth = surveys.write_survey(cube, seed)
    every = answer("find", cube, "--auto", "--reliability", CUTS[0])["sources"]
    return {
        "auto": surveys.score(truth, answer("find", cube, "--auto")["sources"]),
        "plain": surveys.score(truth, answer("find", cube)["sources"]),
        "cuts": [surveys.score(truth, [one for one in every if one["rel"] >= at]) for at in CUTS],
    }


def mean_of(scores):
    return {name: np.mean([one[name] for one in scores]) for name in scores[0]}


def draw(rows, curves, path):
    figure = Figure(figsize=(10, 4), layout="constrained")
    left, right = figure.subplots(1, 2)
    edges = np.array(surveys.SNR_EDGES)
    middles = np.sqrt(edges[:-1] * edges[1:])
    for index, (name, scores) in enumerate(rows.items()):
        shares = [100 * value for key, value in scores.items() if key.startswith("complete")]
        left.semilogx(middles, shares, "o-", color=f"C{index}", label=name)
        right.plot(scores["found"], 100 * scores["reliability"], "o", color=f"C{index}")
        if name in curves:
            found, real = zip(
                *((one["found"], one["reliability"]) for one in curves[name]), strict=True
            )
            right.plot(found, 100 * np.array(real), color=f"C{index}")
    left.set(xlabel="True signal-to-noise ratio", ylabel="Galaxies found, %")
    left.set_xticks([2, 3, 5, 10, 20], ["2", "3", "5", "10", "20"])
    left.minorticks_off()
    left.legend()
    right.set(xlabel="Galaxies found, of 220", ylabel="Sources that are real, %", ylim=(85, 100.5))
    right.set_title("The lines vary --reliability", fontsize="medium")
    figure.savefig(path, dpi=90)


with tempfile.TemporaryDirectory() as scratch:
    first, *others = (scores_of(Path(scratch) / "survey.fits", seed) for seed in (1, *OTHER_SEEDS))
table = {
    "SoFiA 2, seed 1": json.loads(Path(sys.argv[1], "sofia.json").read_text())["seeds"]["1"][
        "sofia"
    ],
    "--auto, seed 1": first["auto"],
    "--auto, 12 other seeds": mean_of([one["auto"] for one in others]),
    "Plain find, 12 other seeds": mean_of([one["plain"] for one in others]),
}
for title, row in table.items():
    print(title, *(f"{key} {value:.3g}" for key, value in row.items()), sep="\n  ")
for key in ("found", "reliability"):
    print(key, "in each other seed:", *(one["auto"][key] for one in others))
mean_cuts = [mean_of(scores) for scores in zip(*(one["cuts"] for one in others), strict=True)]
draw(table, {"--auto, seed 1": first["cuts"], "--auto, 12 other seeds": mean_cuts}, sys.argv[2])
