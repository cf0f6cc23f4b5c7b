"""Reads a Tiled map, tileset or template, in XML or JSON, into the model."""

import re
from collections.abc import Callable
from typing import Any, TypeVar
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

import msgspec

from ecs_keep.core import KeepError
from ecs_keep.levels.sources import MAX_NESTING, check_nesting, decode

T = TypeVar("T")

_LAYER_TYPES = {
    "layer": "tilelayer",
    "objectgroup": "objectgroup",
    "imagelayer": "imagelayer",
    "group": "group",
}
_EMBEDDED = "(embedded picture)"


def parse(data: bytes) -> Callable[[type[T]], T]:
    """A function that gives the document as one of the model's types."""
    if re.match(rb"\s*[{\[]", data):
        return lambda model: decode(data, model)
    root = _XmlReader().read(data)
    readers = {"map": _map, "tileset": _tileset, "template": _template}
    if root.tag not in readers:
        raise KeepError(f"this is not a Tiled file: it starts with <{root.tag}>.")
    document = readers[root.tag](root) | {"type": root.tag}
    return lambda model: msgspec.convert(document, model, strict=False)


class _XmlReader:
    """Builds an element tree, in which the <tile> elements of a layer's data have become CSV."""

    def __init__(self) -> None:
        self._builder = TreeBuilder()
        self._open: list[str] = []
        self._gids = bytearray()

    def read(self, data: bytes) -> Element:
        parser = expat.ParserCreate()
        parser.buffer_text = True
        parser.StartDoctypeDeclHandler = self._doctype
        parser.StartElementHandler = self._start
        parser.EndElementHandler = self._end
        parser.CharacterDataHandler = self._text
        try:
            parser.Parse(data, True)
        except (expat.ExpatError, LookupError, ValueError) as error:
            raise KeepError(f"this is neither JSON nor whole XML: {error}.") from None
        except KeepError as error:
            raise KeepError(f"line {parser.CurrentLineNumber}: {error}") from None
        return self._builder.close()

    def _doctype(self, name: str, system: str | None, public: str | None, declares: int) -> None:
        if declares:
            raise KeepError("XML entities and other declarations are not supported.")

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        if self._is_cell(tag):
            self._gids += attributes.get("gid", "0").encode() + b","
        else:
            self._builder.start(tag, attributes)
        self._open.append(tag)
        # A class's members are two elements deeper than it, and can lie inside groups.
        check_nesting(len(self._open) - 3 * MAX_NESTING)

    def _text(self, text: str) -> None:
        if not self._gids:
            self._builder.data(text)

    def _end(self, tag: str) -> None:
        self._open.pop()
        if not self._is_cell(tag):
            if self._gids:
                self._builder.data(self._gids.decode())
                self._gids.clear()
            self._builder.end(tag)

    def _is_cell(self, tag: str) -> bool:
        return tag == "tile" and self._open[-1:] in (["data"], ["chunk"])


def _fields(element: Element) -> dict[str, Any]:
    """An element's attributes, with its properties and its picture."""
    fields: dict[str, Any] = {**element.attrib, "properties": _properties(element)}
    if (image := element.find("image")) is not None:
        fields |= {
            "image": image.get("source", _EMBEDDED if len(image) else ""),
            "imagewidth": image.get("width", 0),
            "imageheight": image.get("height", 0),
            "transparentcolor": image.get("trans", ""),
        }
    return fields


def _properties(element: Element) -> list[dict[str, Any]]:
    return [_property(each) for group in element.findall("properties") for each in group]


def _property(element: Element) -> dict[str, Any]:
    value: object = element.get("value", element.text or "")
    kind = element.get("type", "string")
    if kind == "class":
        kind, value = "members", _properties(element)
    elif kind == "list":
        value = [_property(item) for item in element]
    return {"name": element.get("name", ""), "type": kind, "value": value}


def _map(element: Element) -> dict[str, Any]:
    tilesets = [_tileset(each) for each in element.findall("tileset")]
    return _fields(element) | {"tilesets": tilesets, "layers": _layers(element)}


def _tileset(element: Element) -> dict[str, Any]:
    tiles = [
        _fields(tile)
        | {
            "animation": [frame.attrib for frame in tile.iter("frame")],
            "objectgroup": {"objects": list(map(_object, tile.iterfind("objectgroup/object")))},
        }
        for tile in element.findall("tile")
    ]
    offset = element.find("tileoffset")
    return _fields(element) | {
        "tiles": tiles,
        "tileoffset": {} if offset is None else offset.attrib,
    }


def _template(element: Element) -> dict[str, Any]:
    readers = {"tileset": _tileset, "object": _object}
    return {child.tag: readers[child.tag](child) for child in element if child.tag in readers}


def _layers(parent: Element) -> list[dict[str, Any]]:
    return [_layer(child) for child in parent if child.tag in _LAYER_TYPES]


def _layer(element: Element) -> dict[str, Any]:
    fields = _fields(element) | {
        "type": _LAYER_TYPES[element.tag],
        "layers": _layers(element),
        "objects": [_object(each) for each in element.findall("object")],
    }
    if (data := element.find("data")) is not None:
        encoding = data.get("encoding") or "csv"
        chunks = [chunk.attrib | _cells(chunk) for chunk in data.findall("chunk")]
        fields |= {"encoding": encoding, "compression": data.get("compression"), "chunks": chunks}
        fields |= _cells(data)
    return fields


def _cells(element: Element) -> dict[str, Any]:
    text, element.text = element.text or "", None
    return {"data": msgspec.Raw(text.encode())}


def _object(element: Element) -> dict[str, Any]:
    fields = _fields(element)
    for child in element:
        if child.tag in ("ellipse", "capsule", "point"):
            fields[child.tag] = True
        elif child.tag in ("polygon", "polyline"):
            pairs = [pair.partition(",") for pair in child.get("points", "").split()]
            fields[child.tag] = [{"x": x, "y": y} for x, _, y in pairs]
        elif child.tag == "text":
            fields["text"] = child.attrib | {"text": child.text or ""}
    return fields
