"""Someone at a real window: keys and clicks go through the X server."""

import json
import subprocess
import sys
import time
from pathlib import Path

PATIENCE = 120  # Seconds. A first run compiles, and the machine may be busy.


class Player:
    def __init__(self, environment, folder, *arguments):
        self._environment = environment
        self._errors = Path(folder) / "stderr.txt"
        with self._errors.open("w") as errors:
            self.process = subprocess.Popen(
                [sys.executable, "-P", Path(__file__).with_name("probe.py"), *arguments],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=errors,
                text=True,
                cwd=folder,
                env=environment,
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
    def stderr(self):
        return self._errors.read_text()

    def ask(self, expression):
        print(expression, file=self.process.stdin, flush=True)
        line = self.process.stdout.readline()
        assert line, f"The game has ended:\n{self.stderr}"
        reply = json.loads(line)
        assert "error" not in reply, reply["error"]
        return reply["value"]

    def wait_for(self, expression):
        deadline = time.monotonic() + PATIENCE
        while not (value := self.ask(expression)):
            assert time.monotonic() < deadline, f"Never true: {expression}\n{self.stderr}"
            time.sleep(0.02)
        return value

    def xdotool(self, *words):
        """Returns once the window has drawn what came of it."""
        subprocess.run(["xdotool", *map(str, words)], env=self._environment, check=True)
        self.wait_for(f"frames > {self.ask('frames') + 1}")

    def key(self, *keys):
        self.xdotool("key", *keys)

    def type(self, text):
        self.xdotool("type", "--", text)

    def point(self, x, y):
        self.xdotool("mousemove", "--window", self.window, round(x), round(y))

    def click(self, x, y):
        self.point(x, y)
        self.xdotool("click", 1)

    def texts(self):
        """What the tools have written on the screen."""
        return [text for text, _ in self.ask("texts")]

    def click_text(self, text, after=None):
        texts = self.ask("texts")
        start = [each for each, _ in texts].index(after) if after else 0
        left, top, _, height = next(area for each, area in texts[start:] if each == text)
        self.click(left + 8, top + height / 2)

    def value_of(self, field, component):
        texts = self.texts()
        return texts[texts.index(field, texts.index(component)) + 1]
