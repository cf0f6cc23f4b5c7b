"""Which widget the keys work, and which comes next in each direction."""

from collections.abc import Sequence

from ecs_keep.core import Node, Vec2
from ecs_keep.systems.ui.layout import Item, Rect, Tree, in_reach

_OUT_OF_LINE = 8
"""Units added to the distance of a widget that is not straight ahead."""

Focuses = list[tuple[Node, Node | None]]
"""Each menu that is shown, with its focused widget. The one that came last has the keys."""


def settled(focuses: Focuses, trees: list[Tree]) -> Focuses:
    """The same, once menus have come and gone, and widgets have been disabled."""
    menus = {tree.root: [item.node for item in tree.focusable()] for tree in trees}
    known = {menu: widget for menu, widget in focuses if menus.get(menu)}
    known |= {menu: widgets[0] for menu, widgets in menus.items() if widgets and menu not in known}
    return [
        (menu, widget if widget is None or widget in menus[menu] else menus[menu][0])
        for menu, widget in known.items()
    ]


def focused(focuses: Focuses, trees: list[Tree]) -> Node | None:
    uncovered = {tree.root for tree in in_reach(trees)}
    return next((widget for menu, widget in reversed(focuses) if menu in uncovered), None)


def neighbour(items: Sequence[Item], start: Item, direction: Vec2) -> Item:
    """The nearest widget that way. At the end of a column or a row, it wraps round."""
    axis = 0 if direction.x else 1

    def ahead(item: Item) -> float:
        return (item.rect.center[axis] - start.rect.center[axis]) * direction[axis]

    def aside(item: Item) -> float:
        return _gap(item.rect, start.rect, 1 - axis)

    def distance(item: Item) -> float:
        return ahead(item) + (0 if aside(item) < 0 else _OUT_OF_LINE + 2 * aside(item))

    clear = [item for item in items if item is not start and _gap(item.rect, start.rect, axis) >= 0]
    onward = [item for item in clear if ahead(item) > 0]
    return min(onward or [item for item in clear if aside(item) < 0] or [start], key=distance)


def _gap(a: Rect, b: Rect, axis: int) -> float:
    """Negative where they overlap."""
    return max(a[axis] - b[axis + 2], b[axis] - a[axis + 2])
