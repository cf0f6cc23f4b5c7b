"""The world file. docs/saves.md describes it."""

from pathlib import Path
from typing import Annotated, TypeAlias

import msgspec

from ecs_keep import components
from ecs_keep.components.tweens import Slide, Turn
from ecs_keep.core import BuiltIn, FileName, LoadError, Vec2, about
from ecs_keep.core.component import Checked
from ecs_keep.core.fields import is_built_in
from ecs_keep.runtime.input import InputFrame

VERSION = 2

Count: TypeAlias = Annotated[int, msgspec.Meta(ge=0, le=2**53)]
Id: TypeAlias = Annotated[int, msgspec.Meta(ge=1, le=2**53)]
Place: TypeAlias = Annotated[Vec2, msgspec.Meta(extra={"finite": True})]

BUILT_IN: dict[str, type] = {
    cls.__name__: cls
    for cls in (*(getattr(components, name) for name in components.__all__), Turn, Slide)
    if issubclass(cls, Checked) and is_built_in(cls) and cls is not components.Transform
}
PYTHON_PREFIX = "python:"
"""Marks a user's component that has the name of a built-in one."""


class Json:
    """As an annotation: plain JSON, whose type is not known until later."""


class NodeEntry(msgspec.Struct, BuiltIn, kw_only=True):
    id: Id | None = None
    name: str
    parent: int | str | None = None
    position: Place = Vec2()
    rotation: Annotated[float, msgspec.Meta(extra={"finite": True})] = 0.0
    scale: Place = Vec2(1.0, 1.0)
    visible: bool = True
    groups: tuple[str, ...] = ()
    components: dict[str, Json] = {}
    script_order: tuple[str, ...] = ()
    """The order in which its scripts run, which JSON's keys cannot be trusted to keep."""
    born: Count = 0
    ordinal: Count | None = None
    draws: Count = 0


class ScriptEntry(msgspec.Struct, BuiltIn, kw_only=True):
    source: str | None = None
    """For a script that has no file."""
    name: str | None = None
    layouts: dict[str, dict[str, str]] = {}
    """The types of each component's fields when it was saved."""


class RandomEntry(msgspec.Struct, BuiltIn):
    words: str
    spare_gauss: float | None = None


class WorldFile(msgspec.Struct, BuiltIn, kw_only=True):
    version: int = VERSION
    assets: FileName = FileName(".")
    files: tuple[FileName, ...] | None = None
    note: Json | None = None
    saved_at: float | None = None
    game_version: Count = 0
    seed: int | None = None
    steps_per_second: Annotated[float, msgspec.Meta(gt=0, extra={"finite": True})] | None = None
    steps: Count = 0
    paused: bool = False
    scripts: dict[str, ScriptEntry] = {}
    nodes: list[NodeEntry]
    next_id: Id = 1
    name_counts: dict[str, Count] = {}
    dead_names: Annotated[tuple[str, ...], about("", hashed=False)] = ()
    """Those of `name_counts` that no node has now, the next to be forgotten first."""
    shared: Annotated[list[list[tuple[int | str, ...]]], about("", hashed=False)] = []
    random: RandomEntry | None = None
    input: InputFrame = InputFrame()
    systems: dict[str, Json] = {}


def refuse_newer(path: Path, raw: object, newest: int) -> None:
    """Checked before all else, since a newer file's other fields mean nothing yet."""
    version = raw.get("version", newest) if isinstance(raw, dict) else newest
    if isinstance(version, int) and not 1 <= version <= newest:
        way_out = "Upgrade ecs-keep to read it." if version > newest else "Versions start at 1."
        raise LoadError(f"{path}: it has version {version}, and {newest} is the newest. {way_out}")
