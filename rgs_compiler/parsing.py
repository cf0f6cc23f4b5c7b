"""Runs the grammar, and words its complaints."""

import re
from typing import Any

import pyparsing as pp

from ecs_keep.rgs_compiler import grammar, syntax
from ecs_keep.rgs_compiler.diagnostics import Source, Span, near_name
from ecs_keep.rgs_compiler.scanning import STRING, open_bracket

_FOUND = re.compile(rf"{STRING}|\w+|::|=>|->|\.\.|[-+*/%=!<>]=|&&|\|\||\S")

# Habits from other languages: a pattern for the code around the error, with @ at its place.
HABITS = {
    r"\(\s*(&?self\s*@|@&)": "leave out `self`: a component's functions see its fields by name",
    r"\blet\s+mut\s+@": "leave out `mut`: every variable can be assigned",
    r"\blet\s+\w+\s*(:[^=;]*)?@;": "a variable needs a first value, as in `let count = 0;`",
    r"\bloop\s*@\{": "write `while true { }`",
    r"\.\.@=": "a range stops below its end: write `a..b + 1`",
    r"@::": "write an enum's value with a dot, as in `Mood.Keen`",
    r"\b(if|while)\b[^{;]*@=": "compare with `==`",
    r"@(and|or)\b|\bnot\s+@": "the logical operators are `&&`, `||` and `!`",
    r"@[&|](?![&|])": "the logical operators are `&&` and `||`; add masks with `+`",
    r"\belif\s+@": "write `else if`",
    r"\bvar\s+@": "declare a variable with `let`",
    r"\+@\+|--@;": "write `+= 1` or `-= 1`",
    r"=\s*@(if|match)\b": "this is a statement, with no value: assign inside its branches",
    r"@'": "a string takes double quotes",
    r"@#(?!\[)": "a comment starts with `//`",
    r"\.@[0-9]": "a number starts with a digit, as in `0.5`",
    r"=>\s*@": "an arm's code goes in braces",
}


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
    around = code[max(0, span.start - 80) : span.start] + "@" + code[span.start : span.end + 2]
    for habit, hint in HABITS.items():
        if re.search(habit, around):
            return hint
    word = code[span.start : span.end]
    if word in ("component", "const", "enum", "fn") and expected.endswith("or `}`"):
        return "a `}` may be missing above"
    if word in grammar.KEYWORDS and ("name" in expected or code.startswith(":", span.end)):
        return f"`{word}` is a keyword: choose another name"
    if expected == "`:`":
        return "give its type, as in `speed: f32`"
    if (expected, word) == ("`;`", "}"):
        return "every statement ends with `;`, and a function's value needs `return`"
    return near_name(word, re.findall(r"`(\w+)`", expected))
