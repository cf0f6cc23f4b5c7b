"""Compiles kernels with numba, on first call. It leans on parts of numba that are not public."""

import functools
import hashlib
import os
import pickle
import sys
import uuid
from pathlib import Path
from typing import Any

import numba
from numba.core import compiler, serialize, types
from numba.core.caching import NullCache
from numba.core.registry import CPUDispatcher
from numba.core.runtime.nrt import rtsys
from numba.misc.appdirs import user_cache_dir
from numba.np.numpy_support import from_dtype

from ecs_keep.core.gc_pause import collection_paused
from ecs_keep.native.registry import DEFINITIONS, Definition, fingerprint
from ecs_keep.native.signatures import Array, Group, Kind, Signature

# Dividing by zero gives an infinity, as in numpy, so that no division needs a check.
_OPTIONS = {"nopython": True, "error_model": "numpy", "no_cfunc_wrapper": True}
_SCALARS = {int: types.int64, float: types.float64, bool: types.boolean, type(None): types.none}

_introduced: set[object] = set()


def numba_type(kind: Kind) -> Any:
    if isinstance(kind, Array):
        rank, strided, _, readonly = kind.layout
        return types.Array(from_dtype(kind.dtype), rank, "A" if strided else "C", readonly)
    if isinstance(kind, Group):
        return types.BaseTuple.from_types([numba_type(item) for item in kind.items], kind.cls)
    return _SCALARS[kind]


def cache_path(signature: Signature, *traits: object) -> Path:
    """Where to keep a kernel's code. Checkouts share it, as the name hashes all that it is from."""
    source = fingerprint(signature.name.rpartition(".")[0])
    key = hashlib.sha256(repr((source, numba.__version__, _OPTIONS, traits)).encode())
    folder = os.environ.get("NUMBA_CACHE_DIR") or user_cache_dir("ecs-keep", False)
    return Path(folder, "kernels", f"{signature.name}-{key.hexdigest()[:20]}")


def store(path: Path, content: object) -> None:
    """Write a cache file whole or not at all."""
    draft = path.with_name(uuid.uuid4().hex)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        draft.write_bytes(serialize.dumps(content))
        draft.replace(path)
    except OSError:
        _announce("its code cannot be kept; set NUMBA_CACHE_DIR to a writable folder")


def fetch(path: Path) -> Any:
    """What `store` wrote, or None if it is missing or damaged."""
    try:
        return pickle.loads(path.read_bytes())
    except Exception:  # Unpickling rubbish can raise anything.
        return None


class _Function(CPUDispatcher):
    def compile(self, sig: Any) -> Any:
        # Looking for garbage among the compiler's many objects would take a tenth of its time.
        with collection_paused():
            return super().compile(sig)

    def get_call_template(self, args: Any, kws: Any) -> Any:
        # Left alone, numba compiles a callee anew for every constant that it is passed.
        return super().get_call_template(tuple(map(types.unliteral, args)), kws)


class Kernel(_Function):
    """Has one signature, and takes what the built code takes."""

    def __init__(self, function: Any, signature: Signature, cached: bool = True) -> None:
        options = _OPTIONS | {"no_cpython_wrapper": not cached}
        super().__init__(function, targetoptions=options)
        self._signature = signature
        self._cache = _Cache(signature) if cached else _NoCache()

    def compile(self, sig: Any = None) -> Any:
        _, arguments, result = self._signature
        return super().compile(numba_type(result)(*map(numba_type, arguments.items)))

    def _compile_for_args(self, *args: Any, **kws: Any) -> Any:
        if kws:
            raise TypeError(f"{self._signature.name} takes no keyword arguments.")
        self._signature.check(*args)
        entry = self.compile()
        if (given := tuple(map(self.typeof_pyval, args))) not in self.overloads:
            # Such as an int for a float. The entry converts them, so next time they go straight in.
            self._insert([each._code for each in given], entry, False)  # noqa: SLF001
        return entry


def introduce_definitions(cached: bool = True) -> None:
    """Tell numba what to compile for the subkernels and built kernels that a kernel may call."""
    for named, definition in list(DEFINITIONS.items()):
        if named not in _introduced and not isinstance(named, Kernel):
            _introduced.add(named)
            function = _dispatcher(definition, cached)
            _introduced.add(function)  # numba holds it weakly.
            function.typingctx.insert_global(named, types.Dispatcher(function))


def _dispatcher(definition: Definition, cached: bool) -> Any:
    function, signature, inline, _ = definition
    if signature is not None:
        return Kernel(function, signature, cached)
    options = {"no_cpython_wrapper": True, "_nrt": False, "forceinline": inline}
    return _Function(function, targetoptions=_OPTIONS | options)


class _NoCache(NullCache):
    def load_overload(self, sig: Any, target_context: Any) -> Any:
        introduce_definitions(cached=False)


class _Cache(NullCache):
    """numba's own sees edits to the function's file and to no other, and trusts a damaged file."""

    def __init__(self, signature: Signature) -> None:
        self._signature = signature

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        if (kept := fetch(self._path(target_context))) is None:
            _announce("it is compiled once for this machine")
            return introduce_definitions()
        rtsys.initialize(target_context)
        return compiler.CompileResult._rebuild(target_context, *kept)  # noqa: SLF001

    def save_overload(self, sig: Any, cres: Any) -> None:
        if not cres.library.has_dynamic_globals:
            store(self._path(cres.target_context), cres._reduce())  # noqa: SLF001

    def _path(self, context: Any) -> Path:
        checks = os.environ.get("NUMBA_BOUNDSCHECK")
        machine = context.codegen().magic_tuple()
        return cache_path(self._signature, sys.implementation.cache_tag, machine, checks)


@functools.cache
def _announce(outlook: str) -> None:
    print(f"ecs-keep: a kernel is not built; {outlook}.", file=sys.stderr)
