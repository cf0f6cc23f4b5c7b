"""Makes a node from a user's arguments, or refuses them and makes nothing."""

import copy
from collections.abc import Iterable

from ecs_keep.core import KeepError, Node, Pair, Transform, as_text, hierarchy
from ecs_keep.runtime.state import State


def spawn(
    state: State,
    name: str,
    components: Iterable[object],
    placed: tuple[Pair, float, Pair],
    parent: Node | None,
    groups: Iterable[str],
    visible: bool,
) -> Node:
    store = state.store
    born = state.step_number + store.branch
    node = Node(store, as_text(name, "spawn: the first argument, the name,"), born)
    transform = Transform(position=placed[0], rotation=placed[1], scale=placed[2])
    components = [store.upgrade(component) for component in components]
    store.check([transform, *components], node)
    if parent is not None:
        hierarchy.check_parent(node, parent)
    names = _group_names(node, groups)
    with store.esper:  # One switch of esper's world serves them all.
        store.insert(node, transform)
        for component in components:
            store.attach(node, component)
    for group in names:
        node.add_to_group(group)
    if parent is not None:
        node.parent = parent
    node.visible = visible
    return node


def _group_names(node: Node, groups: Iterable[str]) -> list[str]:
    if isinstance(groups, str):
        return [groups]
    if not isinstance(groups, Iterable):
        raise KeepError(f"{node}: groups must be a list of names, not {groups!r}.")
    return [as_text(group, "a group's name", node) for group in groups]


def spawn_many(
    state: State,
    name: str,
    components: Iterable[object],
    positions: Iterable[Pair],
    groups: Iterable[str],
) -> list[Node]:
    groups = groups if isinstance(groups, str) else list(groups)
    return [
        spawn(state, name, copy.deepcopy(components), (place, 0, (1, 1)), None, groups, True)
        for place in positions
    ]


def despawn_many(state: State, nodes: Iterable[Node]) -> None:
    for node in state.store.own_nodes(nodes, "despawn_many: the argument"):
        node.despawn()
