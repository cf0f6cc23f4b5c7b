"""One quick pass before the grammar: it enforces the limits and takes the comments out."""

import re
from typing import NamedTuple

from ecs_keep.core import CompileError
from ecs_keep.rgs_compiler.diagnostics import Source, Span

MAX_BYTES = 1 << 20
# The grammar, the checker and the generator each recurse once a level, on Python's stack.
MAX_NESTING = 24

KEYWORDS = (
    *("as", "await", "break", "component", "const", "continue", "else", "enum", "false"),
    *("fn", "for", "if", "in", "let", "match", "return", "true", "while"),
)
STRING = r'"(?:[^"\\\n]|\\.)*+"'
_ODD_SPACE = r"[^\S \t\n]"  # Such as the no-break spaces in code copied from a web page.
_PIECE = re.compile(rf'{STRING}|".*|//.*|/\*(?s:.*?)(?:\*/|\Z)|[(\[{{}}\])]|{_ODD_SPACE}')
_STRING = re.compile(STRING)
_TOKEN = re.compile(rf"{STRING}|\w+|\S")
_CLOSERS = {"(": ")", "[": "]", "{": "}"}


class Scanned(NamedTuple):
    """A script with spaces where its comments were, and its `///` lines by where they start."""

    code: str
    doc_lines: dict[int, str]

    def doc(self, span: Span) -> str:
        """The `///` comments inside the span, and in the blank stretch before it."""
        start = span.start
        while start and self.code[start - 1].isspace():
            start -= 1
        lines = (self.doc_lines[at] for at in range(start, span.end) if at in self.doc_lines)
        return " ".join(lines).strip()

    def wording(self, span: Span) -> str:
        """The code in the span, however it is laid out."""
        return " ".join(_TOKEN.findall(self.code, span.start, span.end))


def scan(source: Source) -> Scanned:
    if len(source.text.encode(errors="replace")) > MAX_BYTES:
        raise source.error(
            Span(0, 1), "the script is over the limit of 1 MB", "split it into files"
        )
    doc_lines: dict[int, str] = {}
    opened: list[str] = []

    def without_comment(match: re.Match[str]) -> str:
        piece = match[0]
        if piece in _CLOSERS:
            opened.append(piece)
            if len(opened) > MAX_NESTING:
                raise too_deep(source, Span(*match.span()))
        elif piece in ")]}":
            _close(opened, piece)
        elif piece[0] != '"':
            if piece.startswith("///") and not piece.startswith("////"):
                doc_lines[match.start()] = piece[3:].strip()
            elif piece.startswith("/*") and not piece.endswith("*/", 2):
                span = Span(match.start(), match.start() + 2)
                source.report(span, "this comment is never closed", "end it with `*/`")
            return " " * len(piece)
        elif not _STRING.fullmatch(piece):
            span = Span(match.start(), match.start() + 1)
            source.report(span, "this string is never closed", 'end it with `"` on the same line')
            return '""'.ljust(len(piece)) if len(piece) > 1 else "0"
        return piece

    return Scanned(_PIECE.sub(without_comment, source.text), doc_lines)


def too_deep(source: Source, span: Span) -> CompileError:
    return source.error(
        span,
        f"brackets and blocks are nested deeper than the limit of {MAX_NESTING}",
        "move the inner part into a variable or a function",
    )


def _close(opened: list[str], closer: str) -> None:
    """A brace also closes the brackets left open inside it. A stray bracket closes nothing."""
    while closer == "}" and opened and opened[-1] != "{":
        opened.pop()
    if opened and _CLOSERS[opened[-1]] == closer:
        opened.pop()


def open_bracket(code: str) -> Span | None:
    """The innermost bracket that is still open where the code ends."""
    opened: list[Span] = []
    for match in _PIECE.finditer(code):
        if match[0] in _CLOSERS:
            opened.append(Span(*match.span()))
        elif match[0] in _CLOSERS.values():
            del opened[-1:]
    return opened[-1] if opened else None
