"""Builds every kernel into one extension module."""

import functools
import importlib
import inspect
import multiprocessing
import os
import re
import shutil
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import NamedTuple

from ecs_keep.native.linking import link
from ecs_keep.native.loading import WIDE
from ecs_keep.native.registry import DEFINITIONS, Definition, fingerprint
from ecs_keep.native.signatures import Array, Signature, leaves
from ecs_keep.native.targets import Target

_HERE = Path(__file__).parent
_DECORATOR = re.compile(rb"^@(wide_)?kernel\b", re.MULTILINE)
_MOST_PROCESSES = 4  # Each imports numba, and compiles anew the subkernels that modules share.


class _Object(NamedTuple):
    name: str
    fingerprint: str
    slots: int
    code: bytes


def kernel_modules() -> list[str]:
    """Every module of ours that defines a kernel. The longest is first, to share out the work."""
    root, lengths = _HERE.parent, {}
    for folder, _, files in os.walk(root, followlinks=True):
        for file in (Path(folder, name) for name in sorted(files) if name.endswith(".py")):
            if _DECORATOR.search(source := file.read_bytes()):
                parts = file.relative_to(root.parent).with_suffix("").parts
                lengths[".".join(parts).removesuffix(".__init__")] = len(source)
    return sorted(lengths, key=lambda name: (-lengths[name], name))


def build(target: Target, destination: Path, modules: list[str], sealed: bool = False) -> Path:
    """Write the module into the folder `destination`. Unchanged kernels come from the cache."""
    os.environ["ECS_KEEP_KERNELS"] = "source"  # The workers need the functions, and no code.
    processes = min(os.cpu_count() or 1, _MOST_PROCESSES, len(modules))
    with ProcessPoolExecutor(processes, multiprocessing.get_context("spawn")) as pool:
        batches = pool.map(functools.partial(_objects_in, target=target), modules)
        objects = [each for batch in batches for each in batch]
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        lines = [f"#define MOST_SLOTS {max(each.slots for each in objects)}"]
        for each in objects:
            (folder / f"{each.name}.o").write_bytes(each.code)
            source = "" if sealed else each.fingerprint
            lines.append(f'KERNEL({_symbol(each.name)}, "{each.name}", "{source}")')
        (folder / "kernels.h").write_text("\n".join(lines))
        module = link(folder, sorted(folder.glob("*.o")), target)
        # A running game may have the old file mapped, so it is replaced and never written over.
        draft = Path(shutil.copy(module, destination / f"{module.name}.{os.getpid()}"))
        return draft.replace(destination / module.name)


def _objects_in(module: str, target: Target) -> list[_Object]:
    importlib.import_module(module)
    return [
        _object(each, signature, target, wide)
        for each in list(DEFINITIONS.values())
        if (signature := each.signature) and each.function.__module__ == module
        for wide in {False, each.wide and target.may_have_avx2}
    ]


def _object(definition: Definition, signature: Signature, target: Target, wide: bool) -> _Object:
    from ecs_keep.native import lowering, machine_code
    from ecs_keep.native.compiler import cache_path, fetch, store

    name = signature.name + WIDE * wide
    recipes = [Path(inspect.getfile(each)).read_bytes() for each in (lowering, machine_code)]
    bitcode_file = cache_path(signature, recipes[0])
    code_file = cache_path(signature, recipes, target, wide)
    if (code := fetch(code_file)) is None:
        if (bitcode := fetch(bitcode_file)) is None:
            bitcode = lowering.lower(definition.function, signature)
            store(bitcode_file, bitcode)
        code = machine_code.emit(bitcode, target, name, _symbol(name), wide)
        store(code_file, code)
    return _Object(name, fingerprint(definition.function.__module__), _slots(signature), code)


def _slots(signature: Signature) -> int:
    """Enough for its arguments, and for its result."""
    every = (*leaves(signature.arguments), *leaves(signature.result))
    return sum(2 + 2 * leaf.layout.rank if isinstance(leaf, Array) else 1 for leaf in every)


def _symbol(name: str) -> str:
    return name.replace(".", "__")
