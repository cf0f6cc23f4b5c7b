"""Reads a game's code, without running it, for the modules and files that it names."""

import ast
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from ecs_keep.assets.cache import read_bytes, read_text
from ecs_keep.core import KeepError

_IN_SCRIPT = re.compile(r'//.*|(\+\s*)?"((?:[^"\\\n]|\\.)*)"')


class Import(NamedTuple):
    file: Path
    line: int
    module: str
    names: tuple[str, ...]
    level: int
    is_optional: bool
    """It stands under a `try` or an `if`, so the game may do without it."""


class Text(NamedTuple):
    """A whole string, which may be the name of a file."""

    file: Path
    line: int
    value: str


def mentions(file: Path) -> Iterator[Import | Text]:
    if file.suffix == ".rgs":
        yield from _in_script(read_text(file), file, 1)
    elif file.suffix == ".py":
        try:
            tree = ast.parse(read_bytes(file), file)
        except SyntaxError as error:
            raise KeepError(f"{file}:{error.lineno or 1}: {error.msg}") from None
        yield from _in_python(tree, file, is_optional=False)


def _in_script(source: str, file: Path, first_line: int) -> Iterator[Text]:
    for line, text in enumerate(source.splitlines(), first_line):
        for joined, value in _IN_SCRIPT.findall(text):
            if value and not joined:
                yield Text(file, line, value)


def _in_python(node: ast.AST, file: Path, is_optional: bool) -> Iterator[Import | Text]:
    match node:
        case ast.Import(names):
            yield from (Import(file, node.lineno, each.name, (), 0, is_optional) for each in names)
        case ast.ImportFrom(module, names, level):
            wanted = tuple(each.name for each in names if each.name != "*")
            yield Import(file, node.lineno, module or "", wanted, level, is_optional)
        case ast.Constant(str(value)):
            yield Text(file, node.lineno, value)
            yield from _in_script(value, file, node.lineno)  # It may be a script's source.
        case (
            ast.Expr(ast.Constant())  # A docstring.
            | ast.JoinedStr()  # Parts of a name.
            | ast.BinOp(op=ast.Add(), right=ast.Constant())
            | ast.Call(ast.Attribute(attr="save"))  # A file that is written.
        ):
            pass
        case _:
            is_optional |= isinstance(node, ast.Try | ast.If)
            for child in ast.iter_child_nodes(node):
                yield from _in_python(child, file, is_optional)
