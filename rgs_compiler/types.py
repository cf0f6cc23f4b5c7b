"""The language's types, and the signatures through which a host offers its verbs."""

import enum
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import Literal, Self

from ecs_keep.core import BadValueError, Vec2


@dataclass(frozen=True, slots=True)
class Type:
    name: str
    item: "Type | None" = None
    enum: "type[enum.Enum] | None" = None

    def __str__(self) -> str:
        return self.name

    @property
    def zero(self) -> object:
        """What a field of this type holds when it is given no default."""
        if self.enum:
            return next(iter(self.enum))
        return () if self.item else _ZEROS.get(self)


F32 = Type("f32")
I32 = Type("i32")
BOOL = Type("bool")
STR = Type("str")
VEC2 = Type("Vec2")
NODE = Type("Node")
NOTHING = Type("no value")
ANY = Type("any value")  # Only a parameter can have it.
UNKNOWN = Type("?")  # What a mistake leaves behind. It fits everywhere, so nothing is said twice.

_ZEROS = {F32: 0.0, I32: 0, BOOL: False, STR: "", VEC2: Vec2(0.0, 0.0), NODE: None}
BUILT_IN_TYPES = {built_in.name: built_in for built_in in _ZEROS}


class ScriptEnum(enum.Enum):
    """The base of a script's enums."""

    @classmethod
    def _checked(cls, value: object) -> Self:
        """A value from before a reload stands for the present one of its name."""
        is_mine = isinstance(value, ScriptEnum) and type(value).__name__ == cls.__name__
        if not is_mine or (name := getattr(value, "name", "")) not in cls.__members__:
            raise BadValueError(f"a {cls.__name__}", value)
        return cls[name]


def list_of(item: Type) -> Type:
    return UNKNOWN if item == UNKNOWN else Type(f"[{item}]", item=item)


def enum_type(values: type[enum.Enum]) -> Type:
    return Type(values.__name__, enum=values)


@dataclass(frozen=True, slots=True)
class Parameter:
    name: str
    type: Type
    required: bool = True


@dataclass(frozen=True, slots=True)
class Objection:
    """Why a verb will not take its argument of that index."""

    argument: int
    message: str
    hint: str = ""


@dataclass(frozen=True, slots=True)
class Signature:
    """A verb. The host's function for it takes the script's node, and then these parameters.

    A question is answered at once, an order is handed to the host to apply later, and a wait
    gives the host something to resume the hook on. A question's `formula`, written like those in
    primitives.py, stands in for the call. With `takes_lanes` a Vec2 is passed as two floats.
    `review` is shown the arguments that are constant, with None for the others, and the names of
    the script's own components.
    """

    name: str
    parameters: tuple[Parameter, ...]
    result: Type
    kind: Literal["question", "order", "wait"]
    formula: str | None = None
    takes_lanes: bool = False
    review: Callable[[Sequence[object], Collection[str]], Objection | None] | None = None


def describe(name: str, parameters: Sequence[Parameter], result: Type) -> str:
    """A function's heading as a script would write it, with `?` on what may be left out."""
    written = (f"{one.name}{'' if one.required else '?'}: {one.type}" for one in parameters)
    return f"{name}({', '.join(written)})" + ("" if result == NOTHING else f" -> {result}")
