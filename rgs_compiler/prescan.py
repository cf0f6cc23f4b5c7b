"""One quick pass before the grammar: it enforces the limits and takes the comments out."""

import re
from dataclasses import dataclass

from ecs_keep.rgs_compiler.diagnostics import Source, Span

MAX_BYTES = 1 << 20
# The grammar, the checker and the generator each recurse once a level, on Python's stack.
MAX_NESTING = 24

STRING = r'"(?:[^"\\\n]|\\.)*+"'
_ODD_SPACE = r"[^\S \t\n]"  # Such as the no-break spaces in code copied from a web page.
_PIECE = re.compile(rf'{STRING}|"|//[^\n]*|/\*(?s:.*?)\*/|/\*|[(\[{{}}\])]|{_ODD_SPACE}')
_TOKEN = re.compile(rf"{STRING}|\w+|\S")
_CLOSERS = {"(": ")", "[": "]", "{": "}"}


@dataclass(slots=True)
class Scanned:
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
    depth = 0

    def without_comment(match: re.Match[str]) -> str:
        nonlocal depth
        piece, span = match[0], Span(*match.span())
        if piece == '"':
            raise source.error(
                span, "this string is never closed", 'end it with `"` on the same line'
            )
        if piece == "/*":
            raise source.error(span, "this comment is never closed", "end it with `*/`")
        if piece.startswith("///") and not piece.startswith("////"):
            doc_lines[span.start] = piece[3:].strip()
        if piece.startswith("/") or piece.isspace():
            return " " * len(piece)
        depth += (piece in _CLOSERS) - (piece in _CLOSERS.values())
        if depth > MAX_NESTING:
            raise source.error(
                span,
                f"brackets and blocks are nested deeper than the limit of {MAX_NESTING}",
                "move the inner part into a variable or a function",
            )
        return piece

    return Scanned(_PIECE.sub(without_comment, source.text), doc_lines)


def open_bracket(code: str) -> Span | None:
    """The innermost bracket that is still open where the code ends."""
    opened: list[Span] = []
    for match in _PIECE.finditer(code):
        if match[0] in _CLOSERS:
            opened.append(Span(*match.span()))
        elif match[0] in _CLOSERS.values():
            del opened[-1:]
    return opened[-1] if opened else None
