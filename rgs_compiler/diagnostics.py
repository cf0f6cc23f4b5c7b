"""A script's text, and the mistakes found in it."""

import re
from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import dataclass
from difflib import get_close_matches
from itertools import islice

from ecs_keep.core import CompileError
from ecs_keep.rgs_compiler.names import Names
from ecs_keep.rgs_compiler.spans import Span as Span

MAX_MISTAKES = 100
SHOWN_WIDTH = 100


@dataclass(frozen=True, slots=True)
class Diagnostic:
    """One mistake. Lines and columns count from 1, and `width` is the characters marked."""

    file: str
    line: int
    column: int
    message: str
    hint: str
    source_line: str
    width: int

    def __str__(self) -> str:
        skipped = max(0, self.column - SHOWN_WIDTH * 3 // 4)
        shown = self.source_line[skipped : skipped + SHOWN_WIDTH]
        before = shown[: self.column - 1 - skipped]
        marked = shown[len(before) : len(before) + self.width]
        indent = " " * len(before.expandtabs(4))
        margin = " " * len(str(self.line))
        lines = [
            f"{self.file}:{self.line}:{self.column}: {self.message}",
            f" {self.line} | {shown.expandtabs(4)}".rstrip(),
            f" {margin} | {indent}{'^' * max(1, len(marked))}",
        ]
        if self.hint:
            lines.append(f" {margin} = hint: {self.hint}")
        return "\n".join(lines)


class Source:
    """The text of one script, which collects the mistakes found in it."""

    def __init__(self, text: str, file: str) -> None:
        self.text = re.sub("\r\n?", "\n", text.removeprefix("\ufeff"))
        self.file = file
        self.mistakes: list[Diagnostic] = []
        self.names = Names()
        self.unread: set[str] = set()
        """The names declared in what the parser had to skip."""
        self._line_starts = [0, *(match.end() for match in re.finditer("\n", self.text))]

    def line_of(self, span: Span) -> int:
        return bisect_right(self._line_starts, span.start)

    def text_of(self, line: int) -> str:
        start, *after = self._line_starts[line - 1 : line + 1]
        return self.text[start : after[0] - 1 if after else None]

    def offset_of(self, line: int) -> int:
        return self._line_starts[line - 1] if line <= len(self._line_starts) else len(self.text)

    def diagnostic(self, span: Span, message: str, hint: str = "") -> Diagnostic:
        line = self.line_of(span)
        text, column = self.text_of(line), span.start - self._line_starts[line - 1] + 1
        return Diagnostic(self.file, line, column, message, hint, text, span.end - span.start)

    def report(self, span: Span, message: str, hint: str = "") -> None:
        """Note a mistake and go on, unless there are too many to read."""
        self.mistakes.append(self.diagnostic(span, message, hint))
        if len(self.mistakes) >= MAX_MISTAKES:
            raise self._error()

    def error(self, span: Span, message: str, hint: str = "") -> CompileError:
        """What to raise for a mistake past which the script cannot be read."""
        self.report(span, message, hint)
        return self._error()

    def raise_mistakes(self) -> None:
        if self.mistakes:
            raise self._error()

    def _error(self) -> CompileError:
        mistakes = sorted(self.mistakes, key=lambda found: (found.line, found.column))
        return CompileError("\n\n".join(map(str, mistakes)), mistakes)


def near_name(name: str, choices: Iterable[str]) -> str:
    """A hint that names the choice most like `name`, or nothing if none is."""
    by_lower_case = {choice[:40].lower(): choice for choice in islice(choices, 1000)}
    close = get_close_matches(name[:40].lower(), by_lower_case, n=1)
    return f"did you mean `{by_lower_case[close[0]]}`?" if close else ""


def listed(names: Iterable[str], conjunction: str = "and") -> str:
    """The names as prose: `a`, `b` and `c`."""
    *others, last = (f"`{name}`" for name in names)
    return f"{', '.join(others)} {conjunction} {last}" if others else last
