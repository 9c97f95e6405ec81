from functools import partial

import pytest

from tests.bot.behaviours.stale.simulation import ActionSimulation, Simulation


@pytest.fixture
def simulate(bot, tmp_path):
    return partial(Simulation, bot, tmp_path / "origin")


@pytest.fixture
def simulate_action(github, monkeypatch, tmp_path):
    return partial(ActionSimulation, github, monkeypatch, tmp_path)
