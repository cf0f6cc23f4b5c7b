"""Makes Python syntax trees from templates. Templates are our text, and never a script's."""

import ast
from collections.abc import Mapping
from functools import cache
from typing import Any, TypeAlias, TypeVar

Piece = TypeVar("Piece", bound=ast.AST)

# What takes the place of a name: another name, an expression, or statements.
Filling: TypeAlias = str | ast.expr | list[ast.stmt]

_LOAD, _STORE = ast.Load(), ast.Store()


@cache
def parsed(template: str) -> list[ast.stmt]:
    return ast.parse(template).body


def fill(template: str, line: int, **fillings: Filling) -> list[ast.stmt]:
    """The template's statements, filled in and placed on that line of the script."""
    statements: list[ast.stmt] = filled(parsed(template), line, fillings)
    return statements


def filled(piece: Any, line: int, fillings: Mapping[str, Filling]) -> Any:
    kind = type(piece)
    if kind is ast.Name:
        filling = fillings.get(piece.id, piece.id)
        return at(line, ast.Name(filling, piece.ctx)) if type(filling) is str else filling
    if kind is list:
        copies = []
        for item in piece:
            copy = filled(item, line, fillings)
            copies += copy if type(copy) is list else [copy]
        return copies
    if not getattr(kind, "_fields", None):
        return piece
    copy = kind(*[filled(getattr(piece, name), line, fillings) for name in kind._fields])
    if kind is ast.Expr and type(copy.value) is list:
        return copy.value or at(line, ast.Pass())
    return at(line, copy)


def at(line: int, piece: Piece) -> Piece:
    vars(piece).update(lineno=line, col_offset=0)
    return piece


def load(line: int, name: str) -> ast.expr:
    return at(line, ast.Name(name, _LOAD))


def literal(line: int, value: Any) -> ast.expr:
    return at(line, ast.Constant(value))


def tuple_of(line: int, items: list[ast.expr]) -> ast.expr:
    return at(line, ast.Tuple(items, _LOAD))


def targets(line: int, names: list[str]) -> ast.expr:
    """The left side of `a, b = ...`."""
    stores: list[ast.expr] = [at(line, ast.Name(name, _STORE)) for name in names]
    return at(line, ast.Tuple(stores, _STORE))
