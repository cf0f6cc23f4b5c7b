"""Reads a game's Python for what it says, without running it."""

import ast
import contextlib
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from ecs_keep.assets.cache import read_bytes
from ecs_keep.core import LoadError


class Module(NamedTuple):
    file: Path
    nodes: list[ast.AST]
    has_run: bool
    """The scene is it, or imported it. Any other only lies beside it, and may be imported later."""

    def place(self, node: ast.expr) -> str:
        return f"{self.file}:{node.lineno}:{node.col_offset + 1}"

    def calls(self, names: Collection[str]) -> Iterator[ast.Call]:
        """Of functions or methods with these names."""
        calls = (node for node in self.nodes if isinstance(node, ast.Call))
        return (call for call in calls if last_name(call.func) in names)


def read_modules(have_run: Iterable[Path], folder: Path) -> list[Module]:
    beside = (file for file in sorted(folder.glob("*.py")) if not file.name.startswith("test_"))
    modules = []
    for file, has_run in (dict.fromkeys(beside, False) | dict.fromkeys(have_run, True)).items():
        with contextlib.suppress(LoadError, SyntaxError, ValueError):  # Then it has not run.
            modules.append(Module(file, list(ast.walk(ast.parse(read_bytes(file)))), has_run))
    return modules


def last_name(node: ast.AST) -> str:
    """`c` for `c`, and for `a.b.c`."""
    return node.id if isinstance(node, ast.Name) else getattr(node, "attr", "")


def argument(call: ast.Call, index: int, *keywords: str) -> ast.expr | None:
    named = (one.value for one in call.keywords if one.arg in keywords)
    return next(named, call.args[index] if index < len(call.args) else None)


def string_in(node: ast.AST | None) -> str | None:
    return node.value if isinstance(node, ast.Constant) and isinstance(node.value, str) else None
