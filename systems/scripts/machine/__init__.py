"""The script machine: a kernel that runs the routines of many actors without Python.

A turn in it is all or nothing. Where it meets anything that it cannot do exactly as Python would,
a fault included, it drops what the turn had done, and Python takes that turn from its start.
"""

import os

MIN_ACTORS = 8
"""For fewer of one class, a call of the kernel costs more than it saves."""


def is_switched_off() -> bool:
    return os.environ.get("ECS_KEEP_SCRIPTS") == "python"
