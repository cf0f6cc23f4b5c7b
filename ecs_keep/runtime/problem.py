"""Something in a scene that will not work as its author expects."""

from typing import NamedTuple

from ecs_keep.core import Node


class Problem(NamedTuple):
    """`message` names the node, what will go wrong, and the way out."""

    node: Node
    message: str

    def __str__(self) -> str:
        return self.message


def problem(node: Node, message: str) -> Problem:
    """A problem whose message starts with the node's name."""
    return Problem(node, f"{node}: {message}")
