"""What the compiler makes of a script, however unfinished it is."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from ecs_keep.assets.cache import read_text
from ecs_keep.checking.references import Surroundings, broken_references
from ecs_keep.core import CompileError
from ecs_keep.core.gc_pause import collection_paused
from ecs_keep.rgs_compiler import syntax
from ecs_keep.rgs_compiler.checker.files import CheckedFile, check_files
from ecs_keep.rgs_compiler.checker.scope import only
from ecs_keep.rgs_compiler.diagnostics import Diagnostic, Source, Span
from ecs_keep.rgs_compiler.memory import Memory
from ecs_keep.rgs_compiler.parser import parse_leniently
from ecs_keep.rgs_compiler.prescan import Scanned, scan
from ecs_keep.rgs_compiler.types import Shape


class Place(NamedTuple):
    """Where something is declared, which identifies it from one analysis to another."""

    file: str
    span: Span


@dataclass
class Analysis:
    source: Source
    files: list[CheckedFile] = field(default_factory=list)
    """The script, and then those that it leads to. Past one of the compiler's limits, none."""
    mistakes: list[Diagnostic] = field(default_factory=list)

    @property
    def items(self) -> Sequence[syntax.Item]:
        return self.files[0].items if self.files else ()

    @cached_property
    def meanings(self) -> dict[Span, object]:
        """Of each name in the script that has one."""
        return self.source.names.used | self.source.names.declared

    def name_at(self, offset: int) -> Span | None:
        """The name that the cursor is in, or at the end of."""
        return max(
            (span for span in self.meanings if span.start <= offset <= span.end), default=None
        )

    def place_of(self, meaning: object) -> Place | None:
        """None for what the host or the language supplies."""
        if isinstance(meaning, Source):
            return Place(meaning.file, Span(0, 0))
        return self._places.get(id(meaning))

    def file_named(self, path: str) -> CheckedFile:
        return next(file for file in self.files if file.source.file == path)

    @cached_property
    def _places(self) -> dict[int, Place]:
        return {
            id(meaning): Place(file.source.file, span)
            for file in self.files
            for span, meaning in file.source.names.declared.items()
        }


class Project:
    """The scripts of one game. An open file's text stands in for what is on disk."""

    def __init__(self, surroundings: Surroundings) -> None:
        self.surroundings = surroundings
        self.open: dict[str, str] = {}
        self._memories: dict[str, Memory] = {}
        self._latest: Analysis | None = None

    def text_of(self, path: str) -> str:
        return self.open[path] if path in self.open else read_text(Path(path))

    def forget(self) -> None:
        """A file, or the scene, has changed."""
        self._latest = None

    def analysis(self, path: str) -> Analysis:
        if self._latest is None or self._latest.source.file != path:
            self._latest = self.supposing({}, path)
        return self._latest

    @collection_paused()
    def supposing(self, texts: Mapping[str, str], path: str) -> Analysis:
        """The analysis if some files read otherwise. It outdates the trees of earlier ones."""

        def read(file: str) -> str:
            return texts[file] if file in texts else self.text_of(file)

        def parse(source: Source) -> tuple[Scanned, Sequence[syntax.Item]]:
            scanned, memory = scan(source), self._memories.setdefault(source.file, Memory())
            items = parse_leniently(source, scanned.code, memory)
            in_syntax.setdefault(source, source.mistakes.copy())
            return scanned, items

        self.forget()
        source, in_syntax = Source(read(path), path), dict[Source, list[Diagnostic]]()
        try:
            files = check_files(source, replace(self.surroundings.host, read=read), parse)
        except CompileError as error:
            return Analysis(
                source,
                [],
                [_here(source, Span(0, 0), one) for one in only(Diagnostic, error.diagnostics)],
            )
        unread = {name for file in files for name in file.source.unread}
        mistakes = [
            *_first_causes(source, in_syntax[source], unread),
            *_in_used_files(files[0]),
            *broken_references(files[0].script.functions, self.surroundings, _shapes(files)),
        ]
        return Analysis(source, files, mistakes)


def span_of(source: Source, mistake: Diagnostic) -> Span:
    start = source.offset_of(mistake.line) + mistake.column - 1
    return Span(start, min(start + mistake.width, len(source.text)))


def _shapes(files: list[CheckedFile]) -> list[Shape]:
    return [component.shape for file in files for component in file.script.components]


def _first_causes(
    source: Source, in_syntax: list[Diagnostic], unread: set[str]
) -> Iterator[Diagnostic]:
    """The script's mistakes, but for those that only follow from one in its syntax."""
    yield from in_syntax
    lines = {mistake.line for mistake in in_syntax}
    for mistake in source.mistakes[len(in_syntax) :]:
        marked = source.text[slice(*span_of(source, mistake))]
        if mistake.line not in lines and marked.rpartition(".")[2] not in unread:
            yield mistake


def _in_used_files(script: CheckedFile) -> Iterator[Diagnostic]:
    """At each `use`, the first mistake that it leads to."""
    seen = {script}
    for used, use in script.uses.items():
        reached = [used] * (used not in seen)
        for file in reached:
            seen.add(file)
            reached += [other for other in file.uses if other not in seen and other not in reached]
        if mistakes := [mistake for file in reached for mistake in file.source.mistakes]:
            yield _here(script.source, use.path_span, mistakes[0])


def _here(source: Source, span: Span, mistake: Diagnostic) -> Diagnostic:
    """A mistake of another file is shown at this span."""
    if mistake.file == source.file:
        return mistake
    return source.diagnostic(span, f"{Path(mistake.file).name}:{mistake.line}: {mistake.message}")
