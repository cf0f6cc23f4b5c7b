"""Games in which anything may be changed at any time, between steps or within them.

A game is a list of moves, each with dice of its own, so moves can be cut to shorten a failure.
"""

import random
from collections import defaultdict
from typing import NamedTuple

from ecs_keep import KeepError, World, verbs
from ecs_keep import components as c

SYSTEMS = ["scripts", "nav_maps", "navigation", "movement", "areas", "state_machines"]
SWITCHED = ["scripts", "nav_maps", "areas", "state_machines", "tweens", "timers", "cameras"]
"""A save does not hold a stride that `navigation` has worked out and `movement` has yet to take."""
SIGNALS = ["state:changed", "area:entered", "area:left", "path:point", "timer:fired", "nav:ended"]
GRAPH = c.StateGraph(
    entry="calm",
    states={"calm": "idle", "hurried": "run", "startled": "leap"},
    parameters={"boo": False},
    transitions=[
        c.Transition("*", "startled", "boo"),
        c.Transition("calm", "hurried", "speed > 10"),
        c.Transition("*", "calm", "speed <= 10"),
    ],
)
SCRIPT = """
component Mind {
    sum: f32,
    fn loop() {
        let other = nearest("a");
        if alive(other) { sum += (position_of(other) - position()).length(); }
        if random(0.0, 1.0) < 0.05 { translate(vec2(1.0, 2.0)); await wait(0.1); }
        for near in within("b", 90.0) { sum += rotation_of(near); }
    }
}
"""


class Health(c.ColumnComponent):
    points: float = 30.0


class Dice(random.Random):
    def flag(self, chance=0.5):
        return self.random() < chance

    def pick(self, *choices):
        return self.choice(choices)

    def point(self, reach=150):
        if self.flag(0.3):
            return self.randrange(-reach, reach, 10), self.randrange(-reach, reach, 10)
        return self.uniform(-reach, reach), self.uniform(-reach, reach)

    def tiles(self):
        return "\n".join("".join(self.choices("#.....", k=12)) for _ in range(12))


FIELDS = {
    c.Camera: {"smoothing": lambda d: d.pick(0, 0.2), "zoom": lambda d: d.pick(1, 6)},
    c.CharacterBody: {
        "driven_by": lambda d: d.pick("keys", "script"),
        "velocity": lambda d: d.point(50),
        "motion_mode": lambda d: d.pick("floating", "floating", "grounded"),
    },
    c.Collider: {"size": lambda d: (d.uniform(5, 60), d.uniform(5, 60)), "solid": Dice.flag},
    c.Confiner: {"bounds": lambda d: (d.uniform(50, 300), 200)},
    c.NavAgent: {
        "target": Dice.point,
        "moving": lambda d: d.flag(0.8),
        "radius": lambda d: d.pick(0, 4, 9),
        "avoidance": Dice.flag,
        "allow_partial": Dice.flag,
        "face_walk": Dice.flag,
        "moves": lambda d: d.pick(*["self"] * 8, "parent", "none"),
    },
    c.NavCost: {"cost": lambda d: d.pick(0.5, 3), "enabled": lambda d: d.flag(0.8)},
    c.NavLink: {"start": lambda d: d.point(40), "end": lambda d: d.point(40), "instant": Dice.flag},
    c.NavObstacle: {"radius": lambda d: d.uniform(4, 25), "enabled": lambda d: d.flag(0.8)},
    c.NavRegion: {
        "size": lambda d: (400, d.pick(200, 400)),
        "cell_size": lambda d: d.pick(8, 16),
        "clearance": lambda d: d.pick(0, 0, 6),
    },
    c.Particles: {"rate": lambda d: d.pick(0, 30), "burst": lambda d: d.pick(0, 3)},
    c.Path: {
        "points": lambda d: [d.point(50) for _ in range(d.randint(1, 4))],
        "closed": Dice.flag,
        "smooth": Dice.flag,
    },
    c.PathFollow: {
        "speed": lambda d: d.pick(60, -200, 600),
        "rotate": Dice.flag,
        "at_end": lambda d: d.pick("stop", "loop", "ping_pong"),
    },
    c.Sight: {"group": lambda d: d.pick("a", "b"), "half_angle": lambda d: d.pick(1, 4)},
    c.Sprite: {"size": lambda d: (d.uniform(4, 200), 40), "flip_x": Dice.flag},
    c.StateMachine: {"graph": lambda d: GRAPH},
    c.Timer: {"wait_time": lambda d: d.pick(0.05, 0.3)},
    Health: {"points": Dice.random},
}


class Game:
    """Its public methods are the moves. Each takes dice, and may give back what it saw."""

    def __init__(self):
        self.world, self.seen, self.waiting = World(), [], defaultdict(list)
        self.world.register(Health)
        self._kinds = [*FIELDS, c.NavAgent, self.world.compile_script(SCRIPT).Mind]
        for name in SIGNALS:
            self.world.connect(name, lambda signal: self.seen.append(signal.name))
        for name in SYSTEMS:
            self.world.add_system(lambda _, name=name: self._catch_up(name), after=name)

    def _catch_up(self, system):
        for move in self.waiting.pop(system, ()):
            move.make(self)

    def _node(self, dice, *kinds):
        if not (nodes := [node for node in self.world.nodes if all(map(node.get, kinds))]):
            raise NobodyError
        return dice.choice(nodes)

    def _new(self, dice, kind):
        fields = {name: roll(dice) for name, roll in FIELDS.get(kind, {}).items()}
        if kind is c.PathFollow and (paths := list(self.world.query(c.Path))):
            fields["path"] = dice.choice(paths)[0]
        return kind(**fields)

    def _held(self, dice):
        node = self._node(dice)
        return node, dice.choice([kind for kind in FIELDS if kind in node] or [Health])

    def _map(self, dice):
        return self.world.nav_map(self._node(dice, dice.pick(c.NavRegion, c.NavRegion, c.TileMap)))

    def spawn(self, dice):
        kinds = dict.fromkeys(dice.sample(self._kinds, dice.randint(1, 4)))
        return self.world.spawn(
            "thing",
            *(self._new(dice, kind) for kind in kinds),
            position=dice.point(),
            groups=[group for group in "ab" if dice.flag(0.4)],
            parent=self._node(dice) if dice.flag(0.15) else None,
        )

    def spawn_map(self, dice):
        if dice.flag(0.7):
            return self.world.spawn("region", self._new(dice, c.NavRegion))
        return self.world.spawn("tiles", c.TileMap.from_text(dice.tiles()), position=(-96, -96))

    def despawn(self, dice):
        self._node(dice).despawn()

    def add(self, dice):
        self._node(dice).add(self._new(dice, dice.choice(self._kinds)))

    def remove(self, dice):
        node, kind = self._held(dice)
        node.remove(kind)
        if dice.flag(0.3):
            node.add(self._new(dice, kind))

    def assign(self, dice):
        node, kind = self._held(dice)
        name, roll = dice.choice(list(FIELDS[kind].items()))
        setattr(node[kind], name, roll(dice))

    def place(self, dice):
        name, value = dice.pick(
            ("position", dice.point()),
            ("global_rotation", dice.uniform(-3, 3)),
            ("scale", (dice.pick(1, 2, -1), dice.pick(1, 0.5))),
            ("visible", dice.flag(0.7)),
            ("parent", dice.pick(None, self._node(dice))),
        )
        setattr(self._node(dice), name, value)

    def regroup(self, dice):
        node = self._node(dice)
        dice.pick(node.add_to_group, node.remove_from_group)(dice.pick("a", "b"))

    def change_columns(self, dice):
        with self.world.columns(c.Transform, Health) as (_, place, health):
            health.points[::2] -= 1
            place.position[:, 0] += dice.pick(0, 1)
            dice.pick(self.assign, self.spawn, self.despawn)(dice)

    def walk(self, dice):
        verbs.walk_to(self._node(dice, c.NavAgent), dice.point())

    def stop(self, dice):
        verbs.stop_walking(self._node(dice, c.NavAgent))

    def startle(self, dice):
        verbs.set_param_flag(self._node(dice, c.StateMachine), "boo", dice.flag())

    def tween(self, dice):
        if dice.flag():
            verbs.anneal_position(self._node(dice), dice.point(), 0.2)
        else:
            verbs.pulse_turn(self._node(dice), 1, 0.2)

    def block(self, dice):
        self._map(dice).set_blocked(*dice.point(), 40, 40, dice.flag(0.7))

    def tile(self, dice):
        cell = dice.randrange(12), dice.randrange(12)
        verbs.set_tile(self._node(dice, c.TileMap), "walls", *cell, dice.pick(0, None))

    def press(self, dice):
        dice.pick(self.world.input.press, self.world.input.release)(dice.pick("left", "up"))

    def switch(self, dice):
        self.world.enable_system(dice.choice(SWITCHED), dice.flag(0.8))

    def ask_route(self, dice):
        route = self._map(dice).find_path(dice.point(), dice.point())
        return route and route.points

    def ask_nearest(self, dice):
        node = self._node(dice)
        return verbs.nearest(node, "a"), verbs.within(node, "b", 100)

    def ask_space(self, dice):
        world, here, there = self.world, self._node(dice).global_position, dice.point()
        hit = world.raycast(here, there, bodies=dice.flag())
        return hit, world.nodes_at(here), world.nodes_in_circle(there, 80, dice.pick("a", None))


class NobodyError(Exception):
    """No node suits the move."""


class Move(NamedTuple):
    name: str
    seed: int = 0
    after: str | None = None
    """The system that it waits for."""

    def make(self, game):
        try:
            result = getattr(game, self.name)(Dice(self.seed))
        except (KeepError, NobodyError) as error:
            result = error
        game.seen.append(f"{self.name}: {result!r}")


STEP, BREAK = Move("step"), Move("break")
NAMES = [name for name in vars(Game) if not name.startswith("_")]


def plan(seed, steps=100):
    dice = Dice(seed)
    names = ["spawn_map"] * dice.randint(0, 2) + ["spawn"] * dice.pick(1, 4, 12)
    moves = [Move(name, dice.getrandbits(32)) for name in names]
    favourites = [*NAMES, *dice.choices(NAMES, k=3) * 5, "spawn", "walk", "remove"]
    breaks = dice.pick(0.05, 0.15, 0.6)
    for _ in range(steps):
        for name in dice.choices(favourites, k=dice.pick(0, 0, 1, 1, 2, 4)):
            after = dice.choice(SYSTEMS) if dice.flag(0.25) else None
            moves.append(Move(name, dice.getrandbits(32), after))
        moves += [BREAK, STEP] if dice.flag(breaks) else [STEP]
    return moves


def play(moves, in_a_break=lambda world: None):
    """All that could be seen of the game."""
    game = Game()
    for move in moves:
        if move == STEP:
            game.world.step()
            game.seen.append(game.world.state_hash())
        elif move == BREAK:
            in_a_break(game.world)
        elif move.after:
            game.waiting[move.after].append(move)
        else:
            move.make(game)
    return game.seen
