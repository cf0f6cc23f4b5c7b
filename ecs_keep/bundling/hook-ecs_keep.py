# ruff: noqa: N999
"""Tells PyInstaller what ecs-keep needs beyond its imports, and what it can do without."""

from pathlib import Path

import ecs_keep
from ecs_keep.bundling.freezing import check_kernels
from ecs_keep.bundling.kinds import DATA, MEDIA, files_under
from ecs_keep.demos import DEMOS
from ecs_keep.native.loading import MODULE

check_kernels()

_ROOT = Path(ecs_keep.__file__).parent

datas = [
    (str(file), str(file.parent.relative_to(_ROOT.parent)))
    for file in files_under(_ROOT)
    if file.suffix in DATA | MEDIA | {".glsl"} and "starter" not in file.relative_to(_ROOT).parts
]
hiddenimports = [MODULE, *(demo.scene for demo in DEMOS.values())]
excludedimports = ["distributed", "ecs_keep.native.compiler", "llvmlite", "matplotlib", "numba"]
