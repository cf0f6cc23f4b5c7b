"""Tiled's custom properties."""

import functools
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import msgspec

from ecs_keep.levels.drafts import Reference
from ecs_keep.levels.sources import Sources, check_value, color_of, decode, inside
from ecs_keep.levels.tiled import model

_PLAIN_TYPES: dict[str, type] = {"int": int, "float": float, "bool": bool}
_MEMBER_COLOR = re.compile("#[0-9a-f]{8}")


class TiledSources(Sources):
    """A map's files, and the project that describes its classes of properties."""

    def __init__(self, path: Path) -> None:
        super().__init__()
        self._folder = path.parent

    def values_of(self, properties: model.Properties) -> dict[str, Any]:
        values = {}
        if isinstance(properties, dict):
            properties = tuple(model.Property(name=n, value=v) for n, v in properties.items())
        for each in properties:
            with inside(f'property "{each.name}"'):
                values[each.name] = check_value(self._value(each))
        return values

    def _value(self, typed: model.Property) -> Any:
        if kind := _PLAIN_TYPES.get(typed.type):
            return msgspec.convert(typed.value or kind(), kind, strict=False)
        match typed.type:
            case "color":
                return color_of(typed.value or "")
            case "object":
                return Reference(str(msgspec.convert(typed.value or 0, int, strict=False)))
            case "members":
                return self.values_of(_listed(typed.value))
            case "class":
                members = check_value(msgspec.convert(typed.value or {}, dict[str, Any]))
                return self.values_of(tuple(self._member(typed, *each) for each in members.items()))
            case "list":
                return [self._value(item) for item in _listed(typed.value)]
        return typed.value

    def _member(self, owner: model.Property, name: str, value: Any) -> model.Property:
        """JSON gives a member no type. Without the project, only a colour shows what it is."""
        if declared := self._members.get((owner.propertytype, name)):
            return model.Property(name, declared.type, value, declared.property_type)
        is_color = isinstance(value, str) and _MEMBER_COLOR.fullmatch(value)
        return model.Property(name, "color" if is_color else "class" * (type(value) is dict), value)

    @functools.cached_property
    def _members(self) -> dict[tuple[str, str], model.Member]:
        folders = self._folder, *self._folder.parents
        found = (path for folder in folders for path in sorted(folder.glob("*.tiled-project")))
        if (path := next(found, None)) is None:
            return {}
        with inside(path):
            types = decode(self.read(path), model.Project).property_types
        return {(each.name, member.name): member for each in types for member in each.members}


def true_names(values: Mapping[str, Any]) -> list[str]:
    """The names of the true properties. Older maps, which had no types, spell it out."""
    return [name for name, value in values.items() if value is True or value == "true"]


def flag_names(values: Mapping[str, Any]) -> list[str]:
    """The names of the properties that are true or false."""
    return true_names(values) + [name for name, value in values.items() if value is False]


def _listed(value: Any) -> tuple[model.Property, ...]:
    return msgspec.convert(value or (), tuple[model.Property, ...])
