"""One definition gives a verb's Python function, its script signature and its reference entry."""

import functools
from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

from ecs_keep.core import KeepError, Node

F = TypeVar("F", bound=Callable[..., Any])


class Verb(NamedTuple):
    function: Callable[..., Any]
    """It takes the script's node first. Its annotations give the script types: `Pair` and `Vec2`
    are Vec2, `Node | None` is Node, and `list[Node]` is [Node]. It checks its own arguments, and
    a `KeepError` from it is a script fault."""
    is_order: bool
    """From a script, it is put off until the `scripts` system ends, and gives nothing back."""


VERBS: dict[str, Verb] = {}


def verb(function: F) -> F:
    """Offer a function to scripts. One that returns None is an order."""
    is_order = function.__annotations__["return"] in (None, "None")
    VERBS[function.__name__] = Verb(function, is_order)
    return function


def order(function: F) -> F:
    """Offer a function to scripts as an order, though Python gets a result from it."""
    VERBS[function.__name__] = Verb(function, is_order=True)
    return function


def for_python(function: Callable[..., Any]) -> Callable[..., Any]:
    """The verb with a check of its node, which only a caller in Python can get wrong."""

    @functools.wraps(function)
    def checked(node: Node, *args: Any, **named: Any) -> Any:
        if type(node) is not Node:
            raise KeepError(f"{function.__name__} takes the Node first, not {node!r}.")
        return function(node, *args, **named)

    return checked
