"""The grammar. `a - b` means that once `a` has matched, a missing `b` is the error to report."""

import math
import re
from collections.abc import Callable
from typing import Any

import pyparsing as pp

from ecs_keep.rgs_compiler import syntax
from ecs_keep.rgs_compiler.diagnostics import Span
from ecs_keep.rgs_compiler.prescan import STRING

KEYWORDS = (
    *("as", "await", "break", "component", "const", "continue", "else", "enum", "false"),
    *("fn", "for", "if", "in", "let", "match", "return", "true", "while"),
)
NAME = rf"(?!(?:{'|'.join(KEYWORDS)})\b)[^\W\d]\w*"
LOOSEST_FIRST = (("||",), ("&&",), ("==", "!=", "<", "<=", ">", ">="), ("+", "-"), ("*", "/", "%"))
ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "0": "\0", "\\": "\\", '"': '"', "'": "'"}
MAX_DIGITS = 300  # More would not fit an f32.


class BadLiteralError(Exception):
    """Its arguments are the span, the message and the hint."""


def _token(pattern: str, name: str) -> pp.ParserElement:
    def located(_text: str, start: int, tokens: pp.ParseResults) -> syntax.Name:
        return syntax.Name(Span(start, start + len(tokens[0])), tokens[0])

    return pp.Regex(pattern).set_name(name).set_parse_action(located)


def _mark(text: str) -> pp.ParserElement:
    """A keyword or bracket whose place the tree needs."""
    return _token(text + r"\b" if text.isalpha() else re.escape(text), f"`{text}`")


def _skip(text: str, name: str = "") -> pp.ParserElement:
    """Punctuation or a keyword that leaves nothing in the tree."""
    pattern = text + r"\b" if text.isalpha() else re.escape(text) + "(?![=>])" * (text == "=")
    return pp.Regex(pattern).set_name(name or f"`{text}`").suppress()


def _rule(element: pp.ParserElement, build: Callable[..., object]) -> pp.ParserElement:
    return element.add_parse_action(lambda _text, _start, tokens: build(*tokens))


def _many(element: pp.ParserElement) -> pp.ParserElement:
    return pp.Group(pp.ZeroOrMore(element), aslist=True)


def _maybe(element: pp.ParserElement) -> pp.ParserElement:
    return pp.Opt(element, default=None)


def _one_of(name: str, *choices: pp.ParserElement) -> pp.ParserElement:
    return pp.MatchFirst(choices).set_name(name)


def _separated(item: pp.ParserElement, closer: str) -> pp.ParserElement:
    """Items with commas, and the closing bracket. Each item is parsed once, whatever follows."""
    separator = pp.Regex(rf",|(?={re.escape(closer)})").set_name(f"`,` or `{closer}`").suppress()
    more = pp.Regex(rf"(?![\s{re.escape(closer)}])").suppress()
    return _many(more - item - separator) - _mark(closer)


def _number(token: syntax.Name) -> syntax.Literal:
    digits = token.text.replace("_", "").lower()
    if len(digits) <= MAX_DIGITS:
        if re.fullmatch("0x[0-9a-f]{1,200}|0b[01]+", digits):
            return syntax.Literal(token.span, int(digits, 0), is_mask=True)
        if re.fullmatch("[0-9]+", digits):
            return syntax.Literal(token.span, int(digits))
        if re.fullmatch(r"[0-9]+(\.[0-9]*)?(e[-+]?[0-9]+)?", digits):
            if math.isinf(float(digits)):
                raise BadLiteralError(token.span, "this number does not fit an f32", "")
            return syntax.Literal(token.span, float(digits))
    raise BadLiteralError(token.span, "this is not a number", "write 3, 3.0, 1e-3, 0xFF or 0b10")


def _string(token: syntax.Name) -> syntax.Literal:
    def unescaped(match: re.Match[str]) -> str:
        if match[1] in ESCAPES:
            return ESCAPES[match[1]]
        code = int(match[2], 16) if match[2] else -1
        if 0 <= code < 0xD800 or 0xDFFF < code <= 0x10FFFF:
            return chr(code)
        start = token.span.start + 1
        span = Span(start + match.start(), start + match.end())
        hint = r"the escapes are \n, \t, \r, \0, \", \\ and \u{e9}"
        raise BadLiteralError(span, f"unknown escape `{match[0]}`", hint)

    text = re.sub(r"\\(u\{([0-9a-fA-F]{1,6})\}|.)", unescaped, token.text[1:-1])
    return syntax.Literal(token.span, text)


def _operand(
    signs: list[syntax.Name],
    first: syntax.Expression,
    suffixes: list[syntax.Step],
    casts: list[syntax.Step],
) -> syntax.Expression:
    unary = [syntax.Unary(sign.span, sign.text) for sign in reversed(signs)]
    steps = [*suffixes, *unary, *casts]
    if not steps:
        return first
    ends = [first.span, *(step.span for step in steps)]
    return syntax.Chain(min(ends).to(max(ends)), first, steps)


def _by_precedence(*row: Any, level: int = 0) -> syntax.Expression:
    """The tree for `operand operator operand ...`: cut at the loosest operators, and recurse."""
    first: syntax.Expression = row[0]
    if len(row) == 1:
        return first
    cuts = [at for at in range(1, len(row), 2) if row[at].text in LOOSEST_FIRST[level]]
    first, *rest = (
        _by_precedence(*row[after + 1 : before], level=level + 1)
        for after, before in zip([-1, *cuts], [*cuts, len(row)], strict=True)
    )
    if not rest:
        return first
    span = first.span.to(rest[-1].span)
    if row[cuts[0]].text in ("||", "&&"):
        return syntax.Logic(span, row[cuts[0]].text, [first, *rest])
    steps: list[syntax.Step] = [
        syntax.Binary(row[at].span.to(right.span), row[at], right)
        for at, right in zip(cuts, rest, strict=True)
    ]
    return syntax.Chain(span, first, steps)


def _bracketed(
    opener: syntax.Name, inner: syntax.Expression, closer: syntax.Name
) -> syntax.Expression:
    return syntax.Chain(opener.span.to(closer.span), inner, [])


def _call(name: syntax.Name, *rest: Any) -> syntax.Name | syntax.Call:
    """A name, with the arguments and closing bracket that may follow it."""
    return syntax.Call(name.span.to(rest[1].span), name, rest[0]) if rest else name


def _member(named: syntax.Name | syntax.Call) -> syntax.Step:
    return syntax.Member(named.span, named) if isinstance(named, syntax.Name) else named


def _attribute(named: syntax.Name | syntax.Call) -> syntax.Call:
    return syntax.Call(named.span, named, []) if isinstance(named, syntax.Name) else named


def _simple_statement(value: syntax.Expression, *assigned: Any) -> syntax.Statement:
    return syntax.Assign(value, *assigned) if assigned else syntax.Evaluate(value)


def _marked(head: pp.ParserElement, build: Callable[..., object]) -> pp.ParserElement:
    """What may follow attributes. It is built from its start, those, and the head's parts."""

    def built(marks: list[Any], *parts: Any) -> object:
        found = [_attribute(named) for mark in marks if isinstance(mark, list) for named in mark]
        return build((marks or parts)[0].span, found, *parts)

    return _rule(_many(attributes) + head, built)


def _if_value(keyword: syntax.Name, *parts: Any) -> syntax.IfValue:
    *arms, otherwise, closer = parts
    return syntax.IfValue(keyword.span.to(closer.span), arms, otherwise)


def _pair(element: pp.ParserElement) -> pp.ParserElement:
    # pyparsing unpacks a tuple that an action returns, unless a list holds it.
    return _rule(element, lambda first, second: [(first, second)])


def _name(what: str = "a name") -> pp.ParserElement:
    return _token(NAME, what)


def _soft(word: str, before: str) -> pp.ParserElement:
    """A word that is a keyword only before this pattern, where no name could stand."""
    return _token(rf"{word}\b(?=\s*{before})", f"`{word}`")


# Types

type_name = pp.Forward()
list_type = _rule(
    _mark("[") - type_name - _mark("]"),
    lambda opener, item, closer: syntax.ListType(opener.span.to(closer.span), item),
)
type_name <<= _one_of("a type", _name(), list_type)

# Expressions

expression = pp.Forward()
expression.set_name("an expression")
arguments = _skip("(") - _separated(expression, ")")
dot = _token(r"\.(?!\.)", "`.`")

name_or_call = _rule(_name() + pp.Opt(arguments), _call)
number = _rule(
    _token(r"0[xb]\w*|[0-9][0-9_]*(\.[0-9][0-9_]*|\.(?![.\w]))?([eE][-+][0-9])?\w*", "a number"),
    _number,
)
string = _rule(_token(STRING, "a string"), _string)
truth = _rule(
    _token(r"(true|false)\b", "`true` or `false`"),
    lambda word: syntax.Literal(word.span, word.text == "true"),
)
variant = _rule(
    dot - _name("the name of an enum's value"),
    lambda mark, name: syntax.Variant(mark.span.to(name.span), name),
)
list_of = _rule(
    _mark("[") - _separated(expression, "]"),
    lambda opener, items, closer: syntax.ListOf(opener.span.to(closer.span), items),
)
awaited = _rule(
    _mark("await") - _rule(_name("something to wait for") - arguments, _call),
    lambda keyword, call: syntax.Await(keyword.span.to(call.span), call),
)
bracketed = _rule(_mark("(") - expression - _mark(")"), _bracketed)
struct_of = _rule(
    _token(NAME + r"(?=\s*\{\s*\w+\s*:(?!:))", "a name")
    - _skip("{")
    - _separated(_pair(_name("a field's name") - _skip(":") - expression), "}"),
    lambda name, fields, closer: syntax.StructOf(name.span.to(closer.span), name, fields),
)
value_arm = _pair(expression - _skip("{") - expression - _skip("}") - _skip("else"))
if_value = _rule(
    _mark("if")
    - value_arm
    - pp.ZeroOrMore(_skip("if") - value_arm)
    - _skip("{")
    - expression
    - _mark("}"),
    _if_value,
)
primary = _one_of(
    "an expression",
    *(struct_of, name_or_call, number, string, variant, truth, bracketed, list_of, awaited),
    if_value,
)

member = _rule(dot.suppress() - name_or_call, _member)
index = _rule(
    _mark("[") - expression - _mark("]"),
    lambda opener, at, closer: syntax.Index(opener.span.to(closer.span), at),
)
cast = _rule(_mark("as") - type_name, lambda word, to: syntax.Cast(word.span.to(to.span), to))
sign = _token("[-!]", "`-` or `!`")
operand = _rule(_many(sign) + primary + _many(member | index) + _many(cast), _operand)
operator = _token(r"\|\||&&|[=!]=|[<>]=?|[-+*/%](?!=)", "an operator")
# Flat, with precedence applied afterwards: pyparsing's infix_notation takes exponential time.
expression <<= _rule(operand + pp.ZeroOrMore(operator - operand), _by_precedence)

# Statements

statement = pp.Forward()
end = _skip(";")
block = _rule(
    _mark("{") - _many(statement) - _token("}", "a statement or `}`"),
    lambda opener, statements, closer: syntax.Block(opener.span.to(closer.span), statements),
)
let = _rule(
    _skip("let") - _name() - _maybe(_skip(":") - type_name) - _skip("=") - expression - end,
    syntax.Let,
)
if_arm = _pair(_skip("if") - expression - block)
if_else = _rule(
    if_arm + _many(_skip("else") + if_arm) + _maybe(_skip("else") - block),
    lambda first, others, otherwise: syntax.If([first, *others], otherwise),
)
while_loop = _rule(_skip("while") - expression - block, syntax.While)
for_loop = _rule(
    _skip("for") - _name() - _skip("in") - expression - _maybe(_skip("..") - expression) - block,
    syntax.For,
)
jump = _rule(_token(r"(break|continue)\b", "`break` or `continue`") - end, syntax.Jump)
return_value = _rule(_mark("return") - _maybe(expression) - end, syntax.Return)
patterns = pp.Group(expression + pp.ZeroOrMore(_skip("|") - expression), aslist=True)
match_arm = _pair(patterns - _skip("=>") - block - pp.Opt(_skip(",")))
match_enum = _rule(
    _skip("match") - expression - _skip("{") - _many(match_arm) - _skip("}", "an arm or `}`"),
    syntax.Match,
)
simple = _rule(
    expression + pp.Opt(_token("[-+*/%]?=", "`=`") - expression) - end, _simple_statement
)
goto = _rule(
    _soft("goto", NAME) - name_or_call - end,
    lambda keyword, to: syntax.Goto(
        keyword.span.to(to.span), _attribute(to).name, _attribute(to).arguments
    ),
)
race_name = _skip("let") - _name() - _maybe(_skip(":") - type_name) - _skip("=")
race_end = _skip("=>") - block - pp.Opt(_skip(","))
waited = _rule(_name("something to wait for") - arguments, _call)
race_arm = _rule(race_name - waited - race_end, syntax.RaceArm) | _rule(
    waited - race_end, lambda call, body: syntax.RaceArm(None, None, call, body)
)
race = _rule(
    _soft("race", r"\{") - _skip("{") - _many(race_arm) - _token("}", "an arm or `}`"),
    lambda keyword, arms, closer: syntax.Race(keyword.span.to(closer.span), arms),
)
statement <<= pp.MatchFirst(
    [let, if_else, goto, race, simple, return_value, for_loop, while_loop, match_enum, jump, block]
    + [end]
)

# Items

parameter = _pair(_name("a parameter's name") - _skip(":") - type_name)
parameters = _skip("(") - _separated(parameter, ")")
function = _rule(
    _token(r"(async\s+)?fn\b", "`fn`")
    - _name("the function's name")
    - parameters
    - _maybe(_skip("->") - type_name)
    - block,
    lambda keyword, name, parameters, _closer, result, body: syntax.Function(
        keyword.span.to(body.span), name, parameters, result, body, keyword.text != "fn"
    ),
)
attributes = _mark("#[") - _separated(name_or_call, "]")
field = _marked(
    _name()
    - _skip(":")
    - type_name
    - _maybe(_skip("=") - expression)
    - pp.Regex(r",|(?=\}|(async\s+)?fn\b|(state|when)\b(?!\s*:))").set_name("`,`").suppress(),
    lambda start, found, name, *rest: syntax.Field(start.to(name.span), found, name, *rest),
)
when = _rule(
    _soft("when", r"[^\s:]") - expression - block,
    lambda keyword, test, body: syntax.When(keyword.span.to(body.span), test, body),
)
members_end = _skip("}", "a field, a function or `}`")
state = _marked(
    _soft("state", NAME)
    - _name()
    - pp.Group(pp.Opt(parameters), aslist=True)
    - _skip("{")
    - _many(function | when | field | _skip(","))
    - members_end,
    lambda start, found, _keyword, name, listed, members: syntax.State(
        start.to(name.span), name, listed[0] if listed else [], members, found
    ),
)
component = _marked(
    _mark("component")
    - _name("the component's name")
    - _skip("{")
    - _many(function | when | state | field | _skip(","))
    - members_end,
    lambda start, found, _keyword, name, members: syntax.Component(
        start.to(name.span), name, members, found
    ),
)
struct = _rule(
    _soft("struct", NAME) - _name() - _skip("{") - _many(field) - _skip("}", "a field or `}`"),
    lambda keyword, name, fields: syntax.Struct(keyword.span.to(name.span), name, fields),
)
enum_value = _marked(_name(), lambda _start, found, name: [(name, found)])
enum = _rule(
    _mark("enum")
    - _name("the enum's name")
    - _skip("{")
    - _separated(enum_value.set_name("a name"), "}"),
    lambda keyword, name, values, _closer: syntax.Enum(
        keyword.span.to(name.span), name, [v[0] for v in values], [v[1] for v in values]
    ),
)
const = _rule(
    _skip("const") - _name() - _skip(":") - type_name - _skip("=") - expression - end, syntax.Const
)
use = _rule(
    _soft("use", '"') - string - end,
    lambda keyword, path: syntax.Use(keyword.span.to(path.span), path.value, path.span),
)

SCRIPT = (
    pp.ZeroOrMore(component | enum | struct | const | function | use | end)
    - pp.StringEnd().set_name("`component`, `enum`, `const` or `fn`")
).parse_with_tabs()
CONDITION = (expression - pp.StringEnd().set_name("an operator")).parse_with_tabs()
