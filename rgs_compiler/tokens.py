"""A script as a row of tokens, comments included, for the tools that keep or colour its text."""

import re
from collections.abc import Iterator

from ecs_keep.rgs_compiler.grammar import NUMBER
from ecs_keep.rgs_compiler.prescan import STRING

_TOKEN = re.compile(
    r"(?P<comment>//.*|/\*(?s:.*?)(?:\*/|\Z))"
    rf'|(?P<string>{STRING}|".*)'
    rf"|(?P<number>{NUMBER})"
    r"|(?P<word>\w+)"
    r"|(?P<sign>#\[|=>|->|\.\.|[-+*/%=!<>]=|&&|\|\||\S)"
)
BRACKETS = {"(": ")", "[": "]", "#[": "]", "{": "}"}


def tokens_of(text: str) -> Iterator[re.Match[str]]:
    """Each one's `lastgroup` is comment, string, number, word or sign."""
    return _TOKEN.finditer(text)
