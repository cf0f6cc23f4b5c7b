"""`ecs-keep list`"""

import argparse

from ecs_keep.core.terminal import say
from ecs_keep.demos import DEMOS


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """It takes none."""


def run(arguments: argparse.Namespace) -> int:
    width = max(map(len, DEMOS))
    for demo in DEMOS.values():
        say(f"{demo.name:{width}}  {demo.caption}")
    return 0
