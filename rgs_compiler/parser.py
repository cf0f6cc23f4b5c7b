"""Runs the grammar."""

from typing import Any

import pyparsing as pp

from ecs_keep.rgs_compiler import grammar, syntax
from ecs_keep.rgs_compiler.diagnostics import Source, Span
from ecs_keep.rgs_compiler.memory import Memory
from ecs_keep.rgs_compiler.prescan import too_deep
from ecs_keep.rgs_compiler.reading import BadLiteralError, Reading


def parse_script(source: Source, code: str) -> list[syntax.Item]:
    """The script's items, or a `CompileError` with every mistake in its syntax."""
    items = parse_leniently(source, code)
    source.raise_mistakes()
    return items


def parse_leniently(source: Source, code: str, memory: Memory | None = None) -> list[syntax.Item]:
    """All that can be read of a script. The mistakes are left in the source.

    It raises only past a limit. With a memory, only what changed since its last use is read.
    """
    if memory:
        memory.edit(code)
    items: list[syntax.Item] = _parse(grammar.SCRIPT, Reading(code).begin(source, memory))
    return items


def parse_condition(source: Source, code: str) -> syntax.Expression:
    expression: syntax.Expression = _parse(grammar.CONDITION, Reading(code).begin(source, None))
    source.raise_mistakes()
    return expression


def _parse(rule: pp.ParserElement, text: Reading) -> Any:
    try:
        return rule.parse_string(text)[0]
    except BadLiteralError as error:
        raise text.source.error(*error.args) from None
    except pp.ParseException as error:
        text.complain(error.loc, error.msg)
        return syntax.Error(text.gap(error.loc))
    except RecursionError:  # The prescan counts brackets, and `if if if ...` nests without any.
        raise too_deep(text.source, Span(text.entry_start, text.entry_start + 1)) from None
