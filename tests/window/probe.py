"""Runs the command line, and answers questions about its window between frames.

Each line of standard input is an expression, and its value goes out as a line of JSON.
"""

import json
import queue
import sys
import threading
import traceback

import arcade
import pyglet

from ecs_keep import cli
from ecs_keep.devtools.widgets import Ui

questions = queue.SimpleQueue()
answers, sys.stdout = sys.stdout, sys.stderr
frames = 0


def note_text(ui, text, area, *args, write=Ui.text, **options):
    vars(ui).setdefault("written", []).append((text, area))
    return write(ui, text, area, *args, **options)


def count_frame(window, draw=arcade.Window.flip):
    global frames
    draw(window)
    frames += 1


def answer(elapsed):
    while frames and not questions.empty():
        window = arcade.get_window()
        game = getattr(window._showing, "game", window._showing)
        names = {"window": window, "frames": frames, "sys": sys, "game": game}
        if game is not None:
            names |= {"world": game.session.world, "written": vars(game._ui).get("written", [])}
        try:
            reply = {"value": eval(questions.get(), names)}
        except Exception:
            reply = {"error": traceback.format_exc()}
        print(json.dumps(reply, default=str), file=answers, flush=True)


def listen():
    for line in sys.stdin:
        questions.put(line)


Ui.text, arcade.Window.flip = note_text, count_frame
threading.Thread(target=listen, daemon=True).start()
pyglet.clock.schedule_interval(answer, 0.005)
sys.exit(cli.main(sys.argv[1:]))
