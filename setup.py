"""Builds the kernels into the package. pyproject.toml says all else.

`ECS_KEEP_TARGET` names another system to build for. `ECS_KEEP_KERNELS=jit` makes an editable
install skip the build.
"""

import os
import runpy
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from setuptools import Distribution, setup
from setuptools.command.bdist_wheel import bdist_wheel
from setuptools.command.build_ext import build_ext

TARGET = os.environ.get("ECS_KEEP_TARGET")
NATIVE = Path("ecs_keep", "native")


class NativeDistribution(Distribution):
    def has_ext_modules(self):
        return True


class BuildKernels(build_ext):
    def run(self):
        if not self.editable_mode:
            folder = Path(self.build_lib, NATIVE)
            for other_target in folder.glob("_kernels.*"):
                other_target.unlink()
            self.build_into(folder, "--sealed", *(["--target", TARGET] if TARGET else []))
        elif os.environ.get("ECS_KEEP_KERNELS") not in ("jit", "python"):
            self.build_into(NATIVE)

    def build_into(self, folder, *options):
        # The folders are laid out as they install, since a clone on Windows has no links.
        with tempfile.TemporaryDirectory() as tree:
            sources = self.distribution.package_dir
            linked = {package.rpartition(".")[2] for package in sources}
            for package, source in sources.items():
                skipped = {"__pycache__", *(linked if package == "ecs_keep" else ())}
                shutil.copytree(
                    source,
                    Path(tree, *package.split(".")),
                    ignore=lambda at, _, top=source, names=skipped: names if at == top else (),
                )
            command = [sys.executable, "-m", "ecs_keep.native", "--into", folder.absolute()]
            subprocess.run([*command, *options], cwd=tree, check=True)


class StableWheel(bdist_wheel):
    def get_tag(self):
        if not TARGET:
            return "cp311", "abi3", super().get_tag()[2]
        target = runpy.run_path(NATIVE / "targets.py")["target_named"](TARGET)
        return "cp311", "abi3", target.wheel_tag


setup(
    distclass=NativeDistribution, cmdclass={"build_ext": BuildKernels, "bdist_wheel": StableWheel}
)
