"""Tiled's custom properties."""

from collections.abc import Mapping
from typing import Any

import msgspec

from ecs_keep.levels.drafts import Reference
from ecs_keep.levels.sources import check_value, color_of, inside
from ecs_keep.levels.tiled import model

_PLAIN_TYPES: dict[str, type] = {"int": int, "float": float, "bool": bool}


def values_of(properties: model.Properties) -> dict[str, Any]:
    values = {}
    if isinstance(properties, dict):
        properties = tuple(model.Property(name=n, value=value) for n, value in properties.items())
    for each in properties:
        with inside(f'property "{each.name}"'):
            values[each.name] = check_value(_value(each))
    return values


def true_names(values: Mapping[str, Any]) -> list[str]:
    """The names of the true properties. Older maps, which had no types, spell it out."""
    return [name for name, value in values.items() if value is True or value == "true"]


def flag_names(values: Mapping[str, Any]) -> list[str]:
    """The names of the properties that are true or false."""
    return true_names(values) + [name for name, value in values.items() if value is False]


def _value(typed: model.Property) -> Any:
    if kind := _PLAIN_TYPES.get(typed.type):
        return msgspec.convert(typed.value or kind(), kind, strict=False)
    match typed.type:
        case "color":
            return color_of(typed.value or "")
        case "object":
            return Reference(str(msgspec.convert(typed.value or 0, int, strict=False)))
        case "members":
            return values_of(_listed(typed.value))
        case "list":
            return [_value(item) for item in _listed(typed.value)]
    return typed.value


def _listed(value: Any) -> tuple[model.Property, ...]:
    return msgspec.convert(value or (), tuple[model.Property, ...])
