"""The handle on one entity."""

from __future__ import annotations

from collections.abc import Callable
from operator import attrgetter
from typing import TYPE_CHECKING, Annotated, Any, TypeVar, overload

import msgspec

from ecs_keep.core.arguments import as_number, as_point, as_text
from ecs_keep.core.callbacks import Callbacks
from ecs_keep.core.errors import KeepError
from ecs_keep.core.fields import BuiltIn, about
from ecs_keep.core.names import class_named
from ecs_keep.core.placement import Placement, placed, placement, world_rotation
from ecs_keep.core.validation import BadValueError
from ecs_keep.core.vec2 import Pair, Vec2

if TYPE_CHECKING:
    from ecs_keep.world import World

C = TypeVar("C")

_new = tuple.__new__  # Twice as fast as calling the class.


class Node:
    """One thing in the world: an esper entity with a name, a place, and components.

    Get one from `World.spawn`, `World.find` or a query. Each entity has a single handle.
    """

    # One slot more would give it the size of a small dict's table, and Python would scatter the
    # nodes among those in memory. That slows a loop over a query by a third.
    __slots__ = (
        "__weakref__",
        "_born",
        "_callbacks",
        "_children",
        "_components",
        "_draws",
        "_entity",
        "_groups",
        "_name",
        "_ordinal",
        "_parent",
        "_row",
        "_store",
        "_visible",
    )

    def __init__(self, store: Any, name: str, born: int = 0, entity: int = 0) -> None:
        self._store = store  # The `Store`, which is built on this class.
        self._name = name
        self._entity = entity
        self._row = -1  # In the transform table. Negative for a dead node.
        self._born = born  # The step on which it was spawned, plus the store's branch.
        self._ordinal = 0  # How many nodes of this name came before it.
        self._draws = 0  # How many random numbers it has had.
        self._visible = True
        self._parent: Node | None = None
        self._children: Any = None  # An `Index`, once it has had a child.
        self._groups: tuple[str, ...] = ()
        self._components: dict[type, Any] = {}
        self._callbacks: Callbacks | None = None

    def __repr__(self) -> str:
        return f"<Node {self._name!r} #{self._entity}{'' if self.alive else ', despawned'}>"

    def __str__(self) -> str:
        return f'node "{self._name}"'

    def __copy__(self) -> Node:
        return self

    def __deepcopy__(self, memo: object) -> Node:
        return self

    @property
    def name(self) -> str:
        """Names may repeat."""
        return self._name

    @property
    def entity(self) -> int:
        """The esper id: from 1, and never used again."""
        return self._entity

    @property
    def world(self) -> World:
        """The world that it is in."""
        world: World = self._store.world
        return world

    @property
    def alive(self) -> bool:
        """False once it is despawned. A dead node keeps only `name` and `entity`."""
        return self._row >= 0

    @property
    def position(self) -> Vec2:
        """Relative to the parent."""
        cells, row = self._store.transforms.cells, self._live_row()
        return _new(Vec2, (cells["position_x"][row], cells["position_y"][row]))

    @position.setter
    def position(self, position: Pair) -> None:
        cells, row = self._store.transforms.cells, self._live_row()
        cells["position_x"][row], cells["position_y"][row] = as_point(position, "position", self)
        self._store.note_move(self)

    @property
    def rotation(self) -> float:
        """In radians, relative to the parent."""
        return float(self._store.transforms.cells["rotation"][self._live_row()])

    @rotation.setter
    def rotation(self, angle: float) -> None:
        cells = self._store.transforms.cells
        cells["rotation"][self._live_row()] = as_number(angle, "rotation", self)
        self._store.note_move(self)

    @property
    def scale(self) -> Vec2:
        """Relative to the parent."""
        cells, row = self._store.transforms.cells, self._live_row()
        return Vec2(cells["scale_x"][row], cells["scale_y"][row])

    @scale.setter
    def scale(self, scale: Pair) -> None:
        self._store.transform_of(self).scale = scale

    @property
    def global_position(self) -> Vec2:
        """In the world."""
        cells, row = self._store.transforms.cells, self._live_row()
        if self._parent is None:
            return _new(Vec2, (cells["position_x"][row], cells["position_y"][row]))
        return _new(Vec2, placed(cells, row)[:2])

    @global_position.setter
    def global_position(self, position: Pair) -> None:
        if self._parent is not None:
            position = self._parent._placement().to_local(as_point(position, "position", self))
        self.position = position

    @property
    def global_rotation(self) -> float:
        """In the world."""
        return world_rotation(self._store.transforms.cells, self._live_row())

    @global_rotation.setter
    def global_rotation(self, angle: float) -> None:
        if self._parent is not None:
            angle = as_number(angle, "rotation", self) - self._parent.global_rotation
        self.rotation = angle

    @property
    def parent(self) -> Node | None:
        """Setting it keeps `position`, which is then relative to the new parent."""
        self._live_row()
        return self._parent

    @parent.setter
    def parent(self, parent: Node | None) -> None:
        self._live_row()
        self._store.set_parent(self, parent)

    @property
    def children(self) -> list[Node]:
        """The nodes just under it, in spawn order."""
        self._live_row()
        return list(self._children or ())

    def find(self, path: str) -> Node:
        """The child of that name, or the node at a path such as "arm/hand"."""
        self._live_row()
        found: Node = self._store.find_under(self, as_text(path, "find: the path", self))
        return found

    @property
    def visible(self) -> bool:
        """A node is shown when it and all above it are visible."""
        self._live_row()
        return self._visible

    @visible.setter
    def visible(self, visible: bool) -> None:
        self._live_row()
        if self._visible != bool(visible):
            self._visible = bool(visible)
            self._store.refresh_shown(self)

    @property
    def groups(self) -> frozenset[str]:
        """The names of the groups that it is in."""
        self._live_row()
        return frozenset(self._groups)

    def add_to_group(self, group: str) -> None:
        """Join a group. Any name will do."""
        self._live_row()
        if as_text(group, "a group's name", self) not in self._groups:
            self._groups += (group,)
            self._store.join(self, group)

    def remove_from_group(self, group: str) -> None:
        """Leave a group, if it is in it."""
        self._live_row()
        if group in self._groups:
            self._groups = tuple(other for other in self._groups if other != group)
            self._store.leave(self, group)

    @overload
    def __getitem__(self, kind: type[C]) -> C: ...
    @overload
    def __getitem__(self, kind: str) -> Any: ...
    def __getitem__(self, kind: Any) -> Any:
        """The component of that class or name."""
        component = self._components.get(kind)
        if component is None and (component := self.get(kind)) is None:
            name = getattr(kind, "__name__", kind)
            held = [cls.__name__ for cls in self._components]
            raise KeepError(f"{self} has no {name}. Add one; it has {', '.join(held)}.")
        return component

    @overload
    def get(self, kind: type[C]) -> C | None: ...
    @overload
    def get(self, kind: str) -> Any: ...
    def get(self, kind: Any) -> Any:
        """The component of that class or name, or None."""
        self._live_row()
        if isinstance(kind, str):
            kind = class_named(kind, self._components)
        return self._components.get(self._store.successors.get(kind, kind))

    def __contains__(self, kind: type | str) -> bool:
        """Whether it has a component of that class or name."""
        return self.get(kind) is not None

    # Without this, Python would loop over a node by asking for components 0, 1, 2 and so on.
    __iter__ = None

    def add(self, component: C) -> C:
        """Add a component of a type that this node lacks, and give it back."""
        self._live_row()
        component = self._store.upgrade(component)
        self._store.check([component], self)
        self._store.attach(self, component)
        return component

    @overload
    def remove(self, kind: type[C]) -> C: ...
    @overload
    def remove(self, kind: str) -> Any: ...
    def remove(self, kind: Any) -> Any:
        """Take a component off, and give it back with its values."""
        component = self[kind]
        if component is self._store.transform_of(self):
            raise KeepError(f"{self}: every node keeps its Transform.")
        self._store.detach(self, type(component))
        return component

    def despawn(self) -> None:
        """Remove this node and all under it. Doing it again is harmless."""
        if self.alive:
            self._store.despawn(self)

    def emit(self, signal: str, value: float = 0, after: float = 0) -> None:
        """Have this node hear a signal on the next step, or `after` seconds from now."""
        self._live_row()
        self._store.state.signals.send_checked([self], signal, value, None, after)

    def connect(self, signal: str, fn: Callable[[Signal], object]) -> None:
        """Call `fn` for each such signal that this node hears."""
        self._live_row()
        check_callback(signal, fn)
        self._callbacks = self._callbacks or Callbacks()
        self._callbacks.add(signal, fn)

    def disconnect(self, signal: str, fn: Callable[[Signal], object]) -> None:
        """Undo `connect`."""
        self._live_row()
        if self._callbacks:
            self._callbacks.remove(signal, fn)

    def _placement(self) -> Placement:
        return placement(self._store.transforms.cells, self._live_row())

    def _live_row(self) -> int:
        if self._row < 0:
            raise KeepError(f"{self} has been despawned. Test `node.alive` before using it.")
        return self._row

    @staticmethod
    def _checked(value: object) -> Node:
        if not isinstance(value, Node):
            raise BadValueError("a Node", value)
        return value


class Signal(msgspec.Struct, BuiltIn, frozen=True, eq=False):
    """A name and a number, heard by `node` on the step after it was sent."""

    name: str
    value: float
    node: Node
    sender: Node | None = None
    at: Annotated[
        Vec2 | None, about("Where the sender stood, in the world.", finite=False, hashed=False)
    ] = None

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Signal) and _message(self) == _message(other)

    def __hash__(self) -> int:
        return hash(_message(self))


_message = attrgetter("name", "value", "node", "sender")


def check_callback(signal: str, fn: object) -> None:
    as_text(signal, "connect: the signal's name")
    if not callable(fn):
        raise KeepError(f'connect("{signal}") needs a function to call, not {fn!r}.')
