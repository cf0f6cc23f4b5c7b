"""Two ways to play: at a real window through the X server, and frame by frame with no window."""

import json
import subprocess
import sys
import time
from pathlib import Path
from unittest import mock

from ecs_keep import Vec2
from ecs_keep.devtools.widgets import Ui
from ecs_keep.render.opengl import offscreen

PATIENCE = 240  # Seconds. A first run compiles, and the machine may be busy.


def until(condition, explanation):
    deadline = time.monotonic() + PATIENCE
    while not (value := condition()):
        assert time.monotonic() < deadline, f"Never true: {explanation}"
        time.sleep(0.02)
    return value


class Reader:
    """Finds things by what the tools wrote in the last frame. `written` is each text and area."""

    def texts(self):
        return [text for text, _ in self.written]

    def sees(self, words):
        return words in " ".join(self.texts())

    def place_of(self, text, after=None):
        written = self.written
        texts = [each for each, _ in written]
        left, top, _, height = written[texts.index(text, texts.index(after) if after else 0)][1]
        return left + 8, top + height / 2

    def click_text(self, text, after=None):
        self.click(*self.place_of(text, after))

    def value_of(self, field, component):
        texts = self.texts()
        return texts[texts.index(field, texts.index(component)) + 1]


class Player(Reader):
    """Runs `ecs-keep` with some arguments. Keys go by xdotool's names."""

    def __init__(self, environment, folder, *arguments):
        self._environment = environment | {
            "PULSE_SERVER": f"unix:{folder}/no-sound-server",
            "ALSOFT_DRIVERS": "none",
        }
        self._output = Path(folder) / "output.txt"
        with self._output.open("w") as output:
            self.process = subprocess.Popen(
                [sys.executable, "-P", Path(__file__).with_name("probe.py"), *arguments],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=output,
                text=True,
                cwd=folder,
                env=self._environment,
            )

    def __enter__(self):
        try:
            self.window = self.ask("window._window")
            self.xdotool("windowfocus", "--sync", self.window)
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *error):
        self.process.kill()
        self.process.communicate()

    @property
    def output(self):
        return self._output.read_text()

    @property
    def written(self):
        return self.ask("written")

    def ask(self, expression):
        """The value of some Python, worked out between two frames. probe.py gives the names."""
        print(expression, file=self.process.stdin, flush=True)
        line = self.process.stdout.readline()
        assert line, f"The game has ended:\n{self.output}"
        reply = json.loads(line)
        assert "error" not in reply, reply["error"]
        return reply["value"]

    def wait_for(self, expression):
        return until(lambda: self.ask(expression), expression)

    def wait_to_see(self, words):
        until(lambda: self.sees(words), words)

    def wait_steps(self, count):
        self.wait_for(f"world.steps >= {self.ask('world.steps') + count}")

    def xdotool(self, *words):
        """Returns once the window has drawn what came of it."""
        self._send(*words)
        self.wait_for(f"frames > {self.ask('frames') + 1}")

    def key(self, *keys):
        self.xdotool("key", *keys)

    def type(self, text):
        self.xdotool("type", "--", text)

    def point(self, x, y):
        self.xdotool("mousemove", "--window", self.window, round(x), round(y))

    def click(self, x, y):
        self.xdotool("mousemove", "--window", self.window, round(x), round(y), "click", 1)

    def resize(self, width, height):
        self.xdotool("windowsize", self.window, width, height)
        self.wait_for(f"window.get_size() == {width, height}")
        self.xdotool("windowfocus", self.window)

    def leave_by(self, key):
        """Gives the exit code."""
        self._send("key", key)
        return self.process.wait(PATIENCE)

    def _send(self, *words):
        subprocess.run(["xdotool", *map(str, words)], env=self._environment, check=True)


class Seat(Reader):
    """Shows a `Screen` with no window. Time passes only when told. Keys go by `bind`'s names."""

    def __init__(self, screen, size=(1280, 720)):
        self.screen, self.size = screen, size
        self.frame()

    def frame(self, seconds=0.0):
        self.screen.update(seconds)
        spy = mock.patch.object(Ui, "text", autospec=True, side_effect=Ui.text)
        with offscreen() as gpu, spy as text:
            self.screen.draw(gpu, gpu.begin(self.size, offscreen=True))
        self.written = [call.args[1:3] for call in text.call_args_list]

    def picture(self):
        self.frame()
        with offscreen() as gpu:
            return gpu.read(self.size)

    def key(self, *names):
        for name in names:
            self.screen.key(name, True)
            self.screen.key(name, False)
        self.frame()

    def type(self, text):
        for character in text:
            self.screen.text(character)
        self.frame()

    def click(self, x, y):
        self.screen.point(Vec2(x, y))
        self.key("mouse_left")
