"""The decorators that turn a function over numbers and arrays into machine code."""

import os
from collections.abc import Callable
from typing import Any, TypeVar, cast

from ecs_keep.native.registry import DEFINITIONS, Definition, fingerprint
from ecs_keep.native.signatures import signature_of

F = TypeVar("F", bound=Callable[..., Any])

_AS_PYTHON = os.environ.get("NUMBA_DISABLE_JIT", "0") != "0"


def kernel(function: F) -> F:
    """Compile a function that Python calls, for the one signature that its annotations give."""
    signature = signature_of(function)
    compiled = function
    if not _AS_PYTHON:
        from ecs_keep.native.compiler import Kernel

        compiled = cast(F, Kernel(function, signature))
    return _define(Definition(function, signature), compiled)


def subkernel(function: F) -> F:
    """Compile a function as part of the kernels that call it. From Python it runs as Python.

    It compiles quicker than a kernel and counts no references, so it can neither make an array nor
    return one.
    """
    return _define(Definition(function, None), function)


def inlined(function: F) -> F:
    """A small subkernel that is copied into each caller, so that passing it arrays is free."""
    return _define(Definition(function, None, inline=True), function)


def _define(definition: Definition, named: F) -> F:
    fingerprint(definition.function.__module__)
    DEFINITIONS[named] = definition
    return named
