"""Generates scripts that are well formed, though seldom well typed, and laid out any old way."""

import re
from pathlib import Path

from ecs_keep import demos
from ecs_keep.rgs_compiler import syntax
from ecs_keep.rgs_compiler.diagnostics import Source, Span
from ecs_keep.rgs_compiler.parser import parse_leniently
from ecs_keep.rgs_compiler.prescan import scan

DEMO_SCRIPTS = sorted(Path(demos.__file__).resolve().parent.rglob("*.rgs"))

# The first form of each is taken once it is deep enough. `X*` is a few, and `X,` a few with commas.
FORMS = {
    "ITEM": [
        "const NAME : TYPE = VALUE ;",
        "FUNCTION",
        'use "a.rgs" ;',
        "MARK* component NAME { MEMBER* STATE* MEMBER* }",
        "struct NAME { FIELD* }",
        "enum NAME { VARIANT, }",
        ";",
    ],
    "VARIANT": ["NAME", "MARK NAME"],
    "STATE": ["state NAME { }", "MARK* state NAME ( PARAMETER, ) { MEMBER* }"],
    "MEMBER": ["FIELD", "FUNCTION", "when VALUE BLOCK", "NAME : TYPE FUNCTION"],
    "FIELD": ["NAME : TYPE ,", "MARK* NAME : TYPE = VALUE ,"],
    "MARK": ["#[ hidden ]", "#[ NAME ( TEXT , - NUMBER , [ ] ) , NAME ]"],
    "FUNCTION": ["fn NAME ( ) BLOCK", "async fn NAME ( PARAMETER, ) -> TYPE BLOCK"],
    "PARAMETER": ["NAME : TYPE"],
    "TYPE": ["f32", "NAME", "[ TYPE ]"],
    "BLOCK": ["{ }", "{ STATEMENT }", "{ STATEMENT* }", "{ STATEMENT STATEMENT* }"],
    "STATEMENT": [
        *("CALL ;", "let NAME = VALUE ;", "let NAME : TYPE = VALUE ;", "NAME . x -= VALUE ;"),
        *("NAME [ VALUE ] = VALUE ;", "return ;", "return VALUE ;", "break ;", "BLOCK", ";"),
        *("if VALUE BLOCK", "if VALUE BLOCK else if VALUE BLOCK else BLOCK", "while VALUE BLOCK"),
        *("for NAME in VALUE BLOCK", "for NAME in VALUE .. VALUE BLOCK", "match VALUE { ARM* }"),
        *("goto NAME ;", "goto CALL ;", "race { RUNNER* }", "await CALL ;", "- NAME ;"),
    ],
    "ARM": ["_ => { }", ". NAME | . NAME => BLOCK ,", "VALUE => BLOCK"],
    "RUNNER": ["CALL => BLOCK", "let NAME : TYPE = CALL => BLOCK ,"],
    "CALL": ["NAME ( )", "NAME ( VALUE, )"],
    "VALUE": ["TERM", "TERM", "TERM SIGN VALUE", "TERM as TYPE"],
    "TERM": [
        *("NAME", "NUMBER", "TEXT", "true", ". NAME", "CALL", "( VALUE )", "[ VALUE, ]", "- TERM"),
        *("! TERM", "TERM . NAME", "TERM . CALL", "TERM [ VALUE ]", "await CALL"),
        *("NAME { NAME : VALUE , PAIR, }", "if VALUE { VALUE } else { VALUE }"),
    ],
    "PAIR": ["NAME : VALUE"],
}
WORDS = {
    "NAME": [
        *("a", "é", "a_name_that_is_rather_long", "state", "when", "goto", "race", "until", "all"),
        *("async", "use", "struct", "current_state"),
    ],
    "NUMBER": ["1", "2.", "0.5", "1e-3", "0xFF", "1_000"],
    "TEXT": ['""', '"a  // b"', r'"\" { 🙂"', '"/* ;"'],
    "SIGN": ["+", "-", "*", "/", "%", "<", ">=", "==", "!=", "&&", "||"],
}
SPACES = [" "] * 30 + ["\n", "\n", "\n\n\n", "\t", "  "]
COMMENTS = [" // é, {\n", "\n// b\n", "\n/// doc\n", " /// late\n", " /* c */ ", "\n/* d\n  e */\n"]


def _tokens(chance, word, depth):
    if word in WORDS:
        return [chance.choice(WORDS[word])]
    if word[:-1] in FORMS:
        found = []
        for _ in range(chance.randint(0, 3 if depth > 0 else 0)):
            found += [*_tokens(chance, word[:-1], depth), *[","] * (word[-1] == ",")]
        return found[: -1 if word[-1] == "," and chance.random() < 0.8 else None]
    if word not in FORMS:
        return [word]
    form = chance.choice(FORMS[word]) if depth > 0 else FORMS[word][0]
    return [token for part in form.split() for token in _tokens(chance, part, depth - 1)]


def any_script(chance, comments=0.0):
    tokens = [token for _ in range(3) for token in _tokens(chance, "ITEM", chance.randint(4, 9))]
    spaces = (chance.choice(COMMENTS if chance.random() < comments else SPACES) for _ in tokens)
    return "".join(token + space for token, space in zip(tokens, spaces, strict=True))


def read(text, memory=None):
    """The tree and the mistakes."""
    source = Source(text, "probe.rgs")
    return parse_leniently(source, scan(source).code, memory), source.mistakes


def shape(tree):
    """A tree without its places."""
    if isinstance(tree, syntax.Node):
        parts = [getattr(tree, part) for part in tree.__struct_fields__]
        return type(tree).__name__, shape(parts)
    if isinstance(tree, list | tuple):
        return [shape(part) for part in tree if not isinstance(part, Span)]
    return tree


def token_spans(text):
    code = scan(Source(text, "")).code
    return [found.span() for found in re.finditer(r'"[^"\n]*"|[\w.]+|\S', code)]
