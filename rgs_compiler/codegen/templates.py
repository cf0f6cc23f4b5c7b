"""Makes Python syntax trees from templates. Templates are our text, and never a script's."""

import ast
from collections.abc import Mapping
from functools import cache
from typing import Any, TypeAlias, TypeVar

Piece = TypeVar("Piece", bound=ast.AST)

# What takes the place of a name: another name, an expression, or statements.
Filling: TypeAlias = str | ast.expr | list[ast.stmt]


@cache
def parsed(template: str) -> list[ast.stmt]:
    return ast.parse(template).body


@cache
def names_in(template: str, context: type[ast.expr_context]) -> list[str]:
    """Each name that the template loads or stores, as often as it does."""
    pieces = (piece for statement in parsed(template) for piece in ast.walk(statement))
    return [one.id for one in pieces if isinstance(one, ast.Name) and isinstance(one.ctx, context)]


def fill(template: str, line: int, fillings: Mapping[str, Filling]) -> list[ast.stmt]:
    """The template's statements, filled in and placed on that line of the script."""

    def copied(piece: Any) -> Any:
        if isinstance(piece, list):
            copies = [copied(item) for item in piece]
            return [one for copy in copies for one in (copy if isinstance(copy, list) else [copy])]
        if isinstance(piece, ast.Name):
            filling = fillings.get(piece.id, piece.id)
            return at(line, ast.Name(filling, piece.ctx)) if isinstance(filling, str) else filling
        if not isinstance(piece, ast.AST) or not piece._fields:
            return piece
        copy = type(piece)(**{name: copied(value) for name, value in ast.iter_fields(piece)})
        if isinstance(copy, ast.Expr) and isinstance(statements := copy.value, list):
            return statements or at(line, ast.Pass())
        return at(line, copy)

    statements: list[ast.stmt] = copied(parsed(template))
    return statements


def at(line: int, piece: Piece) -> Piece:
    vars(piece).update(lineno=line, end_lineno=line, col_offset=0, end_col_offset=0)
    return piece


def load(line: int, name: str) -> ast.expr:
    return at(line, ast.Name(name, ast.Load()))


def literal(line: int, value: Any) -> ast.expr:
    return at(line, ast.Constant(value))


def tuple_of(line: int, items: list[ast.expr]) -> ast.expr:
    return at(line, ast.Tuple(items, ast.Load()))


def targets(line: int, names: list[str]) -> ast.expr:
    """The left side of `a, b = ...`."""
    stores: list[ast.expr] = [at(line, ast.Name(name, ast.Store())) for name in names]
    return at(line, ast.Tuple(stores, ast.Store()))
