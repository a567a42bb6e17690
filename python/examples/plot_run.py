"""Plots a run's ratings, and how well its searches foresee results: python plot_run.py RUN FILE.png."""

import json
import sys
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np

import vibria

GAMES = 500


def main() -> None:
    run = Path(sys.argv[1])
    lines = [json.loads(line) for line in (run / "metrics.jsonl").read_text().splitlines()]
    gates = [line for line in lines if line["kind"] == "gate" and line["candidate"]]
    figure, (ratings, foresight) = plt.subplots(1, 2, figsize=(10, 4), layout="constrained")

    minutes = [gate["core_seconds"] / 60 for gate in gates]
    elos = [gate["candidate"]["elo"] for gate in gates]
    ratings.errorbar(minutes, elos, [gate["candidate"]["elo_error"] for gate in gates], marker="o")
    ratings.set(xlabel="Core-minutes", ylabel="Elo, with its 95% interval")

    data = vibria.read_games(run, last=GAMES)
    misses = np.abs(data["search_values"] - data["values"])
    plies = np.unique(data["plies"])
    foresight.plot(plies, [misses[data["plies"] == ply].mean() for ply in plies])
    foresight.set(xlabel="Ply", ylabel="Mean error of the search")
    figure.savefig(sys.argv[2])


if __name__ == "__main__":
    main()
