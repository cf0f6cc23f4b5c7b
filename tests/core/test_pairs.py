import array

import numpy as np
import pytest

from ecs_keep import KeepError, Vec2, verbs
from ecs_keep.components import NavAgent, NavRegion, Path


class Vector:
    """As pygame's is: it has a length and items, and is no `Sequence`."""

    def __init__(self, *parts):
        self.parts = parts

    def __len__(self):
        return len(self.parts)

    def __getitem__(self, index):
        return self.parts[index]


@pytest.mark.parametrize(
    "pair",
    [Vector, lambda *xy: np.array(xy, np.float32), lambda *xy: array.array("d", xy)],
)
def test_any_pair_serves_as_a_point(world, pair):
    nav = world.spawn("nav", NavRegion(size=pair(100, 100)), position=pair(50, 50))
    (walker,) = world.spawn_many("walker", NavAgent(), positions=[pair(8, 8)])
    walker.position += pair(2, 2)
    assert world.nodes_in_circle(pair(10, 10), 1) == [walker]
    assert world.nav_map(nav).find_path(pair(10, 10), pair(90, 10)) is not None
    verbs.walk_to(walker, pair(90, 10))
    path = walker.add(Path(points=[pair(1, 2)]))
    assert repr((walker[NavAgent].target, *path.points)) == repr((Vec2(90.0, 10.0), Vec2(1.0, 2.0)))


@pytest.mark.parametrize("value", [Vector(1, 2, 3), Vector("a", 1), "12", {0: 1, 1: 2}, {1, 2}])
def test_what_is_no_pair_of_numbers_is_refused(world, value):
    with pytest.raises(KeepError, match="must be a pair"):
        world.spawn("n", position=value)
