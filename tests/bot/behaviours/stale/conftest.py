from functools import partial

import pytest

from tests.bot.behaviours.stale.simulation import Simulation


@pytest.fixture
def simulate(bot, tmp_path):
    return partial(Simulation, bot, tmp_path / "origin")
