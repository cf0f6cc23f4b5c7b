"""Links object files with module.c into an extension module, by the `ziglang` package."""

import re
import subprocess
import sys
from collections.abc import Iterable
from pathlib import Path

from ecs_keep.native.targets import C_LIBRARY, Target

_HERE = Path(__file__).parent


def link(folder: Path, objects: list[Path], target: Target) -> Path:
    """`folder` holds kernels.h, and takes the module.

    No C library is linked in, so that `sin` is the very one that Python calls.
    """
    module, glue = folder / target.file_name, folder / "module.o"
    flags = ["-O2", "-g0", "-fPIC", "-ffreestanding", "-fno-stack-protector", "-fvisibility=hidden"]
    _zig("cc", "-target", target.zig, *flags, "-I", folder, "-c", _HERE / "module.c", "-o", glue)
    if "windows" in target.zig:
        header = (_HERE / "stable_abi.h").read_text()
        libraries = [
            _imports(folder, "python3", re.findall(r"^API [^(\n]*?(\w+)[(;]", header, re.M)),
            _imports(folder, "ucrtbase", C_LIBRARY),
            _imports(folder, "ntdll", ["__chkstk"]),
        ]
        _zig(
            "lld-link", "-dll", "-noentry", "-brepro", f"-out:{module}", glue, *objects, *libraries
        )
    elif "macos" in target.zig:
        lookup = ["-undefined", "dynamic_lookup", "-s"]
        _zig("cc", "-target", target.zig, "-shared", *lookup, "-o", module, glue, *objects)
    else:
        _zig("ld.lld", "-shared", "-Bsymbolic", "-s", "-o", module, glue, *objects)
    return module


def _imports(folder: Path, dll: str, names: Iterable[str]) -> Path:
    """An import library, which tells the linker what a DLL has."""
    definition, library = folder / f"{dll}.def", folder / f"{dll}.lib"
    definition.write_text("\n".join([f"LIBRARY {dll}.dll", "EXPORTS", *names]))
    _zig("dlltool", "-m", "i386:x86-64", "-d", definition, "-l", library)
    return library


def _zig(*arguments: str | Path) -> None:
    subprocess.run([sys.executable, "-m", "ziglang", *map(str, arguments)], check=True)
