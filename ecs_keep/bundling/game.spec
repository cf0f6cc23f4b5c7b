# The spec file that freezing.py runs PyInstaller with, in the folder that holds the job.
import json
import re
import sys
from pathlib import Path

job = json.loads(Path("job.json").read_bytes())

# The player's graphics and sound drivers need the player's own copies of these.
SYSTEMS_OWN = re.compile(
    r"lib(stdc\+\+|gcc_s|mvec|E?GL\w*|X\w+|xcb|drm|fontconfig|freetype|asound|pulse|openal)\.so"
)
# Libraries name these, and play without them.
UNUSED = """
    IPython PIL._avif PIL.AvifImagePlugin _pytest hypothesis mypy pydoc_data pyparsing.diagram pytest
    readline setuptools tkinter watchfiles zstandard._cffi
""".split()

libraries = {name.partition(".")[0] for name in job["imports"]}
analysis = Analysis(
    [job["program"]],
    pathex=job["paths"],
    hiddenimports=job["imports"],
    excludes=[name for name in UNUSED if name not in libraries],
)
binaries = [each for each in analysis.binaries if not SYSTEMS_OWN.match(each[0])]
# On Linux each library finds its own, and a zip would turn these links into copies.
datas = [each for each in analysis.datas if each[2] != "SYMLINK" or sys.platform != "linux"]
# arcade's hook puts this file in a folder of its name, and arcade then complains at every start.
datas = [(re.sub(r"VERSION[/\\]VERSION$", "VERSION", name), *rest) for name, *rest in datas]

program = EXE(
    PYZ(analysis.pure),
    analysis.scripts,
    exclude_binaries=True,
    name=job["name"],
    icon=job["icon"],
    console=sys.platform != "win32",
    upx=False,
)
COLLECT(program, binaries, datas, name="bundle", upx=False)
