"""Which node a click in the scene means."""

from ecs_keep.components import Sprite
from ecs_keep.components.ui import in_ui
from ecs_keep.core import Node, Vec2
from ecs_keep.render.view import View
from ecs_keep.runtime.state import State, state_of
from ecs_keep.systems.animation import looks_of
from ecs_keep.systems.physics.shapes import box_polygon
from ecs_keep.systems.ui.layout import Rect
from ecs_keep.systems.ui.menus import trees_and_focus
from ecs_keep.world import World, state_in

_NEAR = 8  # Pixels, for nodes that have no picture or only a tiny one.


def nodes_under(world: World, view: View, pointer: Vec2) -> list[Node]:
    """The likeliest first: what is drawn on top, and then what merely stands near."""
    point = view.world.from_pixels(pointer)
    covering = sorted(world.nodes_at(point), key=_height, reverse=True)
    near = world.nodes_in_circle(point, _NEAR / view.world.scale)
    near.sort(key=lambda node: node.global_position.distance_to(point))
    on_hud = view.hud.from_pixels(pointer)
    widgets = [
        node for node, rect in hud_places(state_in(world), view).items() if rect.holds(on_hud)
    ]
    return list(
        dict.fromkeys(widgets[::-1] + [node for node in covering + near if not in_ui(node)])
    )


def hud_places(state: State, view: View) -> dict[Node, Rect]:
    """Of panels and all under them, in view units and the order of drawing."""
    trees, _ = trees_and_focus(state, view.size)
    return {item.node: item.rect for tree in trees for item in tree.items}


def picture_corners(node: Node) -> tuple[Vec2, ...]:
    """Round a node's picture and back to the start, in its own units; none if it has no picture."""
    looks = looks_of(state_of(node), node)
    if not looks:
        return ()
    (width, height), (x, y) = looks[-1].size, looks[-1].anchor
    return box_polygon((-x * width, -y * height, (1 - x) * width, (1 - y) * height)).corners


def _height(node: Node) -> tuple[bool, int, float, int]:
    layer = (node.get(Sprite) or Sprite()).sort_layer
    return bool(picture_corners(node)), layer, node.global_position.y, node.entity
