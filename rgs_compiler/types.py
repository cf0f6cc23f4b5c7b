"""The language's types, and the signatures through which a host offers its verbs."""

import enum
from collections.abc import Callable, Collection, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, Literal, Self

import msgspec

from ecs_keep.core import BadValueError, Vec2, fields_of


@dataclass(frozen=True, slots=True)
class Type:
    name: str
    item: "Type | None" = None
    enum: "type[enum.Enum] | None" = None
    struct: "type[ScriptStruct] | None" = None
    members: Mapping[str, Any] = field(default_factory=dict, compare=False, repr=False)
    """What the names after a dot mean: a struct's fields, or an enum's values."""
    doc: str = field(default="", compare=False, repr=False)
    depth: int = field(default=0, compare=False, repr=False)
    """How many lists and structs deep it goes."""

    def __str__(self) -> str:
        return self.name

    @property
    def zero(self) -> object:
        """What a field of this type holds when it is given no default."""
        if self.enum:
            return next(iter(self.enum))
        if self.struct:
            return self.struct()
        return () if self.item else _ZEROS.get(self)

    @property
    def innermost(self) -> "Type":
        return self.item.innermost if self.item else self

    @property
    def layout(self) -> str:
        """Its name, with each struct written out."""
        if self.struct:
            parts = (f"{name}:{part.type.layout}" for name, part in self.members.items())
            return f"{self.name}{{{','.join(parts)}}}"
        return f"[{self.item.layout}]" if self.item else self.name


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

CURRENT_STATE = "current_state"


@dataclass(slots=True, unsafe_hash=True)
class Field:
    """Of a component, a state or a struct. A state's has the state's name in front of its own."""

    name: str
    type: Type
    default: object
    doc: str = ""
    suffix: str = ""
    readonly: bool = False
    hidden: bool = False
    range: tuple[float, float] | None = None
    was: tuple[str, ...] = ()
    is_assignable: bool = True
    grows: bool = field(default=False, compare=False)
    """It is a list that the script changes in place."""

    @property
    def slot(self) -> str:
        """The attribute in which a component keeps it, for generated code."""
        return f"__{self.name}_slot__"


@dataclass(slots=True, eq=False)
class Shape:
    """A component as other nodes see it. `key` is its Python class, or its file and name."""

    name: str
    key: Hashable
    members: Mapping[str, Field] = field(default_factory=dict)
    doc: str = ""


class ScriptEnum(enum.Enum):
    """The base of a script's enums."""

    __renamed__: ClassVar[Mapping[str, tuple[str, ...]]]
    """Each value's former names."""

    @classmethod
    def _checked(cls, value: object) -> Self:
        """A value from before a reload stands for the present one of its name."""
        is_mine = isinstance(value, ScriptEnum) and type(value).__name__ == cls.__name__
        name = present_name(cls, getattr(value, "name", ""))
        if not is_mine or name not in cls.__members__:
            raise BadValueError(f"a {cls.__name__}", value)
        return cls[name]


def present_name(values: type[enum.Enum], name: str) -> str:
    """What an enum now calls the value that had this name."""
    if name in values.__members__:
        return name
    renamed = getattr(values, "__renamed__", {})
    return next((new for new, former in renamed.items() if name in former), name)


class ScriptStruct(msgspec.Struct, frozen=True):
    """The base of a script's structs."""

    @classmethod
    def _checked(cls, value: object) -> Self:
        """A value from before a reload stands for one with the fields that remain."""
        if not isinstance(value, ScriptStruct) or type(value).__name__ != cls.__name__:
            raise BadValueError(f"a {cls.__name__}", value)
        parts = {}
        for name, declared in fields_of(cls).items():
            try:
                if name in value.__struct_fields__:
                    parts[name] = declared.check(getattr(value, name))
            except BadValueError as error:
                raise error.inside(f".{name}") from None
        return cls(**parts)


def list_of(item: Type) -> Type:
    return UNKNOWN if item == UNKNOWN else Type(f"[{item}]", item=item, depth=item.depth + 1)


def enum_type(values: type[enum.Enum], doc: str = "") -> Type:
    return Type(values.__name__, enum=values, members=dict(values.__members__), doc=doc)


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
class Access:
    """What a script does to another node's component: `has`, a read, or a change."""

    shape: Shape
    field: Field | None = None
    change: Callable[..., object] | None = None
    """Gives the field's new value, from its old one and the order's other arguments."""
    operator: str = ""
    """Such as `+=`, if the change is of the whole field."""


@dataclass(frozen=True, slots=True)
class Signature:
    """A verb. The host's function for it takes the script's node, and then these parameters.

    A question is answered at once, an order is handed to the host to apply later, and a wait
    gives the host something to resume the hook on. An order with a result promises a node. A
    question may be `given`: the name of what generated code has in place of a call. One that
    `is_steady` has no parameters, and only a game's own function can change its answer in a run.
    With `takes_lanes` a Vec2 is passed as two floats. If its last so many arguments are
    `looked_up`, the host gives a mapping from those to a function of the others. `review` is shown
    the arguments that are constant, with None for the others, and the game's components' names.
    """

    name: str
    parameters: tuple[Parameter, ...]
    result: Type
    kind: Literal["question", "order", "wait"]
    given: str | None = None
    is_steady: bool = False
    looked_up: int = 0
    takes_lanes: bool = False
    review: Callable[[Sequence[object], Collection[str]], Objection | None] | None = None
    access: Access | None = None
    doc: str = field(default="", compare=False)
    is_built_in: bool = False


def _no_files(path: str) -> str:
    raise FileNotFoundError(path)


@dataclass(frozen=True, slots=True)
class Host:
    """What a script can reach. `read` gives a used file's text, or raises `KeepError`."""

    verbs: tuple[Signature, ...] = ()
    components: tuple[Shape, ...] = ()
    read: Callable[[str], str] = _no_files
    folder: str = ""
    """Where a script that has no file finds those that it uses."""


def describe(name: str, parameters: Sequence[Parameter], result: Type) -> str:
    """A function's heading as a script would write it, with `?` on what may be left out."""
    written = (f"{one.name}{'' if one.required else '?'}: {one.type}" for one in parameters)
    return f"{name}({', '.join(written)})" + ("" if result == NOTHING else f" -> {result}")
