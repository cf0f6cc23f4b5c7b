"""Turns a hint into the edit that it describes."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ecs_keep.rgs_compiler.diagnostics import Diagnostic, Source, Span

_PLAIN = r"[\w.]+(?:\([^()]*\))?"

# What the message and hint say; the code to change, in which « and » stand round what the mistake
# marks; and what takes its place, where `{}` is the first pattern's group.
_FIXES = [
    (r"did you mean `([\w.]+)`\?", r'(?<=«")[^"]*(?="»)|\w+(?=»)', "{}"),
    (r"expected `([;,])` at the end of this line", "«", "{}"),
    ("must be awaited", "«", "await "),
    (r"leave out `(mut|pub|await)`|there is no `pub`", r"\b(mut|pub|await)»?\s+", ""),
    (r"convert it with `(as \w+)`", rf"«({_PLAIN})»", r"\1 {}"),
    (r"convert it with `(as \w+)`", r"«(.+)»", r"(\1) {}"),
    (r"make a str of it with", r"«(.+)»", r"text(\1)"),
    (r"write `(pi\(\)|tau\(\)|else if)`", r"«(PI|TAU)»|elif(?=\s+«)", "{}"),
    ("to call the function, write", "»", "()"),
    ("nobody is `node", "«.+»", "node(0)"),
    ("a field goes by its bare name", r"«self»\.", ""),
    ("compare with `==`", "«=»", "=="),
    ("assign with a single `=`", "==", "="),
    ("declare a variable with `let`", r"\bvar(?=\s+«)", "let"),
    ("the logical operators are", "«(and|&)»", "&&"),
    ("the logical operators are", r"«(or|\|)»", "||"),
    ("the logical operators are", r"\bnot\s+«", "!"),
    ("write an enum's value with a dot", "«::»", "."),
    ("write `\\+= 1`", r"\+«\+»", " += 1"),
    ("a comment starts with", "«#»", "//"),
    ("a number starts with a digit", r"\.«", "0."),
    ("a function's result comes after", r"\s*«:»", " ->"),
]
# A line may hold « and » of its own, but no line end.
_OPEN, _CLOSE = "\n", "\r"
_AS_MARKED = str.maketrans("«»", _OPEN + _CLOSE)


class Fix(NamedTuple):
    title: str
    span: Span
    text: str


def fix_for(source: Source, mistake: Diagnostic) -> Fix | None:
    return next(_fixes(source, mistake), None)


def _fixes(source: Source, mistake: Diagnostic) -> Iterator[Fix]:
    line, start = mistake.source_line, mistake.column - 1
    end = start + mistake.width
    marked = f"{line[:start]}{_OPEN}{line[start:end]}{_CLOSE}{line[end:]}"
    for wording, pattern, template in _FIXES:
        if not (told := re.search(wording, f"{mistake.message}\n{mistake.hint}")):
            continue
        for found in re.finditer(pattern.translate(_AS_MARKED), marked):
            first, last = (at - (at > start) - (at > marked.index(_CLOSE)) for at in found.span())
            if first <= end and last >= start - 1:
                text = found.expand(template.format(*told.groups()))
                old, base = line[first:last], source.offset_of(mistake.line)
                yield Fix(_title(old.strip(), text.strip()), Span(base + first, base + last), text)


def _title(old: str, new: str) -> str:
    if old and new:
        return f"Change `{old}` to `{new}`"
    return f"Add `{new}`" if new else f"Remove `{old}`"
