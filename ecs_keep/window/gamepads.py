"""Makes every gamepad press the keys named `pad_...`."""

import contextlib
import functools
import re
from collections.abc import Callable

import pyglet
from pyglet.input import Controller
from pyglet.math import Vec2

from ecs_keep import core
from ecs_keep.runtime.keys import KEY_NAMES

_DEAD_ZONE = 0.38  # The sine of 22.5 degrees, so that eight directions share a stick evenly.
_REST = 0.15
_REFUSALS = (pyglet.input.DeviceException, OSError)


class Gamepads:
    def __init__(
        self, on_key: Callable[[str, bool], object], on_tilt: Callable[[core.Vec2], object]
    ) -> None:
        self._on_key, self._on_tilt = on_key, on_tilt
        self._held: dict[tuple[Controller, str], set[str]] = {}
        self._open: list[Controller] = []
        # Containers and sandboxes have no list of input devices.
        with contextlib.suppress(OSError):
            _manager().push_handlers(self)
            for pad in _manager().get_controllers():
                self.on_connect(pad)

    def close(self) -> None:
        if _manager.cache_info().currsize:
            _manager().remove_handlers(self)
        for pad in list(self._open):
            self.on_disconnect(pad)

    def on_connect(self, pad: Controller) -> None:
        pad.push_handlers(self)
        self._open.append(pad)
        with contextlib.suppress(*_REFUSALS):  # One that only refuses to rumble still works.
            pad.open()

    def on_disconnect(self, pad: Controller) -> None:
        if pad in self._open:
            self._open.remove(pad)
            pad.remove_handlers(self)
            with contextlib.suppress(*_REFUSALS):
                pad.close()
        for _, control in list(self._held):
            self._hold(pad, control, set())
        self._on_tilt(core.Vec2())

    def on_button_press(self, pad: Controller, button: str) -> None:
        self._hold(
            pad, button, {"pad_" + re.sub("(?=shoulder|stick|trigger)", "_", button)} & {*KEY_NAMES}
        )

    def on_button_release(self, pad: Controller, button: str) -> None:
        self._hold(pad, button, set())

    def on_dpad_motion(self, pad: Controller, tilt: Vec2) -> None:
        self._hold(pad, "dpad", _directions(tilt))

    def on_stick_motion(self, pad: Controller, stick: str, tilt: Vec2) -> None:
        if stick == "leftstick":
            self._hold(pad, "left tilt", _directions(tilt))
            self._on_tilt(_past_rest(core.Vec2(tilt.x, -tilt.y)))

    def on_trigger_motion(self, pad: Controller, trigger: str, pull: float) -> None:
        name = "pad_" + trigger.replace("trigger", "_trigger")
        self._hold(pad, trigger, {name} if pull > _DEAD_ZONE else set())

    def _hold(self, pad: Controller, control: str, keys: set[str]) -> None:
        before = set().union(*self._held.values())
        self._held[pad, control] = keys
        now = set().union(*self._held.values())
        for name in sorted(before ^ now):
            self._on_key(name, name in now)


def _past_rest(tilt: core.Vec2) -> core.Vec2:
    """A tilt that grows from zero at the rim of where a loose stick may lie."""
    return tilt.normalized() * min(max((tilt.length() - _REST) / (1 - _REST), 0), 1)


def _directions(tilt: Vec2) -> set[str]:
    pushes = {"pad_left": -tilt.x, "pad_right": tilt.x, "pad_up": tilt.y, "pad_down": -tilt.y}
    return {name for name, push in pushes.items() if push > _DEAD_ZONE}


@functools.cache
def _manager() -> pyglet.input.ControllerManager:
    """One for the process: it joins pyglet's event loop, and cannot leave."""
    return pyglet.input.ControllerManager()
