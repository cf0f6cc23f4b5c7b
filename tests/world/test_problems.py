"""Each kind of problem: it names its node and a way out, and taking that way ends it."""

import pytest
from PIL import Image

from ecs_keep import World
from ecs_keep.components import (
    AnimatedSprite,
    Animations,
    CharacterBody,
    Clip,
    Frame,
    NavAgent,
    NavLink,
    NavObstacle,
    NavRegion,
    Path,
    PathFollow,
    Sprite,
    StateGraph,
    StateMachine,
    TileMap,
    Timer,
)
from ecs_keep.verbs import stop_walking, walk_to

LINE = [(0, 0), (40, 0)]


@pytest.fixture
def world(tmp_path):
    """With a map from -80 to 80 along each axis."""
    world = World(assets=tmp_path)
    world.spawn("nav", NavRegion(size=(160, 160)))
    return world


def only_problem(node, *words):
    [problem] = node.world.problems()
    assert problem.node is node
    assert [word for word in (node.name, *words) if word not in problem.message] == [], problem


class TestTwoMovers:
    def test_an_agent_and_a_follower(self, world):
        rail = world.spawn("rail", Path(points=LINE))
        cat = world.spawn("cat", NavAgent(), PathFollow(speed=0), parent=rail)
        only_problem(cat, "NavAgent", "PathFollow", "undoes the walk", "different nodes")
        walk_to(cat, (0, 60))
        world.step(30)
        assert cat.position == (0, 0)

        rider = world.spawn("rider", cat.remove(NavAgent), parent=cat)
        assert world.problems() == []
        walk_to(rider, (0, 60))
        world.step(30)
        assert rider.position.y > 30

    def test_an_agent_on_a_body_driven_by_keys(self, world):
        hero = world.spawn("hero", NavAgent(), CharacterBody())
        only_problem(hero, "NavAgent", "CharacterBody", 'driven_by="script"')
        hero[CharacterBody].driven_by = "script"
        assert world.problems() == []

    def test_an_agent_that_moves_a_parent_with_a_mover(self, world):
        hero = world.spawn("hero", CharacterBody())
        legs = world.spawn("legs", NavAgent(moves="parent"), parent=hero)
        only_problem(legs, "parent's CharacterBody")
        legs[NavAgent].moves = "none"
        assert world.problems() == []

    def test_two_agents(self, world):
        hero = world.spawn("hero", NavAgent())
        legs = world.spawn("legs", NavAgent(moves="parent"), parent=hero)
        only_problem(legs, "hero", 'moves="none"')


class TestAgents:
    def test_one_that_stands_in_no_map(self, world):
        stray = world.spawn("stray", NavAgent(), position=(200, 8))
        only_problem(stray, "(200, 8)", "unreachable", "NavRegion")
        walk_to(stray, (0, 0))
        world.step()
        assert stray[NavAgent].outcome == "unreachable"
        stray.position = (70, 8)
        assert world.problems() == []

    def test_one_whose_map_is_none(self, world):
        stray = world.spawn("stray", NavAgent(nav_map=world.spawn("rock")))
        only_problem(stray, "rock", "not a map")
        stray[NavAgent].nav_map = world.find("nav")
        assert world.problems() == []

    def test_one_whose_own_obstacle_is_enabled_while_it_walks(self, world):
        sheep = world.spawn("sheep", NavAgent(), NavObstacle())
        walk_to(sheep, (60, 0))
        only_problem(sheep, "NavObstacle", "only while it stands")
        stop_walking(sheep)
        assert world.problems() == []

    def test_avoidance_with_radius_0(self, world):
        shy = world.spawn("shy", NavAgent(avoidance=True))
        only_problem(shy, "avoidance", "Set radius")
        shy[NavAgent].radius = 4
        assert world.problems() == []


def test_a_follower_with_no_path(world):
    cart = world.spawn("cart", PathFollow())
    only_problem(cart, "no path", "PathFollow.path")
    cart[PathFollow].path = world.spawn("rail", Path(points=LINE))
    assert world.problems() == []
    world.find("rail").despawn()
    only_problem(cart, "no path")


@pytest.mark.parametrize("end", ["start", "end"])
def test_a_link_with_an_end_off_the_map(world, end):
    ladder = world.spawn("ladder", NavLink(**{end: (0, 50)}), position=(8, 40))
    only_problem(ladder, f"{end}, at (8, 90)", "off the map")
    ladder.position = (8, 0)
    assert world.problems() == []


def test_a_state_whose_clip_does_not_exist(world):
    clips = Animations(clips={"idle": Clip([Frame()]), "flap": Clip([Frame()])})
    graph = StateGraph(entry="rest", states={"rest": "idle", "fly": "flapp"})
    bat = world.spawn("bat", AnimatedSprite(animations=clips), StateMachine(graph=graph))
    only_problem(bat, 'state "fly"', '"flapp"', 'Did you mean "flap"?')
    bat[StateMachine].graph = StateGraph(entry="rest", states={"rest": "idle", "fly": "flap"})
    assert world.problems() == []


class TestMissingArt:
    def test_a_picture(self, world):
        bat = world.spawn("bat", Sprite(texture="bat.png"))
        only_problem(bat, "bat.png", "flat colour")
        Image.new("RGB", (8, 8)).save(world.assets / "bat.png")
        assert world.problems() == []

    def test_a_region(self, world):
        Image.new("RGB", (8, 8)).save(world.assets / "bat.png")
        (world.assets / "bat.png.meta").write_text('{"regions": {"wing": [0, 0, 4, 4]}}')
        bat = world.spawn("bat", Sprite(texture="bat.png", atlas_region="wnig"))
        only_problem(bat, "bat.png.meta", '"wnig"', 'Did you mean "wing"?')
        bat[Sprite].atlas_region = "wing"
        assert world.problems() == []

    def test_a_tile_maps_picture(self, world):
        floor = world.spawn("floor", TileMap.from_text("#.", texture="no.png", regions={"#": "a"}))
        only_problem(floor, "no.png", "tiles")

    def test_a_file_of_clips(self, world):
        only_problem(world.spawn("bat", AnimatedSprite(animations="bat.anim")), "bat.anim")

    def test_a_graphs_file(self, world):
        only_problem(world.spawn("bat", StateMachine(graph="bat.asm")), "bat.asm")


@pytest.mark.parametrize(
    ("call", "needed"),
    [
        ("walk_to(vec2(8.0, 8.0))", NavAgent),
        ("await walk(vec2(8.0, 8.0))", NavAgent),
        ("start_timer()", Timer),
        ("set_velocity(vec2(1.0, 0.0))", CharacterBody),
        ('set_flag("Sprite", "flip_x", true)', Sprite),
    ],
)
def test_a_script_whose_verbs_need_a_component_that_its_node_lacks(world, call, needed):
    script = world.compile_script(f"component Imp {{\n fn loop() {{ {call}; }} }}", "imp.rgs")
    imp = world.spawn("imp", script.Imp())
    only_problem(imp, "imp.rgs:2", f"has no {needed.__name__}")
    imp.add(needed())
    assert world.problems() == []
    world.step(2)


def test_all_are_listed_in_spawn_order_and_asking_changes_nothing(world):
    first = world.spawn("first", Sprite(texture="no.png"), PathFollow())
    second = world.spawn("second", NavAgent(avoidance=True))
    before = world.state_hash()
    assert [problem.node for problem in world.problems()] == [first, first, second]
    assert world.state_hash() == before
