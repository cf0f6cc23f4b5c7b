"""The orders that scripts give in a step, which are applied when all have run."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeAlias

import msgspec

from ecs_keep.core import Node, write
from ecs_keep.core.inner import store_of
from ecs_keep.rgs_compiler.types import NODE, ScriptStruct
from ecs_keep.systems.scripts import waits
from ecs_keep.systems.scripts.actors import Actor, parts_of
from ecs_keep.systems.scripts.classes import ScriptComponent
from ecs_keep.systems.scripts.errors import Place

Order: TypeAlias = tuple[Callable[..., Any], tuple[Any, ...], ScriptComponent, Place]
"""The verb and its arguments, the node first; then the component and the line that gave it."""

# These orders act on other things than their node, so it need not outlive them.
LAST_WORDS = frozenset(
    (
        *("_print", "change_field", "despawn", "emit", "emit_to", "keep_point", "play_sound"),
        *("set_blocked", "spawn"),
    )
)


class Orders:
    def __init__(self) -> None:
        self.given: list[Order] = []
        self.cancelled_walks: list[tuple[Node, waits.Wait]] = []
        self.promised: dict[Node, Node | None] = {}
        """For each handle that stands in for a node to come, that node once it is made."""
        self.holders: dict[Node, None] = {}
        """The nodes whose scripts may hold such a handle."""
        self.failed: set[int] = set()
        """The ids of the components whose further orders are dropped."""

    def promise(self, order: Order) -> Node:
        """Take an order that makes a node, and give a handle that stands in for it."""
        verb, arguments, component, place = order
        handle = Node(store_of(arguments[0]), str(arguments[1]))
        self.promised[handle] = self.holders[arguments[0]] = None

        def spawn(*given: Any) -> None:
            made = verb(*given)
            self.promised[handle] = made if isinstance(made, Node) else None

        self.given.append((spawn, arguments, component, place))
        return handle

    def apply(self, orders: Iterable[Order]) -> Iterator[tuple[Order, Exception]]:
        """Gives those that fail."""
        failed, promised = self.failed, self.promised
        for order in orders:
            verb, arguments, component, _ = order
            if arguments[0]._row < 0 and verb.__name__ not in LAST_WORDS:  # noqa: SLF001 (hot)
                continue
            if failed and id(component) in failed:
                continue
            try:
                verb(*(self._kept(arguments) if promised else arguments))
            except Exception as fault:
                failed.add(id(component))
                yield order, fault

    def finish(self, actors: dict[Node, list[Actor]]) -> None:
        """Walks are stopped last, so that one that is replaced does not halt in between."""
        for node, wait in self.cancelled_walks:
            waits.cancel_walk(node, wait)
        for node in self.holders:
            for actor in actors.get(node, ()):
                self._keep_promises(actor)
        for part in (self.cancelled_walks, self.promised, self.holders, self.failed):
            part.clear()

    def _keep_promises(self, actor: Actor) -> None:
        for field in actor.component.__declared__:
            if (kind := field.type.innermost) == NODE or kind.struct:
                write(actor.component, field.name, self._kept(getattr(actor.component, field.name)))
        for frame in {part[0] for run in actor.runs for part in parts_of(run)}:
            frame.saved = self._kept(frame.saved)

    def _kept(self, value: Any) -> Any:
        """The same value, with the real nodes in place of those that stood in for them."""
        if type(value) is Node:
            return self.promised.get(value, value)
        if type(value) in (tuple, list):
            return type(value)(map(self._kept, value))
        if isinstance(value, ScriptStruct):
            parts = msgspec.structs.asdict(value)
            return type(value)(**{name: self._kept(part) for name, part in parts.items()})
        return value
