"""Every kernel and subkernel that has been defined, and what its machine code depends on."""

import enum
import functools
import hashlib
import inspect
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple, get_origin

import numpy as np

from ecs_keep.native.signatures import Signature


class Definition(NamedTuple):
    function: Callable[..., Any]
    signature: Signature | None
    """A subkernel has none: it is compiled for whatever it is passed."""
    inline: bool = False
    wide: bool = False


DEFINITIONS: dict[Callable[..., Any], Definition] = {}
"""By what the decorator returned."""

_fingerprints: dict[str, str] = {}
_text_of = functools.cache(str)  # numpy is slow to describe a record.


def fingerprint(module_name: str) -> str:
    """Hash a module's source, its constants, and the modules of the kernels and tuples it names.

    The first decorator in a module takes it, so it is of the source that was just imported.
    """
    if module_name not in _fingerprints:
        _fingerprints[module_name] = module_name  # Ends a circle.
        module = sys.modules[module_name]
        digest = hashlib.sha256(Path(inspect.getfile(module)).read_bytes())
        for name, value in list(vars(module).items()):
            if not name.startswith("__"):
                digest.update(repr(list(_traits(value, module_name))).encode())
        _fingerprints[module_name] = digest.hexdigest()
    return _fingerprints[module_name]


def _traits(value: Any, home: str) -> Iterator[object]:
    """All about a global that could end up in the code of a kernel that names it."""
    if isinstance(value, int | float | np.generic | np.dtype):
        yield _text_of(value) if isinstance(value, np.dtype) else str(value)
    elif isinstance(value, np.ndarray):
        yield str(value.dtype), value.shape, value.tobytes()
    elif isinstance(value, tuple):
        for item in value:
            yield from _traits(item, home)
    elif isinstance(value, enum.EnumType):
        yield str(value.__members__)
    elif get_origin(value) is not None:
        yield from _traits(getattr(value, "__metadata__", ()), home)
        yield from _traits(getattr(value, "__args__", ()), home)
    elif isinstance(value, type):
        yield value.__name__
        if issubclass(value, tuple) and _is_near(value.__module__, home):
            yield fingerprint(value.__module__)
    elif isinstance(value, ModuleType):
        # A package's attributes depend on which of its modules happen to have been imported.
        if _is_near(value.__name__, home) and not hasattr(value, "__path__"):
            yield fingerprint(value.__name__)
    elif inspect.isroutine(value) and value in DEFINITIONS:
        yield fingerprint(DEFINITIONS[value].function.__module__)


def _is_near(module_name: str, home: str) -> bool:
    """Whether it is of the same project, and not a library."""
    return module_name.partition(".")[0] == home.partition(".")[0]
