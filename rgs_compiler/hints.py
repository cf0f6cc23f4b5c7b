"""Hints for what people write out of habit from other languages."""

import re

from ecs_keep.rgs_compiler.diagnostics import Span, near_name
from ecs_keep.rgs_compiler.prescan import KEYWORDS

_POINT = "write a point as `vec2(x, y)`"
_RANGE = "count with `for i in 0..n { }`"
_NOBODY = "nobody is `node(0)`"
_LIST = "write a list's type as `[Node]`"
_LISTS = "a list changes by `push(x)`, `pop()`, `remove_at(i)`, `clear()` and `list[i] = x`"
_FIELD = "write a field as `speed: f32 = 1.0,`"

# A pattern for the code around a syntax error, with @ at its place. The first to match is taken.
_SYNTAX = {
    r"\(\s*(&?self\s*@|@&)": "leave out `self`: a component's functions see its fields by name",
    r"\blet\s+mut\s+@": "leave out `mut`: every variable can be assigned",
    r"\bpub\s+@|@pub\b": "there is no `pub`: leave it out",
    r"@(impl|class)\b": "fields and functions go together, in a `component`",
    r"@(import|mod)\b|\buse\s+@": 'name a file as in `use "other.rgs";`; the verbs need no import',
    r"\blet\s+\w+\s*(:[^=;]*)?@;": "a variable needs a first value, as in `let count = 0;`",
    r"\bloop\s*@\{": "write `while true { }`",
    r"\bfor\s*@\(": _RANGE,
    r"\.\.@=": "a range stops below its end: write `a..b + 1`",
    r"\bVec2\s*@(::|\{)|[=(,]\s*\([^()]*@,": _POINT,
    r"@::": "write an enum's value with a dot, as in `Mood.Keen`",
    r"\bVec@<|:\s*\[\w+@;": _LIST,
    r"\bOption@<": "there is no `Option`; a `Node` may be nobody, `node(0)`",
    r"\b(if|while)\b[^{;]*@=": "compare with `==`",
    r"@(and|or)\b|\bnot\s+@": "the logical operators are `&&`, `||` and `!`",
    r"@[&|](?![&|])|<@<": "the logical operators are `&&` and `||`; add masks with `+`",
    r"@\^|\*@\*": "write a power as `pow(x, 2)`",
    r"\belif\s+@": "write `else if`",
    r"\bvar\s+@": "declare a variable with `let`",
    r"\+@\+|--@;": "write `+= 1` or `-= 1`",
    r"=\s*@match\b": "this is a statement, with no value: assign inside its branches",
    r"@\?": "there is no `? :`; write `if a { b } else { c }`",
    r"\w@!\(": 'there are no macros: write `print("at " + text(x))`',
    r"\.@await\b|\bawait\s+@": "write it like `await wait(1.0)`",
    r"\)\s*@:": "a function's result comes after `->`",
    r"@['\u2018\u201c]": 'a string takes plain double quotes, `"`',
    r"@#(?!\[)": "a comment starts with `//`",
    r"\*@/": "`/* */` comments do not nest",
    r"\.@[0-9]": "a number starts with a digit, as in `0.5`",
    r"=>\s*@": "an arm's code goes in braces",
}

# By what the grammar expected, and what it found.
_MISPLACED = {
    ("`;`", "}"): "every statement ends with `;`, and a function's value needs `return`",
    ("`,`", ";"): _FIELD,
    ("`else`", ";"): "an `if` that gives a value needs an `else`",
    ("`}`", ";"): "a branch that gives a value has no `;`",
    ("`(`", "=>"): "an arm of `race` is a call, as in `wait(1.0) => { }`",
    ("something to wait for", "await"): "`race` waits for its arms itself: leave out `await`",
    ("a field, a function or `}`", "let"): _FIELD,
    ("`,` or `}`", "="): "an enum's values have no numbers of their own; `as i32` counts from 0",
}

# Unknown variables, functions and methods.
NAMES = {
    "self": "a field goes by its bare name, and this node is `this()`",
    "dt": "only `fn loop(dt: f32)` is given it: pass it on from there",
    "PI": "write `pi()`",
    "TAU": "write `tau()`",
    "Vec2": _POINT,
    "range": _RANGE,
    "atan2": "write `angle_of(vec2(x, y))`",
    "distance": "write `a.distance_to(b)`",
    **dict.fromkeys(("None", "nil", "nobody", "null"), _NOBODY),
    **dict.fromkeys(("append", "insert", "remove"), _LISTS),
    **dict.fromkeys(("format", "str", "to_string"), "make a str with `text(...)`"),
}

TYPES = {
    **dict.fromkeys(("float", "f64", "double", "number"), "f32"),
    **dict.fromkeys(("int", "i64", "u8", "u32", "u64", "usize"), "i32"),
    **dict.fromkeys(("String", "string"), "str"),
    "Entity": "Node",
}

# What other engines call the hooks.
HOOKS = {
    **dict.fromkeys(("init", "on_init", "on_ready", "on_start", "ready", "start"), "on_create"),
    **dict.fromkeys(("on_tick", "on_update", "process", "step", "tick", "update"), "loop"),
}


def syntax_hint(code: str, span: Span, expected: str) -> str:
    word = code[span.start : span.end]
    if hint := _MISPLACED.get((expected, word)) or _habit(code, span):
        return hint
    if word in ("component", "const", "enum", "fn") and expected.endswith("or `}`"):
        where = "at the top level" + " or in a component" * (word == "fn")
        return f"`{word}` belongs {where}; a `}}` may be missing above"
    if word in KEYWORDS and ("name" in expected or code.startswith(":", span.end)):
        return f"`{word}` is a keyword: choose another name"
    if expected == "`:`":
        return "give its type, as in `speed: f32`"
    if expected == "`{`" and word.isidentifier():
        return "the body goes in braces, however short"
    return near_name(word, re.findall(r"`(\w+)`", expected))


def _habit(code: str, span: Span) -> str:
    around = code[max(0, span.start - 80) : span.start] + "@" + code[span.start : span.end + 2]
    return next((hint for habit, hint in _SYNTAX.items() if re.search(habit, around)), "")
