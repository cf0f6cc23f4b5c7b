"""What lies just before the cursor, read from the tokens, since the tree may have a gap there."""

import re
from dataclasses import dataclass
from typing import NamedTuple

from ecs_keep.rgs_compiler.diagnostics import Span
from ecs_keep.rgs_compiler.prescan import STRING
from ecs_keep.rgs_compiler.tokens import BRACKETS, tokens_of

_REST_OF_WORD = re.compile(r"\w*")
_REST_OF_STRING = re.compile(r'(?:[^"\\\n]|\\.)*(?=")|')


@dataclass(slots=True)
class Bracket:
    """One that is still open."""

    text: str
    owner: Span
    """The token before it."""
    commas: int = 0


class Cursor(NamedTuple):
    kind: str
    """That of the token that it is in or has just ended, or empty."""
    span: Span
    """What a completion takes the place of: the whole word, or the inside of the string."""
    before: str
    """The token before that."""
    brackets: list[Bracket]


def cursor_at(text: str, offset: int) -> Cursor:
    brackets, before = list[Bracket](), Span(0, 0)
    kind, start = "", offset
    for token in tokens_of(text[:offset]):
        word = token[0]
        if token.end() == offset and token.lastgroup != "sign" and not _is_closed(word):
            kind, start = token.lastgroup or "", token.start() + (token.lastgroup == "string")
        elif token.lastgroup != "comment":
            while word in (";", "}") and brackets and brackets[-1].text != "{":
                brackets.pop()
            if word in BRACKETS:
                brackets.append(Bracket(word, before))
            elif brackets and word == BRACKETS[brackets[-1].text]:
                brackets.pop()
            elif brackets and word == ",":
                brackets[-1].commas += 1
            before = Span(*token.span())
    rest = (_REST_OF_STRING if kind == "string" else _REST_OF_WORD).match(text, offset)
    return Cursor(kind, Span(start, rest.end() if rest else offset), text[slice(*before)], brackets)


def is_method(text: str, name: Span) -> bool:
    before = text[max(0, name.start - 200) : name.start].rstrip()
    return before.endswith(".") and not before.endswith("..")


def _is_closed(token: str) -> bool:
    return re.fullmatch(rf"{STRING}|/\*(?s:.*)\*/", token) is not None
