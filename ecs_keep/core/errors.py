"""The errors that a user's mistake can raise."""

import difflib
from collections.abc import Iterable, Sequence
from typing import Protocol


class KeepError(Exception):
    """A mistake in a scene, a script or a file. The message names the place and the way out."""


class Mistake(Protocol):
    """One thing wrong with a script, and where."""

    @property
    def file(self) -> str: ...
    @property
    def line(self) -> int: ...
    @property
    def column(self) -> int: ...
    @property
    def message(self) -> str: ...


class CompileError(KeepError):
    """A script does not compile. `diagnostics` holds every mistake found."""

    def __init__(self, message: str, diagnostics: Sequence[Mistake] = ()) -> None:
        super().__init__(message)
        self.diagnostics = tuple(diagnostics)


class ScriptError(KeepError):
    """A script failed while it ran. The step was finished, and stepping can go on."""


class LoadError(KeepError):
    """A file cannot be read. The world is as it was."""


def did_you_mean(name: object, choices: Iterable[str]) -> str:
    """The end of an error message: the choice nearest to `name`, if one is near."""
    by_folded = {choice.casefold(): choice for choice in choices}
    near = difflib.get_close_matches(str(name)[:100].casefold(), by_folded, n=1)
    return f' Did you mean "{by_folded[near[0]]}"?' if near else ""


def suggest(name: object, choices: Iterable[str]) -> str:
    """`did_you_mean`, or else the first few choices."""
    names = list(dict.fromkeys(choices))
    listed = f" Choose from: {', '.join(names[:20])}{', ...' if len(names) > 20 else '.'}"
    return did_you_mean(name, names) or (listed if names else "")
