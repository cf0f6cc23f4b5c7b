import copy
import dataclasses
import math
from pathlib import Path as FilePath

import msgspec
import numpy as np
import pytest

from ecs_keep import KeepError, Node, Vec2, components
from ecs_keep.components import (
    Camera,
    Collider,
    Edge,
    NavAgent,
    Path,
    PathFollow,
    Sprite,
    SpriteShape,
    TileLayer,
    TileMap,
    Timer,
)


@pytest.mark.parametrize(
    ("component", "message"),
    [
        (Timer(wait_time=-1), "Timer.wait_time must be a finite number that is at least 0, not -1"),
        (Timer(wait_time=True), "Timer.wait_time must be a finite number"),
        (Timer(one_shot=1), "Timer.one_shot must be True or False, not 1"),
        (NavAgent(speed="fast"), "NavAgent.speed must be .*, not 'fast'"),
        (NavAgent(speed=math.nan), "NavAgent.speed must be"),
        (NavAgent(speed=10**400), "NavAgent.speed must be"),
        (NavAgent(target=(1, 2, 3)), "NavAgent.target must be a pair of numbers"),
        (NavAgent(target="ab"), "NavAgent.target must be a pair of numbers"),
        (NavAgent(costs={"mud": 0}), r"NavAgent.costs\['mud'\] must be a number that is above 0"),
        (Camera(scaling="letterbx"), 'Did you mean "letterbox"'),
        (Sprite(color=(0, 0, 256)), r"Sprite.color\[2\] must be .* at most 255"),
        (Sprite(color=(1, 2)), "Sprite.color must be a list of 3 to 4 items"),
        (Sprite(size=(-1, 2)), "Sprite.size must be a pair, each .* at least 0"),
        (Path(points=[(0, 0), (1, math.inf)]), r"Path.points\[1\] must be a pair"),
        (PathFollow(path="track"), "PathFollow.path must be a Node, or None"),
        (SpriteShape(edges=[Edge(size=(0, 1))]), r"SpriteShape.edges\[0\].size must be"),
        (Collider(layer=1.5), "Collider.layer must be a whole number"),
        (TileMap(layers=[TileLayer(tiles=[[0], [0, 1]])]), r"layers\[0\].tiles must be rows of"),
        (Timer, r"Timer is a class. Make one: Timer\(\)"),
        ((3, 4), "is not a component"),
    ],
)
def test_a_bad_component_is_named_and_spawns_nothing(world, component, message):
    with pytest.raises(KeepError, match=f'node "imp": .*{message}'):
        world.spawn("imp", component)
    assert world.nodes == []
    assert world.spawn("next").entity == 1


@pytest.mark.parametrize("cls", [Sprite, NavAgent])
def test_a_misspelt_field_suggests_the_right_one(world, cls):
    wrong, right = ("colour", "color") if cls is Sprite else ("sped", "speed")
    with pytest.raises(KeepError, match=f'no field "{wrong}". Did you mean "{right}"'):
        cls(**{wrong: 1})
    node = world.spawn("imp", cls())
    with pytest.raises(KeepError, match=f'node "imp": .*Did you mean "{right}"'):
        setattr(node[cls], wrong, 1)


@pytest.mark.parametrize(("cls", "field"), [(Timer, "wait_time"), (NavAgent, "speed")])
def test_a_refused_assignment_leaves_the_value(world, cls, field):
    component = world.spawn("imp", cls(**{field: 3}))[cls]
    with pytest.raises(KeepError, match=f'node "imp": {cls.__name__}.{field} must be'):
        setattr(component, field, -1)
    assert getattr(component, field) == 3


def test_values_become_their_declared_types():
    sprite = Sprite(size=np.array([2, 3]), color=[1, 2, np.uint8(3)], texture=FilePath("a.png"))
    assert repr((sprite.size, sprite.color, sprite.texture)) == (
        "(Vec2(x=2.0, y=3.0), (1, 2, 3), 'a.png')"
    )
    sprite.anchor = [0, 1]
    assert sprite.anchor.y == 1


def test_collections_cannot_change_unnoticed():
    points, costs = [(0, 0)], {"mud": 2}
    path, agent = Path(points=points), NavAgent(costs=costs)
    points.append((1, 1))
    costs["mud"] = 9
    assert (path.points, agent.costs) == (((0, 0),), {"mud": 2})
    with pytest.raises(TypeError, match="Assign a new one"):
        agent.costs["mud"] = 3


@pytest.mark.parametrize("name", components.__all__)
def test_every_field_is_described(name):
    cls = getattr(components, name)
    if issubclass(cls, msgspec.Struct):
        notes = [field.type.__metadata__ for field in msgspec.structs.fields(cls)]
    elif dataclasses.is_dataclass(cls):
        notes = [field.type.__metadata__ for field in dataclasses.fields(cls)]
    else:
        notes = None
    assert notes is None or all(any(meta.description for meta in each) for each in notes)


def test_a_column_component_is_used_like_any_other(world):
    agent = NavAgent(speed=5, target=(1, 2), moves="none")
    twin = copy.copy(agent)
    node = world.spawn("imp", agent)
    for number in range(300):  # The columns grow meanwhile.
        world.spawn("other", NavAgent(speed=number))
    assert node[NavAgent] is agent
    assert agent == twin == copy.deepcopy(agent)
    assert repr(agent).startswith("NavAgent(speed=5.0, target=Vec2(x=1.0, y=2.0), moving=False")
    agent.speed = 6
    assert agent != twin
    assert dataclasses.replace(agent, speed=5) == twin


def test_a_removed_component_keeps_its_values_and_can_move_on(world):
    first = world.spawn("first", NavAgent(speed=7))
    agent = first.remove(NavAgent)
    world.spawn("takes the row", NavAgent(speed=9))
    assert agent.speed == 7
    assert world.spawn("second", agent)[NavAgent].speed == 7


@dataclasses.dataclass
class Hunger:
    prey: Node | None = None
    den: Vec2 = (0, 0)
    meals: list[Vec2] = dataclasses.field(default_factory=list)


@pytest.mark.parametrize("component", [Timer(), NavAgent(), Hunger()])
def test_an_instance_belongs_to_one_node(world, component):
    first = world.spawn("first", component)
    with pytest.raises(KeepError, match='already belongs to node "first"'):
        world.spawn("second", component)
    first.despawn()
    assert type(component) in world.spawn("second", component)


def test_a_users_component_is_checked_and_keeps_its_own_list(world):
    meals = [(1, 2)]
    hunger = world.spawn("wolf", Hunger(den=(3, 4), meals=meals))[Hunger]
    assert (hunger.den.x, hunger.meals[0].y) == (3, 2)
    assert hunger.meals is meals
    with pytest.raises(KeepError, match=r'node "wolf": Hunger\.prey must be a Node'):
        world.spawn("wolf", Hunger(prey="sheep"))


def test_vec2_is_a_value_with_arithmetic():
    v = Vec2(3, 4)
    assert (v + (1, 1), (1, 1) + v, v - (1, 1), (0, 0) - v) == ((4, 5), (4, 5), (2, 3), -v)
    assert (v * 2, 2 * v, v / 2) == ((6, 8), (6, 8), (1.5, 2))
    assert (v.length(), v.dot((1, 2)), v.distance_to((3, 0))) == (5, 11, 4)
    assert (v.normalized(), Vec2().normalized(), v.lerp((5, 4), 0.5)) == (
        (0.6, 0.8),
        (0, 0),
        (4, 4),
    )
    assert Vec2(1, 0).rotated(math.pi / 2) == pytest.approx((0, 1))
    with pytest.raises(AttributeError):
        v.x = 1


def test_a_vec2_does_not_multiply_by_a_pair():
    with pytest.raises(TypeError, match="by a number"):
        Vec2(1, 2) * (3, 4)


def test_a_vec2_gives_its_angle_and_says_how_to_change_it():
    assert Vec2(2, 0).rotated(1.25).angle() == pytest.approx(1.25)
    with pytest.raises(AttributeError, match="Assign a new one"):
        Vec2().x += 1
