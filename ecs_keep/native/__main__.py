"""`python -m ecs_keep.native` builds the kernels again, after an edit."""

import argparse
from pathlib import Path

from ecs_keep.native.build import build, kernel_modules
from ecs_keep.native.targets import TARGETS, target_named

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Build the kernels into an extension module.")
    parser.add_argument("modules", nargs="*", help="the modules of kernels (default: all of ours)")
    parser.add_argument("--target", choices=TARGETS, help="default: this system")
    parser.add_argument("--into", type=Path, default=Path(__file__).parent, metavar="FOLDER")
    parser.add_argument("--sealed", action="store_true", help="never look for edits, as in a wheel")
    arguments = parser.parse_args()
    modules = arguments.modules or kernel_modules()
    print(build(target_named(arguments.target), arguments.into, modules, arguments.sealed))
