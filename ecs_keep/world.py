"""The world: what a game is composed in, and stepped through."""

from __future__ import annotations

import math
import os
import random
from collections.abc import Callable, Iterable, Iterator, Mapping, MutableMapping
from contextlib import AbstractContextManager
from operator import attrgetter
from pathlib import Path
from typing import Any, TypeVar, overload

import esper

from ecs_keep import saves
from ecs_keep.assets.cache import Assets
from ecs_keep.canvas import Canvas
from ecs_keep.components.animation import StateMachine
from ecs_keep.core import (
    KeepError,
    Pair,
    Store,
    Vec2,
    as_number,
    as_point,
    as_reach,
    as_text,
    as_whole,
    hierarchy,
    suggest,
)
from ecs_keep.core.column_views import Columns
from ecs_keep.core.node import Node, Signal, check_callback
from ecs_keep.problems import find_problems
from ecs_keep.profiler import Report, profile
from ecs_keep.runtime.arrays import Floats, Ints
from ecs_keep.runtime.display import Display
from ecs_keep.runtime.input import Input
from ecs_keep.runtime.problem import Problem
from ecs_keep.runtime.spawn import despawn_many, spawn, spawn_many
from ecs_keep.runtime.state import State
from ecs_keep.schedule.order import Schedule
from ecs_keep.schedule.stepper import Stepper
from ecs_keep.schedule.user_systems import make_system
from ecs_keep.systems import animation, navigation, scripts, sound, ui
from ecs_keep.systems.physics import picking, sight
from ecs_keep.systems.senses.views import polygon_from
from ecs_keep.systems.spatial.groups import nearest_each

A = TypeVar("A")
B = TypeVar("B")
C = TypeVar("C")
D = TypeVar("D")
E = TypeVar("E")
FilePath = str | os.PathLike[str]


class World:
    """A scene's nodes, the systems that run on them, and a clock that moves in fixed steps.

    The same scene, seed and input give the same state at every step.
    """

    def __init__(
        self,
        seed: int = 0,
        steps_per_second: float = 60,
        assets: FilePath | None = None,
        game_version: int | None = None,
    ) -> None:
        if as_number(steps_per_second, "steps_per_second") <= 0:
            raise KeepError(f"steps_per_second must be above 0, not {steps_per_second}.")
        files = Assets(Path(assets or "").absolute())
        self._store = Store(self)
        self._store.vetting[StateMachine] = animation.vet_machine
        self._state = State(self._store, as_whole(seed, "seed"), float(steps_per_second), files)
        self._schedule = Schedule(self._state)
        self._stepper = Stepper(self._state, self._schedule)
        self._state.resource(saves.Patches).set_version(game_version)

    # Nodes

    def spawn(
        self,
        name: str,
        *components: object,
        position: Pair = (0, 0),
        rotation: float = 0,
        scale: Pair = (1, 1),
        parent: Node | None = None,
        groups: Iterable[str] = (),
        visible: bool = True,
    ) -> Node:
        """Make a node. Its components are checked first, and a mistake spawns nothing."""
        placed = position, rotation, scale
        return spawn(self._state, name, components, placed, parent, groups, visible)

    def spawn_menu(self, name: str, *items: ui.MenuItem, parent: Node | None = None) -> Node:
        """Spawn a `Panel`, and under it a node for each item, named for its text.

        An item is a text, a component, a list for a row, or `(widget, fn)`, where a text stands
        for a `Button`. A `Panel` among them is the menu's own, and None is left out.
        """
        return ui.spawn_menu(self._state, name, items, parent)

    def spawn_many(
        self, name: str, *components: object, positions: Iterable[Pair], groups: Iterable[str] = ()
    ) -> list[Node]:
        """Make a node at each position, with its own copy of the components."""
        return spawn_many(self._state, name, components, positions, groups)

    def despawn_many(self, nodes: Iterable[Node]) -> None:
        """Remove these nodes and all under them. Dead ones are passed over."""
        despawn_many(self._state, nodes)

    def add_prefab(self, name: str, fn: Callable[[World, Vec2], Node]) -> None:
        """Let scripts `spawn(name, point)` the node that `fn(world, position)` makes."""
        if not callable(fn):
            raise KeepError(f'Prefab "{name}" needs a function of (world, position), not {fn!r}.')
        self._state.prefabs[as_text(name, "a prefab's name")] = fn

    def find(self, name: str) -> Node:
        """The first node of that name, or at a path such as "track/cart"."""
        node = self._store.find(as_text(name, "find: the name"))
        if node is None:
            known = map(hierarchy.path_of, self.nodes) if "/" in name else self._store.named
            raise KeepError(f'There is no node "{name}".{suggest(name, known)}')
        return node

    @property
    def nodes(self) -> list[Node]:
        """Every node. Like all lists of nodes, it is in spawn order."""
        return list(self._store.nodes.values())

    def group(self, name: str) -> list[Node]:
        """The nodes in a group."""
        return list(self._store.group(as_text(name, "group: the name")))

    @overload
    def query(self, a: type[A], /) -> Iterator[tuple[Node, A]]: ...
    @overload
    def query(self, a: type[A], b: type[B], /) -> Iterator[tuple[Node, A, B]]: ...
    @overload
    def query(self, a: type[A], b: type[B], c: type[C], /) -> Iterator[tuple[Node, A, B, C]]: ...
    @overload
    def query(
        self, a: type[A], b: type[B], c: type[C], d: type[D], /
    ) -> Iterator[tuple[Node, A, B, C, D]]: ...
    @overload
    def query(
        self, a: type[A], b: type[B], c: type[C], d: type[D], e: type[E], /
    ) -> Iterator[tuple[Node, A, B, C, D, E]]: ...
    @overload
    def query(self, *types: type | str) -> Iterator[tuple[Any, ...]]: ...
    def query(self, *types: Any) -> Iterator[tuple[Any, ...]]:
        """Each node that has all these components, with them. Spawning meanwhile is safe."""
        return self._store.query(types)

    def columns(
        self, *types: type | str, group: str | None = None
    ) -> AbstractContextManager[tuple[Any, ...]]:
        """In a `with`: the nodes that have all these components, and their fields as arrays.

        What is changed in the arrays is checked and assigned when the block ends.
        """
        return Columns(self._store, types, group and as_text(group, "columns: the group"))

    def single(self, kind: type[A]) -> A:
        """The one component of a type."""
        found = list(self.query(kind))
        if len(found) != 1:
            name = getattr(kind, "__name__", kind)
            where = "".join(f", on {node}" for node, _ in found[:3])
            raise KeepError(f"single({name}) needs exactly one, and found {len(found)}{where}.")
        return found[0][1]

    # Places

    def nodes_at(self, point: Pair, group: str | None = None) -> list[Node]:
        """The shown nodes whose collider, body or sprite covers a point."""
        return picking.nodes_at(self._state, as_point(point, "nodes_at: the point"), group)

    def nodes_in_circle(self, center: Pair, radius: float, group: str | None = None) -> list[Node]:
        """The shown nodes whose position is in a circle."""
        center = as_point(center, "nodes_in_circle: the center")
        radius = as_reach(radius, "nodes_in_circle: the radius")
        return picking.nodes_in_circle(self._state, center, radius, group)

    def nodes_in_rect(self, a: Pair, b: Pair, group: str | None = None) -> list[Node]:
        """The shown nodes whose position is in the rectangle with these opposite corners."""
        a, b = as_point(a, "nodes_in_rect: a"), as_point(b, "nodes_in_rect: b")
        return picking.nodes_in_rect(self._state, a, b, group)

    def nearest_each(self, group: str, other: str, within: float = math.inf) -> tuple[Ints, Floats]:
        """`nearest` for each of a group: its index in `group(other)` or -1, and its distance."""
        names = as_text(group, "nearest_each: the group"), as_text(other, "nearest_each: the other")
        return nearest_each(self._state, *names, as_reach(within, "nearest_each: within"))

    def raycast(
        self, a: Pair, b: Pair, mask: int = 1, bodies: bool = False, ignore: Iterable[Node] = ()
    ) -> sight.Hit | None:
        """The first wall on the line from a to b. A collider that holds `a` does not count.

        With `bodies`, it hits bodies and agents too. It passes through `ignore`, and all under it.
        """
        return sight.first_hit(self._state, "raycast", a, b, mask, bodies, ignore)

    def visible_polygon(
        self,
        point: Pair,
        range: float,
        facing: float = 0,
        half_angle: float = math.pi,
        mask: int = 1,
    ) -> list[Vec2]:
        """The outline of what can be seen from a point, clockwise. A cone's starts at the point."""
        return polygon_from(self._state, point, range, facing, half_angle, mask)

    def nav_map(self, node: Node, walkable_painted: bool | None = None) -> navigation.NavMap:
        """The live map of a node that has a `NavRegion` or a `TileMap`."""
        if not isinstance(node, Node) or node.world is not self:
            raise KeepError(f"nav_map needs a node of this world, not {node!r}. Use world.find.")
        return navigation.map_of(node, walkable_painted)

    # Time

    def step(self, n: int = 1) -> None:
        """Advance by `n` fixed steps, or fewer if the game quits meanwhile."""
        if as_whole(n, "step: the number of steps") < 0:
            raise KeepError(f"step({n}): time cannot run back. Save the world, and restore it.")
        self._stepper.run(n)

    @property
    def steps(self) -> int:
        """How many steps have finished."""
        return self._state.steps

    @property
    def time(self) -> float:
        """Those steps in seconds."""
        return self._state.time

    @property
    def dt(self) -> float:
        """The seconds in one step."""
        return self._state.dt

    @property
    def paused(self) -> bool:
        """While paused, the clock stands and only `always` systems run."""
        return self._state.paused

    @paused.setter
    def paused(self, paused: bool) -> None:
        self._stepper.pause(bool(paused))

    def change_scene(self, build: Callable[[World], object], keep: Iterable[Node] = ()) -> None:
        """Drop the nodes, added systems, drawers and connections, unpause, and call `build`.

        The nodes in `keep`, and those under them, stay where they are, with all that they do.
        """
        if not callable(build):
            raise KeepError(f"change_scene needs a function of the world, not {build!r}.")
        kept = self._store.own_nodes(keep, "change_scene: keep")

        def change() -> None:
            self._state.clear(kept, new_scene=True)
            self._state.scene_changes += 1
            self._state.paused = False
            self._schedule.reset()
            self._state.drawers = []
            build(self)

        self._stepper.between_steps(change)

    def quit(self) -> None:
        """Close the window, or end a headless run, once this step is over."""
        self._state.quitting = True

    @property
    def has_quit(self) -> bool:
        """Whether `quit` was called, for a test or a loop of your own to see."""
        return self._state.quitting

    # Systems

    def add_system(
        self,
        system: Callable[[World], object] | esper.Processor,
        name: str | None = None,
        before: str | None = None,
        after: str | None = None,
        always: bool = False,
    ) -> None:
        """Run a `def f(world)` or a processor every step: after `scripts`, unless placed."""
        self._schedule.add(
            make_system(self._state, self._schedule, system, name, always), before, after
        )

    @property
    def systems(self) -> list[str]:
        """The systems' names, in the order that they run."""
        return self._schedule.names()

    def remove_system(self, name: str) -> None:
        """Take a system out."""
        self._schedule.remove(name)

    def enable_system(self, name: str, enabled: bool = True) -> None:
        """Skip a system, or run it again."""
        self._schedule.enable(name, enabled)

    def run_system(self, name: str) -> None:
        """Run one system alone, once, without advancing the clock."""
        self._stepper.run_alone(name)

    def profile(self) -> AbstractContextManager[Report]:
        """Time each system that runs inside a `with` block."""
        return profile(self._state, self._schedule)

    def problems(self) -> list[Problem]:
        """What in the scene will not work as expected, and the way out of each."""
        return find_problems(self._state)

    # Scripts

    def load_script(self, path: FilePath) -> Any:
        """Compile a `.rgs` file. The result has an attribute for each component and enum."""
        return scripts.load_script(self._state, self._state.assets.path(Path(path)))

    def compile_script(self, source: str, name: str = "<script>") -> Any:
        """Like `load_script`, from text."""
        return scripts.compile_script(self._state, as_text(source, "a script's source"), name)

    def reload_scripts(self) -> None:
        """Swap in the code of changed files. If one does not compile, nothing changes."""
        self._stepper.between_steps(lambda: scripts.reload_scripts(self._state))

    def add_script_function(self, fn: Callable[..., Any]) -> None:
        """Offer an annotated function, whose first parameter is the node, to later scripts."""
        scripts.add_script_function(self._state, fn)

    # Signals

    def connect(
        self, signal: str, fn: Callable[[Signal], object], group: str | None = None
    ) -> None:
        """Call `fn` whenever any node, or any in a group, hears a signal, after the node's own."""
        check_callback(signal, fn)
        self._state.signals.listeners.add(signal, fn, group)

    def disconnect(self, signal: str, fn: Callable[[Signal], object]) -> None:
        """Undo `connect`."""
        self._state.signals.listeners.remove(signal, fn)

    def emit_to(self, group: str, signal: str, value: float = 0) -> None:
        """Have every node in a group hear a signal on the next step."""
        self._state.signals.send_checked(self.group(group), signal, value, None)

    # The player, chance and files

    @property
    def input(self) -> Input:
        """What the player is doing."""
        return self._state.input

    @property
    def focus(self) -> Node | None:
        """The widget that the keys and a gamepad work. Setting None leaves them to the game."""
        return ui.focus_of(self._state)

    @focus.setter
    def focus(self, node: Node | None) -> None:
        ui.set_focus(self._state, node)

    def widget_points(self) -> dict[Node, Vec2]:
        """Each widget that a click would work now, and the `input.screen_pointer` that is on it."""
        return ui.pressable(self._state)

    @property
    def fullscreen(self) -> bool:
        """Whether the window fills the screen. It is not saved with the world."""
        return self._state.resource(Display).fullscreen

    @fullscreen.setter
    def fullscreen(self, fullscreen: bool) -> None:
        self._state.resource(Display).fullscreen = bool(fullscreen)

    def add_drawer(self, fn: Callable[[World, Canvas], object], over_hud: bool = False) -> None:
        """Call `fn(world, canvas)` each frame, to draw over the scene, or over the HUD too."""
        if not callable(fn):
            raise KeepError(f"add_drawer needs a function of (world, canvas), not {fn!r}.")
        self._state.drawers.append((fn, bool(over_hud)))

    @property
    def volumes(self) -> MutableMapping[str, float]:
        """From 0 to 1, for "master", "music" and "effects". They are no part of a save."""
        return self._state.resource(sound.Volumes)

    @volumes.setter
    def volumes(self, volumes: Mapping[str, float]) -> None:
        self.volumes.update(volumes)

    @property
    def time_scale(self) -> float:
        """How fast a window takes steps: 0.5 is slow motion. It is no part of a save."""
        return self._state.time_scale

    @time_scale.setter
    def time_scale(self, scale: float) -> None:
        if as_number(scale, "time_scale") <= 0:
            raise KeepError(f"time_scale must be above 0, not {scale}. To stop, set world.paused.")
        self._state.time_scale = float(scale)

    @property
    def random(self) -> random.Random:
        """The seeded generator. It is saved with the world."""
        return self._state.random

    @property
    def assets(self) -> Path:
        """The folder that relative file names are looked for in."""
        return self._state.assets.folder

    @assets.setter
    def assets(self, folder: FilePath) -> None:
        self._state.assets.folder = Path(folder).absolute()

    # Saving

    def register(self, *types: type) -> None:
        """Make Python components known, so that `restore` can build them."""
        self._store.register(types)

    @property
    def game_version(self) -> int | None:
        """The game's own version, which goes into its saves. A newer one's is refused."""
        return self._state.resource(saves.Patches).version

    @game_version.setter
    def game_version(self, version: int | None) -> None:
        self._state.resource(saves.Patches).set_version(version)

    def add_migration(self, version: int, fn: Callable[[World], object]) -> None:
        """Call `fn(world)` on restoring a save from before that version of the game."""
        self._state.resource(saves.Patches).add(version, fn)

    def state_hash(self) -> str:
        """A digest of all that `save` would write."""
        return saves.state_hash(self._state)

    def save(
        self,
        path: FilePath,
        note: dict[str, Any] | None = None,
        on_done: Callable[[KeepError | None], object] | None = None,
    ) -> None:
        """Write the whole game to a world file. `read_note` gives the note back.

        `on_done` is then called with None, or with the error, which is then not raised.
        """
        file, note = self._state.assets.path(Path(path)), saves.checked_note(note)
        if not (on_done is None or callable(on_done)):
            raise KeepError(f"save: on_done must be a function to call, not {on_done!r}.")
        self._stepper.between_steps(lambda: saves.save_and_tell(self._state, file, note, on_done))

    def snapshot(self) -> bytes:
        """The whole game in memory, for `restore` under this release. Quicker than a save."""
        return saves.snapshot(self._state)

    def restore(self, path: FilePath | bytes) -> None:
        """Go to a world file's game, or a snapshot's. Systems, prefabs and callbacks stay."""
        if isinstance(path, bytearray | memoryview):  # As a socket or a database gives it back.
            path = bytes(path)
        source = path if isinstance(path, bytes) else self._state.assets.path(Path(path))
        self._stepper.restore(lambda: saves.prepare_restore(self._state, source))

    def clone(self) -> World:
        """A second world with the same state, and systems, prefabs and callbacks that act on it."""
        twin = World()
        twin._schedule.systems = saves.copy_game(self._state, twin._state, self._schedule.systems)
        return twin


# For the layers above. A game has no need of them.
state_in: Callable[[World], State] = attrgetter("_state")
schedule_in: Callable[[World], Schedule] = attrgetter("_schedule")
stepper_in: Callable[[World], Stepper] = attrgetter("_stepper")
