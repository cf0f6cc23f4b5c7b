"""Every scenario of five of Nathan Sturtevant's public benchmark maps."""

import pytest

from ecs_keep import NavMap
from tests.benchmarks.grid_maps import read_maps


def test_every_scenario_has_its_published_length(shared_data):
    maps = list(read_maps(shared_data / "movingai"))
    assert len(maps) == 5
    for name, blocked, scenarios in maps:
        nav_map = NavMap.from_array(blocked, origin=(-0.5, -0.5))
        for start, goal, best in scenarios:
            cost = nav_map.find_path(start, goal, smooth=False).cost
            assert cost == pytest.approx(best, rel=1e-5), (name, start, goal)
            assert nav_map.find_path(start, goal).cost <= cost * (1 + 1e-12)
