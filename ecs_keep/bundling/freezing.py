"""Runs PyInstaller, which puts Python and the libraries round a game."""

import importlib
import importlib.util
import json
import os
import shutil
import subprocess
import sys
from collections.abc import Iterable
from pathlib import Path

from ecs_keep.core import KeepError
from ecs_keep.native.build import kernel_modules
from ecs_keep.native.loading import is_built
from ecs_keep.native.registry import DEFINITIONS

_HERE = Path(__file__).parent
_PROGRAM = """
import multiprocessing, pathlib, sys
from ecs_keep.cli.bundled import main
multiprocessing.freeze_support()
sys.exit(main(pathlib.Path(__file__).parent, sys.argv[1:]))
"""
_SMOKE_STEPS, _SMOKE_SECONDS = 60, 180
_LOG = "log.txt"


def check_tools() -> None:
    if not importlib.util.find_spec("PyInstaller"):
        raise KeepError(
            "Bundling needs PyInstaller. In the clone of ecs-keep, run: pip install '.[bundle]'"
        )
    if sys.platform == "linux" and not shutil.which("strip"):
        raise KeepError("Bundling on Linux needs binutils. On Debian: apt-get install binutils")
    if not (_HERE.parent / "systems").is_dir():
        raise KeepError(
            "PyInstaller cannot follow an editable install from a clone with no symbolic links. "
            "In the clone of ecs-keep, run: pip install '.[bundle]'"
        )
    check_kernels()


def check_kernels() -> None:
    """A bundle cannot compile a kernel, nor tell that one is stale."""
    for module in kernel_modules():
        importlib.import_module(module)
    for signature in [each.signature for each in DEFINITIONS.values()]:
        if signature and signature.name.startswith("ecs_keep.") and not is_built(signature):
            raise KeepError(
                f"The kernel {signature.name} is not built, or has been edited since. "
                "Run: python -m ecs_keep.native"
            )


def freeze(name: str, imports: Iterable[str], cargo: Path, icon: Path | None, work: Path) -> Path:
    """Gives the bundle's folder, inside `work`. All in `cargo` goes beside the libraries."""
    (work / "player.py").write_text(_PROGRAM)
    job = {
        "name": name,
        "program": str(work / "player.py"),
        "imports": sorted(imports),
        "paths": [str(_HERE.parents[1])],  # An editable install is not on sys.path.
        "icon": str(icon) if icon and sys.platform == "win32" else None,
    }
    (work / "job.json").write_text(json.dumps(job))
    spec = str(shutil.copy(_HERE / "game.spec", work))
    command = [sys.executable, "-P", "-m", "PyInstaller", "--log-level=WARN", spec]
    _run(command, work, "PyInstaller failed")
    bundle = work / "dist" / "bundle"
    if sys.platform == "linux":
        for library in bundle.rglob("*.so*"):
            _strip(library, work / "stripped")
    shutil.copytree(cargo, bundle / "_internal", dirs_exist_ok=True)
    return bundle


def _strip(library: Path, draft: Path) -> None:
    """Drop debugging symbols, if they are much of it. `strip` breaks some that have none."""
    if library.is_file():
        run = subprocess.run(["strip", "--strip-debug", "-o", draft, library], capture_output=True)
        if (
            not (run.returncode or run.stderr)
            and draft.stat().st_size < library.stat().st_size * 0.7
        ):
            shutil.copyfile(draft, library)


def try_out(program: Path, work: Path) -> None:
    command = [str(program), "--headless", "--steps", str(_SMOKE_STEPS)]
    try:
        _run(command, work, f"the bundle fails within {_SMOKE_STEPS} steps", _SMOKE_SECONDS)
    except subprocess.TimeoutExpired:  # On Windows it may be showing why, in a dialog.
        told = (work / _LOG).read_text(errors="replace").strip()
        failure = f"{_SMOKE_STEPS} steps did not end in {_SMOKE_SECONDS} seconds"
        raise KeepError(f"{told}\nThe game is not bundled: {failure}.") from None


def _run(command: list[str], work: Path, failure: str, seconds: int | None = None) -> None:
    log = work / _LOG
    # A pipe would stay open for as long as anything that the command started.
    with log.open("wb") as errors:
        run = subprocess.run(
            command,
            cwd=work,
            env=os.environ | {"ECS_KEEP_USER_FOLDER": str(work / "saves")},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=errors,
            timeout=seconds,
        )
    if run.returncode:
        told = log.read_text(errors="replace").strip()
        raise KeepError(f"{told}\nThe game is not bundled: {failure}.")
