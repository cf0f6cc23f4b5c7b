"""The decorators that turn a function over numbers and arrays into machine code.

Importing this module imports numba, which is slow. So only modules of kernels import it, and they
are themselves imported on first need.
"""

import functools
import hashlib
import inspect
import sys
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any, TypeVar, cast

from numba.core import config, types
from numba.core.caching import FunctionCache, NullCache
from numba.core.registry import CPUDispatcher
from numba.core.runtime.nrt import rtsys

from ecs_keep.core.gc_pause import collection_paused

F = TypeVar("F", bound=Callable[..., Any])

# Dividing by zero gives an infinity, as in numpy, so that no division needs a check.
_OPTIONS = {"nopython": True, "error_model": "numpy", "no_cfunc_wrapper": True}


def kernel(function: F) -> F:
    """Compile a function that Python calls, on its first call, and keep the code on disk."""
    if config.DISABLE_JIT:  # type: ignore[attr-defined]
        return function
    compiled: Any = _Kernel(function, targetoptions=dict(_OPTIONS))
    compiled.enable_caching()
    return cast(F, compiled)


def subkernel(function: F) -> F:
    """Compile a function as part of the kernels that call it. From Python it runs as Python.

    It compiles quicker than a kernel and counts no references, so it can neither make an array nor
    return one.
    """
    return _subkernel(function, inline=False)


def inlined(function: F) -> F:
    """A small subkernel that is copied into each caller, so that passing it arrays is free."""
    return _subkernel(function, inline=True)


def _subkernel(function: F, inline: bool) -> F:
    if config.DISABLE_JIT:  # type: ignore[attr-defined]
        return function
    options = {"no_cpython_wrapper": True, "_nrt": False, "forceinline": inline}
    return cast(F, _Subkernel(function, targetoptions=_OPTIONS | options))


class _Kernel(CPUDispatcher):
    def enable_caching(self) -> None:
        try:
            self._cache: Any = _Cache(self.py_func)  # type: ignore[no-untyped-call]
        except RuntimeError:  # Neither the source's folder nor the user's cache can be written to.
            self._cache = _NoCache()

    def compile(self, sig: Any) -> Any:
        # Looking for garbage among the compiler's many objects would take a tenth of its time.
        with collection_paused():
            return super().compile(sig)

    def get_call_template(self, args: Any, kws: Any) -> Any:
        # Left alone, numba compiles a callee anew for every constant that it is passed.
        return super().get_call_template(tuple(map(types.unliteral, args)), kws)


class _Subkernel(_Kernel):
    def __call__(self, *args: Any) -> Any:
        return self.py_func(*args)


class _Cache(FunctionCache):
    """numba's cache, which by itself sees edits to the function's own file and to no other."""

    def _index_key(self, sig: Any, codegen: Any) -> Any:
        key = super()._index_key(sig, codegen)  # type: ignore[no-untyped-call]
        return key, _fingerprint(self._py_func.__module__)

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        # numba would import the whole compiler first, which is most of the time a warm start takes.
        rtsys.initialize(target_context)
        loaded = self._load_overload(sig, target_context)  # type: ignore[no-untyped-call]
        if loaded is None:
            _announce("later runs will start at once")
        return loaded


class _NoCache(NullCache):
    def load_overload(self, sig: Any, target_context: Any) -> None:
        _announce("set NUMBA_CACHE_DIR to a writable folder to do so only once")


@functools.cache
def _fingerprint(module_name: str) -> str:
    """Hash a module's source, its constants, and the modules of the kernels and tuples it names."""
    module = sys.modules[module_name]
    digest = hashlib.sha256(Path(inspect.getfile(module)).read_bytes())
    for name, value in vars(module).items():
        if name.isupper() and isinstance(value, int | float | tuple):
            digest.update(repr(value).encode())
        elif (source := _source_of(value)) not in (None, module_name):
            digest.update(_fingerprint(source).encode())
    return digest.hexdigest()


def _source_of(value: object) -> str | None:
    """The module whose edits would change the code of a kernel that uses this value."""
    if isinstance(value, _Kernel) or (isinstance(value, type) and issubclass(value, tuple)):
        return value.__module__
    if isinstance(value, ModuleType) and any(isinstance(v, _Kernel) for v in vars(value).values()):
        return value.__name__
    return __name__ if value is kernel or value is subkernel else None


@functools.cache
def _announce(outlook: str) -> None:
    print(f"ecs-keep: compiling for this machine; {outlook}.", file=sys.stderr)
