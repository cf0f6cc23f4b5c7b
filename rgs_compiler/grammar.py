"""The grammar. A string in a rule is a keyword or punctuation that leaves nothing in the tree.

Choices go by what lies ahead, given as patterns. The words that the language gained after its first
release are keywords only before something that could not follow a name.
"""

import re
from collections.abc import Callable
from typing import Any

import pyparsing as pp

from ecs_keep.rgs_compiler import literals, syntax
from ecs_keep.rgs_compiler.diagnostics import Span
from ecs_keep.rgs_compiler.elements import Choice, Continued, Listing, Many, Maybe, Separated, Word
from ecs_keep.rgs_compiler.prescan import KEYWORDS, STRING

NAME = rf"(?!(?:{'|'.join(KEYWORDS)})\b)[^\W\d]\w*+"
NUMBER = r"0[xb]\w*|[0-9][0-9_]*(?:\.[0-9][0-9_]*|\.(?![.\w]))?(?:[eE][-+][0-9])?\w*"
OPERATOR = r"\|\||&&|[=!]=|[<>]=?|[-+*/%](?!=)"
LOOSEST_FIRST = (("||",), ("&&",), ("==", "!=", "<", "<=", ">", ">="), ("+", "-"), ("*", "/", "%"))

_DOT = r"\.(?!\.)"
_EQUALS = "=(?![=>])"
_VALUE = rf'{NAME}|[-!0-9"(\[]|{_DOT}|(?:await|false|if|true)\b'
_FUNCTION = r"(?:async\s+)?fn\b"
_STATE = rf'(?:#\[(?:{STRING}|[^":;])*?\]\s*)?state\s+{NAME}'
_ITEM = r"(?:component|const|enum)\b|struct\s+\w"
_MEMBER = rf"{_ITEM}|{_FUNCTION}|#\[|(?:state|when)\s+[!\w]"


def _mark(text: str, build: Any = syntax.Name) -> Word:
    """A keyword or bracket whose place the tree needs."""
    pattern = text + r"\b" if text.isalpha() else _EQUALS if text == "=" else re.escape(text)
    return Word(pattern, f"`{text}`", build, is_closer=text in (")", "]", ";", "=>"))


def _row(*parts: pp.ParserElement | str) -> pp.ParserElement:
    return pp.And([_mark(part, None) if isinstance(part, str) else part for part in parts])


def _rule(build: Callable[..., object], *parts: pp.ParserElement | str) -> pp.ParserElement:
    return _row(*parts).set_parse_action(lambda _text, _start, tokens: [build(*tokens)])


def _pair(*parts: pp.ParserElement | str) -> pp.ParserElement:
    return _rule(lambda first, second: (first, second), *parts)


def _name(what: str = "a name") -> Word:
    return Word(NAME, what)


def _marked(build: Callable[..., object], *parts: pp.ParserElement | str) -> pp.ParserElement:
    """What may follow attributes. It is built from its start, those, and its parts."""

    def built(marks: list[Any], *found: Any) -> object:
        start = marks[1] if marks else found[0].span
        return build(start, [_called(one) for listed in marks[::2] for one in listed], *found)

    return _rule(built, Many(r"#\[", Separated("#[", name_or_call, "]")), *parts)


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


def _call(name: syntax.Name, arguments: list[syntax.Expression], brackets: Span) -> syntax.Call:
    return syntax.Call(name.span.to(brackets), name, arguments)


def _called(named: syntax.Name | syntax.Call) -> syntax.Call:
    return _call(named, [], named.span) if isinstance(named, syntax.Name) else named


def _member(named: syntax.Name | syntax.Call) -> syntax.Step:
    return syntax.Member(named.span, named) if isinstance(named, syntax.Name) else named


def _goto(keyword: syntax.Name, to: syntax.Name | syntax.Call) -> syntax.Goto:
    call = _called(to)
    return syntax.Goto(keyword.span.to(call.span), call.name, call.arguments)


def _simple_statement(value: syntax.Expression, *assigned: Any) -> syntax.Statement:
    return syntax.Assign(value, *assigned) if assigned else syntax.Evaluate(value)


# Types

type_name = Choice("a type", {NAME: _name()})
type_name.choices[r"\["] = _rule(
    lambda opener, item, closer: syntax.ListType(opener.span.to(closer.span), item),
    *(_mark("["), type_name, _mark("]")),
)
declared_type = Maybe(":", _row(":", type_name))

# Expressions

primary = Choice("an expression", {}, syntax.Error)
operand = Choice("an expression", {})
# Flat, with precedence applied afterwards: pyparsing's infix_notation takes exponential time.
expression = Continued(
    lambda first, rest: _by_precedence(first, *rest),
    operand,
    OPERATOR,
    Many(OPERATOR, _row(Word(OPERATOR, "an operator"), operand)),
)
arguments = Separated("(", expression, ")")
name_or_call = Continued(_call, _name(), r"\(", arguments)
waited = _rule(_call, _name("something to wait for"), arguments)
string = Word(STRING, "a string", literals.string)
value_arm = _pair("if", expression, "{", expression, "}", "else")
primary.choices |= {
    r"[^\W\d]\w*+\s*\{\s*\w+\s*:(?!:)": _rule(
        lambda name, fields, braces: syntax.StructOf(name.span.to(braces), name, fields),
        _name("an expression"),
        Separated("{", _pair(_name("a field's name"), ":", expression), "}"),
    ),
    NAME: name_or_call,
    "[0-9]": Word(NUMBER, "a number", literals.number),
    '"': string,
    _DOT: _rule(
        lambda dot, name: syntax.Variant(dot.span.to(name.span), name),
        *(_mark("."), _name("the name of an enum's value")),
    ),
    r"(?:true|false)\b": Word(r"\w+", "", lambda span, word: syntax.Literal(span, word == "true")),
    r"\(": _rule(
        lambda opener, inner, closer: syntax.Chain(opener.span.to(closer.span), inner, []),
        *(_mark("("), expression, _mark(")")),
    ),
    r"\[": _rule(lambda items, span: syntax.ListOf(span, items), Separated("[", expression, "]")),
    r"await\b": _rule(
        lambda keyword, call: syntax.Await(keyword.span.to(call.span), call), _mark("await"), waited
    ),
    r"if\b": _rule(
        lambda start, arms, last, closer: syntax.IfValue(start.to(closer.span), arms, last),
        Word("", "", lambda span, _: span),
        *(Many(r"if\b", value_arm), "{", expression, _mark("}")),
    ),
}
member = _rule(_member, ".", name_or_call)
index = _rule(
    lambda opener, at, closer: syntax.Index(opener.span.to(closer.span), at),
    *(_mark("["), expression, _mark("]")),
)
cast = _rule(lambda word, to: syntax.Cast(word.span.to(to.span), to), _mark("as"), type_name)
lone_dot = _row(".", Word(NAME, "a name", None, is_closer=True))  # What is before it is kept.
suffix = Choice("", {r"\.\s*[;{})\]]": lone_dot, r"\.": member, r"\[": index})
steps = _row(Many(rf"{_DOT}|\[", suffix), Many(r"as\b", cast))
operand.choices |= {
    "[-!]": _rule(_operand, Many("[-!]", Word("[-!]", "")), primary, steps),
    "": Continued(lambda *parts: _operand([], *parts), primary, rf"{_DOT}|\[|as\b", steps),
}

# Statements

statement = Choice("a statement or `}`", {})
Listing.body = Listing(statement, _MEMBER, keeps_errors=True)
block = _rule(lambda statements, span: syntax.Block(span, statements), Listing.body)
if_arm = _pair("if", expression, block)
arm_end = _row("=>", block, Maybe(",", _mark(",", None), ()))
patterns = _rule(
    lambda first, others: [first, *others], expression, Many(r"\|", _row("|", expression))
)
match_arm = Choice("an arm or `}`", {_VALUE: _pair(patterns, arm_end)})
race_name = Maybe(r"let\b", _row("let", _name(), declared_type, "="), (None, None))
race_arm = Choice("an arm or `}`", {r"[^\W\d]": _rule(syntax.RaceArm, race_name, waited, arm_end)})
assignment = Maybe("[-+*/%]?=", _row(Word("[-+*/%]?=", ""), expression), ())
equals = Word(_EQUALS, "`=`", None, is_closer=True)
statement.choices |= {
    r"let\b": _rule(syntax.Let, "let", _name(), declared_type, equals, expression, ";"),
    r"if\b": _rule(
        lambda first, others, otherwise: syntax.If([first, *others], otherwise),
        if_arm,
        Many(r"else\s+if\b", _row("else", if_arm)),
        Maybe(r"else\b", _row("else", block)),
    ),
    rf"goto\s+{NAME}": _rule(_goto, _mark("goto"), name_or_call, ";"),
    r"race\s*\{": _rule(
        lambda keyword, arms, braces: syntax.Race(keyword.span.to(braces), arms),
        *(_mark("race"), Listing(race_arm, _MEMBER)),
    ),
    _VALUE: _rule(_simple_statement, expression, assignment, ";"),
    r"return\b": _rule(syntax.Return, _mark("return"), Maybe(_VALUE, expression), ";"),
    r"for\b": _rule(
        syntax.For,
        *("for", _name(), "in", expression, Maybe(r"\.\.", _row("..", expression)), block),
    ),
    r"while\b": _rule(syntax.While, "while", expression, block),
    r"match\b": _rule(
        lambda subject, arms, _braces: syntax.Match(subject, arms),
        *("match", expression, Listing(match_arm, _MEMBER)),
    ),
    r"(?:break|continue)\b": _rule(syntax.Jump, Word(r"\w+", ""), ";"),
    r"\{": block,
    ";": _mark(";", None),
}

# Items

parameters = Separated("(", _pair(_name("a parameter's name"), ":", type_name), ")")
function = _rule(
    lambda keyword, name, listed, _brackets, result, body: syntax.Function(
        keyword.span.to(body.span), name, listed, result, body, keyword.text != "fn"
    ),
    *(Word(_FUNCTION, ""), _name("the function's name"), parameters),
    *(Maybe("->", _row("->", type_name)), block),
)
field = _marked(
    lambda start, marks, name, *rest: syntax.Field(start.to(name.span), marks, name, *rest),
    *(_name("a field's name"), ":", type_name, Maybe(_EQUALS, _row("=", expression))),
    Word(rf",|(?=\}}|{_FUNCTION}|(?:state|when)\b(?!\s*:))", "`,`", None, is_closer=True),
)
when = _rule(
    lambda keyword, test, body: syntax.When(keyword.span.to(body.span), test, body),
    *(_mark("when"), expression, block),
)
fields = {rf"#\[|{NAME}": field, ",": _mark(",", None)}
members = {_FUNCTION: function, r"when\b\s*[^\s:]": when, **fields}
state = _marked(
    lambda start, marks, _keyword, name, listed, _brackets, inside, braces: syntax.State(
        start.to(name.span), name, listed or [], inside, marks, braces
    ),
    *(_mark("state"), _name(), Maybe(r"\(", parameters, (None, None))),
    Listing(Choice("a field, a function or `}`", members), f"{_ITEM}|{_STATE}"),
)
component = _marked(
    lambda start, marks, _keyword, name, inside, braces: syntax.Component(
        start.to(name.span), name, inside, marks, braces
    ),
    *(_mark("component"), _name("the component's name")),
    Listing(Choice("a field, a function or `}`", {_STATE: state, **members}), _ITEM),
)
struct = _rule(
    lambda keyword, name, inside, braces: syntax.Struct(
        keyword.span.to(name.span), name, inside, braces
    ),
    *(_mark("struct"), _name(), Listing(Choice("a field or `}`", fields), f"{_ITEM}|{_FUNCTION}")),
)
enum_value = _marked(lambda _start, marks, name: (name, marks), _name())
enum = _rule(
    lambda keyword, name, values, braces: syntax.Enum(
        keyword.span.to(name.span),
        name,
        [value for value, _ in values],
        [marks for _, marks in values],
        braces,
    ),
    *(_mark("enum"), _name("the enum's name"), Separated("{", enum_value, "}")),
)
use = _rule(
    lambda keyword, path: syntax.Use(keyword.span.to(path.span), path.value, path.span),
    *(_mark("use"), string, ";"),
)
item = Choice(
    "`component`, `enum`, `struct`, `const`, `fn` or `use`",
    {
        r"#\[|component\b": component,
        r"enum\b": enum,
        r"struct\b": struct,
        r"const\b": _rule(syntax.Const, "const", _name(), ":", type_name, "=", expression, ";"),
        _FUNCTION: function,
        r"use\b": use,
        ";": _mark(";", None),
    },
)

SCRIPT = Listing(item).parse_with_tabs()
CONDITION = _row(Word("", "", None), expression, Word(r"\Z", "an operator", None)).parse_with_tabs()
