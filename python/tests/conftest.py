"""The tests run the vibria program too. VIBRIA names it, and scripts/test-python sets that."""

import os
import random
import subprocess

import pytest

import vibria


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Runs a command in a folder of the test's own, and gives its output."""
    monkeypatch.chdir(tmp_path)

    def run_command(arguments, *more, text=""):
        command = [os.environ["VIBRIA"], *arguments.split(), *more]
        done = subprocess.run(command, input=text, capture_output=True, text=True, check=False)
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run_command


@pytest.fixture
def random_games():
    """Unfinished games of different lengths."""

    def make(name, count):
        chance = random.Random(1)
        games = [vibria.Game(name)]
        while len(games) < count:
            game = games[-1].copy()
            for _ in range(3):
                if game.result() is None:
                    game.play(chance.choice(game.legal_moves()))
            games.append(game if game.result() is None else vibria.Game(name))
        return games

    return make
