"""The `ecs-keep` command. Each subcommand is a module here, with `add_arguments` and `run`."""

import argparse
import importlib
import sys
from collections.abc import Sequence

from ecs_keep.core import KeepError
from ecs_keep.core.terminal import say
from ecs_keep.user_code import explain

_COMMANDS = {
    "list": "list the demos",
    "run": "play a scene, or step it headless",
    "profile": "time each system of a scene",
    "check": "compile scripts and list scenes' problems",
    "fmt": "lay scripts out in the one style",
    "lsp": "serve an editor, as the language server of scripts",
    "replay": "play a recording back and verify it",
    "playtest": "play a scene for many seeds and settings",
    "pack": "pack pictures into a sheet and an animation",
    "bundle": "make a folder and a zip that play with no Python",
    "new": "write a small working game",
}


def main(argv: Sequence[str] | None = None) -> int:
    words = sys.argv[1:] if argv is None else argv
    parser = argparse.ArgumentParser(
        prog="ecs-keep", description="With no command, opens the gallery of demos."
    )
    commands = parser.add_subparsers(dest="command", metavar="COMMAND")
    for name, summary in _COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=f"{summary.capitalize()}.")
        if name in words[:1]:  # The others need not be imported.
            importlib.import_module(f"{__name__}.{name}").add_arguments(command)
    try:
        arguments = parser.parse_args(words)
        module = importlib.import_module(f"{__name__}.{arguments.command or 'gallery'}")
        return int(module.run(arguments))
    except KeepError as error:
        say(explain(error), sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
