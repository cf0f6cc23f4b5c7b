"""Lays out the answers that the machine looks up: groups' trees, and numbers by row."""

from typing import Any

import numpy as np

from ecs_keep.core import Node, Transform
from ecs_keep.runtime.arrays import Floats, Ints
from ecs_keep.runtime.state import State
from ecs_keep.systems.scripts.machine import records as m
from ecs_keep.systems.scripts.machine.assembly import Assembly
from ecs_keep.systems.scripts.machine.records import Answers
from ecs_keep.systems.spatial.groups import Crowd, Groups, rows_of

_NO_TREES = np.empty((0, 6))


class Questions:
    """Each answer is made when it is first wanted, and then each step for as long as it is used."""

    def __init__(self, state: State, assembly: Assembly) -> None:
        self._state, self._assembly = state, assembly
        self._wanted: list[int] = []
        self._listed: dict[int, list[Node]] = {}
        self._crowds: dict[int, tuple[list[Node], Crowd]] = {}
        self._spans = np.zeros((m.MAX_WORDS, 2), np.int64)
        self._span_cells: Any = self._spans.data
        self._views: Floats = np.empty((0, 0))
        self._marks: Ints = np.zeros(m.MAX_WORDS, np.int64)
        self._found: Ints = np.empty(0, np.int64)

    def want(self, mark: int) -> Answers:
        self._wanted.append(mark)
        self._marks[mark] = 1
        return self.answers(self._state.store.transforms["entity"])

    def drop_unused(self) -> None:
        self._wanted = [mark for mark in self._wanted if self._marks[mark] == 2]
        self._marks[:] = 0
        self._marks[self._wanted] = 1
        self._crowds = {word: self._crowds[word] for word in self._wanted if word in self._crowds}

    def answers(self, entities: Ints) -> Answers:
        # A table's free rows have the transform -1, so each view has a spare place at its end.
        if self._views.shape != (shape := (len(self._assembly.views), len(entities) + 1)):
            self._views, self._found, self._listed = np.empty(shape), np.empty_like(entities), {}
            self._marks = np.zeros(m.MAX_WORDS + shape[0], np.int64)
            self._marks[self._wanted] = 1
        trees, end, spans = [], 0, self._span_cells
        for mark in self._wanted:
            if mark < m.MAX_WORDS:
                trees.append(tree := self._crowd(mark).tree())
                spans[mark, 0], spans[mark, 1] = end, (end := end + len(tree))
            else:
                self._fill(mark - m.MAX_WORDS)
        joined = trees[0] if len(trees) == 1 else np.concatenate(trees) if trees else _NO_TREES
        parts = entities, joined, self._spans, self._views, self._marks, self._found
        return tuple.__new__(Answers, parts)

    def _crowd(self, word: int) -> Crowd:
        group = self._assembly.values.words[word]
        nodes, kept = self._state.store.group(group), self._crowds.get(word)
        if kept is None or kept[0] is not nodes:
            kept = self._crowds[word] = nodes, self._state.resource(Groups).crowd(group)
        return kept[1]

    def _fill(self, number: int) -> None:
        store, view = self._state.store, self._views[number]
        key: Any = list(self._assembly.views)[number]
        match key:
            case ("column", cls, name):
                table = store.table(cls)
                numbers = table[name]
                if numbers.dtype.kind == "i":
                    numbers = numbers.astype(np.int32)
                view.fill(np.nan)
                view[slice(-1) if cls is Transform else table["transform"]] = numbers
            case (kind, subject):
                index = (store.groups if kind == "group" else store.indexes).get(subject)
                nodes = index.nodes() if index else []
                if self._listed.get(number) is not nodes:
                    self._listed[number] = nodes
                    view.fill(0)
                    view[rows_of(nodes)] = 1
