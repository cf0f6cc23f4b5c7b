"""The node tree: parents, children, paths and visibility."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import islice

from ecs_keep.core.errors import KeepError, suggest
from ecs_keep.core.index import Index, spawn_order
from ecs_keep.core.node import Node

# Placing a node recurses through its parents, well inside Python's stack at this depth.
MAX_DEPTH = 256


def ancestors(node: Node) -> Iterator[Node]:
    """The parent, its parent and so on."""
    while node._parent is not None:
        node = node._parent
        yield node


def descendants(node: Node) -> list[Node]:
    """Everything under a node, parents before their children."""
    found = list(node._children or ())
    for below in found:
        found.extend(below._children or ())
    return found


def check_parent(node: Node, parent: Node) -> None:
    """Refuse a parent that cannot take this node."""
    if getattr(parent, "_store", None) is not node._store:
        raise KeepError(f"{node}: the parent must be a node of the same world, not {parent!r}.")
    if not parent.alive:
        raise KeepError(f"{node}: its parent, {parent}, has been despawned.")
    above = [parent, *ancestors(parent)]
    if node in above:
        raise KeepError(f"{node} cannot go under {parent}: that would make a cycle.")
    if len(above) + _height(node) > MAX_DEPTH:
        raise KeepError(f"{node}: the node tree may be {MAX_DEPTH} deep at most.")


def _height(node: Node) -> int:
    return 1 + max(map(_height, node._children or ()), default=0)


def set_parent(node: Node, parent: Node | None) -> None:
    store = node._store
    if parent is not None:
        check_parent(node, parent)
    if node._parent is not None and node._parent._children is not None:
        node._parent._children.remove(node)
    node._parent = parent
    store.transforms.cells["parent"][node._row] = -1 if parent is None else parent._row
    if parent is not None:
        if parent._children is None:
            parent._children = Index()
        parent._children.add(node, None)
        if store.transforms.cells["watched"][node._row]:
            store.mark_watched(parent)
    refresh_shown(node)
    for cls in node._components:  # What a component means may depend on the parent.
        store.note_change(node, cls)


def refresh_shown(node: Node) -> None:
    shown = node._store.transforms.cells["shown"]
    for each in (node, *descendants(node)):
        shown[each._row] = each._visible and (each._parent is None or shown[each._parent._row])
    node._store.note_move(node)


def follow(
    named: Mapping[str, Collection[Node]], top: Node | None, names: list[str]
) -> Node | None:
    """The first node at a path of names, which starts under `top`, or else anywhere."""
    namesakes = [named.get(name, ()) for name in names]
    starts: Iterable[Node] = _children_in(top, names[0], namesakes[0]) if top else namesakes[0]
    # One name that few nodes have settles where the path starts, however common the others are.
    depth = min(range(len(names)), key=lambda each: len(namesakes[each]))
    if depth and (top is None or len(namesakes[depth]) < len(top._children or ())):
        above = (next(islice(ancestors(node), depth - 1, None), None) for node in namesakes[depth])
        fitting = {node for node in above if node and node._name == names[0]}
        starts = sorted((n for n in fitting if top is None or n._parent is top), key=spawn_order)
    trail = [iter(starts)]
    while trail:
        if (node := next(trail[-1], None)) is None:
            trail.pop()
        elif len(trail) == len(names):
            return node
        else:
            trail.append(_children_in(node, names[len(trail)], namesakes[len(trail)]))
    return None


def _children_in(parent: Node, name: str, namesakes: Collection[Node]) -> Iterator[Node]:
    children = parent._children or ()
    fewer = namesakes if len(namesakes) < len(children) else children
    return (node for node in fewer if node._parent is parent and node._name == name)


def path_of(node: Node, below: Node | None = None) -> str:
    """A node's path, from the top of the tree or from under `below`."""
    names = [node._name]
    for above in ancestors(node):
        if above is below:
            break
        names.append(above._name)
    return "/".join(reversed(names))


def find_under(node: Node, path: str) -> Node:
    found = follow(node._store.named, node, path.split("/"))
    if found is None:
        paths = [path_of(below, node) for below in descendants(node)]
        raise KeepError(f'{node} has nothing at "{path}".{suggest(path, paths)}')
    return found
