"""Turns many values into a snapshot's plain data and back, a column at a time.

A list of records is a column for each field, and a list of lists is one column with the lengths.
So the work for each value is done inside `map` and msgspec, and Python runs once for each column.
Types come from the values themselves, and not from annotations, so each comes back as it was.
"""

import enum
import functools
import json
import numbers
import os
from collections import Counter, OrderedDict, defaultdict, deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice, repeat
from operator import attrgetter, is_, methodcaller
from typing import Any, TypeAlias

import msgspec
import numpy as np

from ecs_keep.core import BadValueError, Component, Node, Store, Vec2, fields_of
from ecs_keep.core.bulk import for_each
from ecs_keep.core.component import Checked, rebuilt
from ecs_keep.core.frozen_map import FrozenMap
from ecs_keep.core.inner import entity_of, name_of, row_of, store_of
from ecs_keep.core.sorted_sets import SortedFrozenSet, SortedSet
from ecs_keep.core.tile_grid import TileGrid, tile_array
from ecs_keep.core.validation import is_record
from ecs_keep.runtime.migration import GoneVariantError, variant
from ecs_keep.saves.encoding import WHAT_IS_PLAIN

Column: TypeAlias = list[Any]
"""The name of one of `Unpacker`'s methods, and then its arguments."""

_PLAIN = frozenset((type(None), bool, int, float, str, bytes))
_SEQUENCES = (tuple, list, SortedSet, SortedFrozenSet, set, frozenset)
_MAPPINGS = (FrozenMap, Counter, OrderedDict, dict)
_FACTORIES = (None, list, dict, set, int, float, str, bool, deque)
_UNCHANGING = (tuple, frozenset, FrozenMap, TileGrid)


class Packer:
    def __init__(self, store: Store) -> None:
        self._store = store
        self.classes: dict[type, int] = {}
        self.may_share = True
        """False for data that was made to be saved, in which no object has two holders."""
        self._met: list[object] = []
        """Every object so far that can change, in case another field holds it too."""
        self._places: dict[int, int] = {}

    def number_of(self, cls: type) -> int:
        return self.classes.setdefault(cls, len(self.classes))

    def pack(self, values: Sequence[Any]) -> Column:
        if len(values) > 1 and all(map(is_, values, repeat(values[0]))):
            return ["same", len(values), self.pack(values[:1])]
        kinds = set(map(type, values))
        if kinds <= _PLAIN:
            return _plain(values)
        if len(kinds) > 1:
            return self._mixed(values)
        kind = kinds.pop()
        if kind is Node:
            return self._nodes(values)
        if kind is Vec2:
            return ["points", self.pack(list(chain.from_iterable(values)))]
        if not self.may_share:
            return self._alike(kind, values)
        distinct = dict(zip(map(id, values), values, strict=True))
        if len(distinct) < len(values):
            numbers = dict(zip(distinct, range(len(distinct)), strict=True))
            picks = list(map(numbers.__getitem__, map(id, values)))
            return ["picked", picks, self.pack(list(distinct.values()))]
        column = self._alike(kind, values)
        if issubclass(kind, (*_UNCHANGING, enum.Enum)):
            return column
        return ["objects", self.meet(values), column]

    def meet(self, objects: Sequence[object]) -> list[tuple[int, int]]:
        """Note some objects. Gives the index of each that was met before, and where that was."""
        ids, places, again = list(map(id, objects)), self._places, []
        if not places.keys().isdisjoint(ids):
            again = [(index, places[each]) for index, each in enumerate(ids) if each in places]
        places.update(zip(ids, range(len(self._met), len(self._met) + len(ids)), strict=True))
        self._met.extend(objects)
        return again

    def _mixed(self, values: Sequence[Any]) -> Column:
        parts: dict[type, tuple[int, list[Any]]] = {}
        tags = []
        for value in values:
            if (kind := type(value)) not in parts:
                parts[kind] = len(parts), []
            tag, part = parts[kind]
            tags.append(tag)
            part.append(value)
        return ["mixed", tags, [self.pack(part) for _, part in parts.values()]]

    def _nodes(self, nodes: Sequence[Node]) -> Column:
        if set(map(store_of, nodes)) != {self._store}:
            stranger = next(node for node in nodes if store_of(node) is not self._store)
            raise BadValueError("a node of this world", stranger)
        dead = []
        if min(map(row_of, nodes)) < 0:
            dead = [(index, name_of(node)) for index, node in enumerate(nodes) if not node.alive]
        return ["nodes", list(map(entity_of, nodes)), dead]

    def _alike(self, kind: type, values: Sequence[Any]) -> Column:
        """Distinct values of one type."""
        if issubclass(kind, enum.Flag):
            return ["flags", self.number_of(kind), _plain([each.value for each in values])]
        if issubclass(kind, enum.Enum):
            return ["variants", self.number_of(kind), [each.name for each in values]]
        if is_record(kind):
            return self._records(kind, values)
        if kind is TileGrid:
            return ["tiles", [pack_array(tile_array(grid)) for grid in values]]
        if issubclass(kind, np.ndarray | np.generic):
            arrays = [pack_array(np.asarray(each)) for each in values]
            return ["arrays", arrays, issubclass(kind, np.generic)]
        if issubclass(kind, tuple) and hasattr(kind, "_fields"):
            return ["named_tuples", self.number_of(kind), *self._items(values)]
        if issubclass(kind, deque):
            return ["deques", [each.maxlen for each in values], *self._items(values)]
        if issubclass(kind, Mapping):
            return self._mappings(kind, values)
        for number, base in enumerate(_SEQUENCES):
            if issubclass(kind, base):
                return ["sequences", number, *self._items(values)]
        return _plain([_as_plain(each) for each in values])

    def _items(self, collections: Sequence[Any]) -> tuple[list[int], Column]:
        return list(map(len, collections)), self.pack(list(chain.from_iterable(collections)))

    def _mappings(self, kind: type, values: Sequence[Any]) -> Column:
        items = self.pack(list(chain.from_iterable(map(methodcaller("values"), values))))
        number = _MAPPINGS.index(kind if kind in _MAPPINGS else dict)
        column = ["mappings", number, items, *self._items(values)]
        if kind is not defaultdict:
            return column
        makers = [each.default_factory for each in values]
        return [
            "defaulting",
            [_FACTORIES.index(f) if f in _FACTORIES else 0 for f in makers],
            column,
        ]

    def _records(self, cls: type, records: Sequence[Any]) -> Column:
        names = list(fields_of(cls))
        if issubclass(cls, msgspec.Struct):
            columns: Iterable[Sequence[Any]] = zip(
                *map(msgspec.structs.astuple, records), strict=True
            )
        else:
            columns = (list(map(attrgetter(name), records)) for name in names)
        packed = {}
        for name, column in zip(names, columns, strict=True):
            try:
                packed[name] = self.pack(column)
            except BadValueError as error:
                raise error.inside(f".{name}") from None
        return ["records", self.number_of(cls), len(records), packed, self._extras(cls, records)]

    def _extras(self, cls: type, records: Sequence[Any]) -> Column | None:
        """Attributes that are no fields, as a `__post_init__` may set, if they are plain data."""
        fields = fields_of(cls)
        if issubclass(cls, Checked) or not hasattr(records[0], "__dict__"):
            return None
        if fields.keys() >= set(chain.from_iterable(map(vars, records))):
            return None
        met, places = len(self._met), dict(self._places)
        extras = [{k: v for k, v in vars(each).items() if k not in fields} for each in records]
        try:
            return self.pack(extras)
        except (BadValueError, RecursionError):  # A file leaves them out too.
            del self._met[met:]
            self._places = places
            return None


def _plain(values: Sequence[Any]) -> Column:
    try:
        return ["plain", msgspec.Raw(msgspec.msgpack.encode(values))]
    except (OverflowError, UnicodeEncodeError):  # Past 64 bits, or half of a surrogate pair.
        return ["json", json.dumps(values)]


def _as_plain(value: Any) -> Any:
    if isinstance(value, numbers.Real):
        return int(value) if isinstance(value, numbers.Integral) else float(value)
    if isinstance(value, str | os.PathLike):
        return str(value)
    raise BadValueError("plain data", value, WHAT_IS_PLAIN)


def pack_array(array: np.ndarray[Any, Any]) -> list[Any]:
    if array.dtype.hasobject:
        raise BadValueError("an array of numbers, flags or text", array)
    return [np.lib.format.dtype_to_descr(array.dtype), array.shape, array.tobytes()]


def unpack_array(packed: list[Any]) -> np.ndarray[Any, Any]:
    """It is read-only."""
    dtype, shape, data = packed
    return np.frombuffer(data, np.lib.format.descr_to_dtype(dtype)).reshape(shape)


class Unpacker:
    """A record whose class has changed its fields comes as a dict, and a lost variant by name."""

    def __init__(self, store: Store, class_at: Callable[[int], Any]) -> None:
        self._store, self._class_at = store, class_at
        self._dead: dict[int, Node] = {}
        self.met: list[Any] = []
        self.misfits = 0
        """How many times that has happened."""
        self.as_dicts = False
        """The next records are to come as dicts in any case."""
        self.shells: list[Any] = []
        """For each of the next records, an object to fill, or None."""

    def unpack(self, column: Column) -> list[Any]:
        values: list[Any] = getattr(self, f"_take_{column[0]}")(*column[1:])
        return values

    def _take_plain(self, values: list[Any]) -> list[Any]:
        return list(values)

    def _take_json(self, text: str) -> Any:
        return json.loads(text)

    def _take_same(self, count: int, column: Column) -> list[Any]:
        return self.unpack(column) * count

    def _take_picked(self, picks: list[int], column: Column) -> list[Any]:
        return list(map(self.unpack(column).__getitem__, picks))

    def _take_mixed(self, tags: list[int], columns: list[Column]) -> list[Any]:
        parts = [iter(self.unpack(column)) for column in columns]
        return list(map(next, map(parts.__getitem__, tags)))

    def _take_objects(self, again: list[list[int]], column: Column) -> list[Any]:
        objects = self.unpack(column)
        for index, place in again:
            objects[index] = self.met[place]
        self.met.extend(objects)
        return objects

    def _take_nodes(self, entities: list[int], dead: list[Any]) -> list[Any]:
        nodes = list(map(self._store.nodes.get, entities))
        for index, name in dead:
            if (entity := entities[index]) not in self._dead:
                self._dead[entity] = Node(self._store, name, entity=entity)
            nodes[index] = self._dead[entity]
        return nodes

    def _take_points(self, column: Column) -> list[Any]:
        parts = iter(self.unpack(column))
        return list(map(tuple.__new__, repeat(Vec2), zip(parts, parts, strict=True)))

    def _take_flags(self, number: int, column: Column) -> list[Any]:
        return list(map(self._class_at(number), self.unpack(column)))

    def _take_variants(self, number: int, names: list[str]) -> list[Any]:
        found = []
        for name in names:
            try:
                found.append(variant(self._class_at(number), name))
            except GoneVariantError:
                found.append(name)
                self.misfits += 1
        return found

    def _take_tiles(self, arrays: list[Any]) -> list[Any]:
        return [TileGrid(tiles, tiles.shape[1]) for tiles in map(unpack_array, arrays)]

    def _take_arrays(self, arrays: list[Any], are_scalars: bool) -> list[Any]:
        return [each[()] if are_scalars else each.copy() for each in map(unpack_array, arrays)]

    def _pieces(self, lengths: list[int], column: Column) -> Iterator[Iterator[Any]]:
        return map(islice, repeat(iter(self.unpack(column))), lengths)

    def _take_sequences(self, number: int, lengths: list[int], column: Column) -> list[Any]:
        if not any(lengths):
            return list(map(_SEQUENCES[number], repeat((), len(lengths))))
        return list(map(_SEQUENCES[number], self._pieces(lengths, column)))

    def _take_named_tuples(self, number: int, lengths: list[int], column: Column) -> list[Any]:
        return [self._class_at(number)(*items) for items in self._pieces(lengths, column)]

    def _take_deques(self, limits: list[Any], lengths: list[int], column: Column) -> list[Any]:
        return list(map(deque, self._pieces(lengths, column), limits))

    def _take_mappings(
        self, number: int, items: Column, lengths: list[int], keys: Column
    ) -> list[Any]:
        pairs = map(zip, *reversed([self._pieces(lengths, each) for each in (items, keys)]))
        return list(map(_MAPPINGS[number], map(dict, pairs)))

    def _take_defaulting(self, factories: list[int], column: Column) -> list[Any]:
        return list(map(defaultdict, map(_FACTORIES.__getitem__, factories), self.unpack(column)))

    def _take_records(
        self, number: int, count: int, packed: dict[str, Column], extras: Column | None
    ) -> list[Any]:
        cls, shells, self.shells = self._class_at(number), self.shells, []
        as_dicts, self.as_dicts = self.as_dicts, False
        columns = {name: self.unpack(column) for name, column in packed.items()}
        more = extras and self.unpack(extras)
        if as_dicts or list(columns) != list(fields_of(cls)):
            self.misfits += 1
            return list(_rows(columns, count))
        records = _records(cls, count, columns, shells)
        if more:
            for_each(dict.update, map(vars, records), more)
        return records


def _rows(columns: dict[str, list[Any]], count: int) -> Iterator[dict[str, Any]]:
    rows = zip(*columns.values(), strict=True) if columns else repeat((), count)
    return map(dict, map(zip, repeat(list(columns)), rows))


def _records(cls: Any, count: int, columns: dict[str, list[Any]], shells: list[Any]) -> list[Any]:
    blank: Callable[[], Any]
    setter: Callable[[Any, str, Any], None]
    if issubclass(cls, Component) or (shells and issubclass(cls, msgspec.Struct)):
        blank = rebuilt(cls, {name: column[0] for name, column in columns.items()}).__copy__
        setter = msgspec.structs.force_setattr if issubclass(cls, Component) else setattr
    elif not issubclass(cls, Checked | msgspec.Struct):
        blank, setter = functools.partial(object.__new__, cls), object.__setattr__
    elif issubclass(cls, Checked) and shells:
        blank, setter = cls, object.__setattr__
    elif _takes_fields_in_order(cls):
        return list(map(cls, *columns.values()))
    else:
        return list(map(rebuilt, repeat(cls), _rows(columns, count)))
    records = [blank() if each is None else each for each in shells or [None] * count]
    for name, column in columns.items():
        for_each(setter, records, repeat(name), column)
    return records


def _takes_fields_in_order(cls: Any) -> bool:
    is_plain_struct = issubclass(cls, msgspec.Struct) and not hasattr(cls, "__post_init__")
    return is_plain_struct and () != cls.__match_args__ == cls.__struct_fields__
