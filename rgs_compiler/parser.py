"""Runs the grammar, and words its complaints."""

import re
from typing import Any

import pyparsing as pp

from ecs_keep.rgs_compiler import grammar, hints, syntax
from ecs_keep.rgs_compiler.diagnostics import Source, Span, near_name
from ecs_keep.rgs_compiler.prescan import STRING, open_bracket

_FOUND = re.compile(rf"{STRING}|\w+|::|=>|->|\.\.|[-+*/%=!<>]=|&&|\|\||\S")


def parse_script(source: Source, code: str) -> list[syntax.Item]:
    return _parse(grammar.SCRIPT, source, code)


def parse_condition(source: Source, code: str) -> syntax.Expression:
    expression: syntax.Expression = _parse(grammar.CONDITION, source, code)[0]
    return expression


def _parse(rule: pp.ParserElement, source: Source, code: str) -> list[Any]:
    try:
        return list(rule.parse_string(code))
    except grammar.BadLiteralError as error:
        raise source.error(*error.args) from None
    except pp.ParseBaseException as error:
        expected = error.msg.removeprefix("Expected ")
        raise source.error(*_complaint(code, error.loc, expected)) from None


def _complaint(code: str, at: int, expected: str) -> tuple[Span, str, str]:
    found = _FOUND.search(code, at)
    before = code[:at].rstrip()
    after_previous = Span(len(before), len(before) + 1)
    if found is None:
        if bracket := open_bracket(code):
            return bracket, f"this `{code[bracket.start]}` is never closed", f"expected {expected}"
        return after_previous, f"expected {expected}, but the text ends here", ""
    span = Span(*found.span())
    word = found[0][:30] if found[0].isprintable() else ascii(found[0][:30])[1:-1]
    hint = _hint(code, span, expected)
    if expected in ("`;`", "`,`") and not hint and "\n" in code[len(before) : span.start]:
        return after_previous, f"expected {expected} at the end of this line", ""
    return span, f"expected {expected}, found `{word}`", hint


def _hint(code: str, span: Span, expected: str) -> str:
    word = code[span.start : span.end]
    if hint := hints.MISPLACED.get((expected, word)) or hints.syntax_hint(code, span):
        return hint
    if word in ("component", "const", "enum", "fn") and expected.endswith("or `}`"):
        where = "at the top level" + " or in a component" * (word == "fn")
        return f"`{word}` belongs {where}; a `}}` may be missing above"
    if word in grammar.KEYWORDS and ("name" in expected or code.startswith(":", span.end)):
        return f"`{word}` is a keyword: choose another name"
    if expected == "`:`":
        return "give its type, as in `speed: f32`"
    if expected == "`{`" and word.isidentifier():
        return "the body goes in braces, however short"
    return near_name(word, re.findall(r"`(\w+)`", expected))
