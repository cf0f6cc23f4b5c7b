"""`ecs-keep lsp`: the language server, on standard input and output."""

import argparse
import gc
import importlib.util
import os
import sys

from ecs_keep.core import KeepError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--scene", help="run this scene, to learn the game's functions, components and prefabs"
    )
    parser.add_argument("--stdio", action="store_true", help="does nothing; some editors add it")


def run(arguments: argparse.Namespace) -> int:
    if importlib.util.find_spec("pygls") is None:
        raise KeepError("The language server needs pygls: pip install 'ecs-keep[lsp]'")
    from ecs_keep.lsp.features import make_server

    # The protocol gets copies of the two streams, out of reach of a scene's `print` and `input`.
    requests, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(sys.stderr.fileno(), 1)
    server = make_server(arguments.scene)
    gc.freeze()  # Or collections would walk the protocol's many classes between keystrokes.
    server.start_io(requests, answers)
    return 0
