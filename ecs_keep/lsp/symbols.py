"""Finds every use of a name in a game's scripts, and renames it."""

import re
from collections.abc import Iterable, Iterator

from ecs_keep.core import KeepError
from ecs_keep.lsp.analysis import Analysis, Place, Project
from ecs_keep.rgs_compiler.diagnostics import Source, Span
from ecs_keep.rgs_compiler.grammar import NAME
from ecs_keep.rgs_compiler.typed_tree import Function

_USES = re.compile(r"\buse\b")


def references(project: Project, paths: Iterable[str], place: Place) -> dict[str, list[Span]]:
    """For each script that can see what is declared there, where it names it."""
    return {
        analysis.source.file: _naming(analysis, place)
        for analysis in _seeing(project, paths, place.file)
    }


def renamable(analysis: Analysis, name: Span) -> Place:
    """Where it is declared, or an error that says why it has to keep its name."""
    meaning, word = analysis.meanings[name], analysis.source.text[slice(*name)]
    place = analysis.place_of(meaning)
    if place is None or isinstance(meaning, Source):
        raise KeepError(f"`{word}` is not declared in a script, so it cannot be renamed here.")
    if isinstance(meaning, Function) and meaning.is_hook:
        raise KeepError(f"`{word}` is a hook, and under another name it would not run.")
    return place


def renaming(
    project: Project, paths: Iterable[str], place: Place, name: str
) -> dict[str, list[Span]]:
    """Where to write the new name. It is an error if any script would then mean something else."""
    if not re.fullmatch(NAME, name):
        raise KeepError(f"`{name}` cannot be a name: use letters, digits and `_`, and no keyword.")
    spans, texts, before = {}, {}, {}
    for analysis in _seeing(project, paths, place.file):
        path = analysis.source.file
        spans[path], before[path] = _naming(analysis, place), _sense(analysis)
        texts[path] = _replaced(analysis.source.text, spans[path], name)
    for path, sense in before.items():
        if _sense(project.supposing(texts, path)) != sense:
            raise KeepError(f"The name `{name}` would change what {path} means. Choose another.")
    return {path: found for path, found in spans.items() if found}


def _seeing(project: Project, paths: Iterable[str], declaring: str) -> Iterator[Analysis]:
    for path in dict.fromkeys([declaring, *paths]):
        try:
            if path != declaring and not _USES.search(project.text_of(path)):
                continue
        except KeepError:  # What cannot be read is no part of the game.
            continue
        analysis = project.supposing({}, path)
        if any(file.source.file == declaring for file in analysis.files):
            yield analysis


def _naming(analysis: Analysis, place: Place) -> list[Span]:
    meanings = analysis.meanings.items()
    return sorted(span for span, meaning in meanings if analysis.place_of(meaning) == place)


def _sense(analysis: Analysis) -> object:
    """How many mistakes a script has, and what each name means, in terms that no renaming moves."""
    order = {
        Place(file.source.file, span): (file.source.file, count)
        for file in analysis.files
        for count, span in enumerate(sorted(file.source.names.declared))
    }
    meanings = (analysis.meanings[span] for span in sorted(analysis.meanings))
    return len(analysis.source.mistakes), [
        (place and order.get(place), getattr(meaning, "is_hook", False))
        for meaning in meanings
        for place in [analysis.place_of(meaning)]
    ]


def _replaced(text: str, spans: list[Span], name: str) -> str:
    starts, ends = [0, *(span.end for span in spans)], [*(span.start for span in spans), len(text)]
    return name.join(text[start:end] for start, end in zip(starts, ends, strict=True))
