from ecs_keep import World
from ecs_keep.components import NavAgent, Sprite
from ecs_keep.demos import crowd
from ecs_keep.verbs import arrived, is_walking
from tests.systems.agents.scenes import least_gap, tap


def test_two_thousand_of_three_sizes_walk_the_streets_and_keep_apart():
    world = World()
    crowd.build(world)
    folk, town = world.group("folk"), world.nav_map(world.find("town"))
    assert (len(folk), len({person[NavAgent].radius for person in folk})) == (2000, 3)
    world.step(120)
    assert world.problems() == []
    assert all(town.is_walkable(person.position) for person in folk)
    assert sum(person[NavAgent].velocity.length() > 10 for person in folk) > 1800
    assert least_gap(folk) > -0.5


def test_a_click_gathers_them_and_later_they_leave():
    world = World()
    crowd.build(world, count=120)
    folk, meeting = world.group("folk"), (152, 120)
    tap(world, "click", meeting)
    world.step(29 * 60)
    assert all(map(arrived, folk))
    assert max(person.position.distance_to(meeting) for person in folk) < 80
    world.step(2 * 60)
    assert sum(map(is_walking, folk)) > 110


def test_the_wall_is_walked_round_until_it_is_lifted():
    world = World()
    crowd.build(world, count=120)
    wall = world.find("wall")
    corner = wall.position + wall[Sprite].size

    def seen_in_the_wall():
        seen = set()
        for _ in range(240):
            world.step()
            seen.update(world.nodes_in_rect(wall.position, corner, group="folk"))
        return len(seen)

    tap(world, "jump")
    world.step(60)  # Those whom it fell on step out.
    assert (wall.visible, seen_in_the_wall()) == (True, 0)
    tap(world, "jump")
    assert seen_in_the_wall() > 5
