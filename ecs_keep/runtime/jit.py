"""The decorators that turn a function over numbers and arrays into machine code."""

import importlib.util
import os
import sys
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numpy as np

from ecs_keep.core import KeepError
from ecs_keep.native.loading import built_kernel, is_sealed
from ecs_keep.native.registry import DEFINITIONS, Definition, fingerprint
from ecs_keep.native.signatures import Signature, signature_of

F = TypeVar("F", bound=Callable[..., Any])

_MODE = os.environ.get("ECS_KEEP_KERNELS")
if os.environ.get("NUMBA_DISABLE_JIT", "0") != "0":
    _MODE = "python"
if hasattr(sys, "frozen"):
    _MODE = None
KERNELS_ARE_PYTHON = _MODE == "python"


def kernel(function: F) -> F:
    """A function that Python calls, compiled for the one signature that its annotations give.

    It runs the code that was built at install. If it has been edited since, numba compiles it.
    `ECS_KEEP_KERNELS=jit` always does that, and `=python` runs it as Python, for a debugger.
    """
    return _kernel(function, wide=False)


def wide_kernel(function: F) -> F:
    """A kernel of vector loops. It is built a second time for AVX2, with the same results.

    `ECS_KEEP_KERNELS=narrow` runs the first build on any processor.
    """
    return _kernel(function, wide=True)


def _kernel(function: F, wide: bool) -> F:
    signature = signature_of(function)
    compiled: Any = function
    if KERNELS_ARE_PYTHON:  # Machine code divides by zero in silence, and kernels count on that.
        compiled = np.errstate(divide="ignore", invalid="ignore")(function)
    elif _MODE != "source":  # The build's own mode.
        built = _MODE != "jit" and built_kernel(signature, wide and _MODE != "narrow")
        compiled = built or _just_in_time(function, signature)
    return cast(F, _define(Definition(function, signature, wide=wide), compiled))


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
    if not is_sealed():
        fingerprint(definition.function.__module__)
    DEFINITIONS[named] = definition
    return named


def _just_in_time(function: F, signature: Signature) -> Any:
    if not importlib.util.find_spec("numba"):
        raise KeepError(
            f"The kernel {signature.name} is not built, or has been edited since. "
            "Install ecs-keep again, or install numba to compile it."
        )
    from ecs_keep.native.compiler import Kernel

    return Kernel(function, signature)
