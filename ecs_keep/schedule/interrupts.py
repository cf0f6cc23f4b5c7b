"""Makes Ctrl-C wait for the end of a step, so that a world is never left half stepped."""

# `signal` looks each handler up in an enum, which would take as long as a small scene's step.
import _signal as signal  # type: ignore[import-not-found]
from collections.abc import Callable
from types import FrameType


class Interrupts:
    """While this is entered, Ctrl-C is held until `pass_on` or the exit. A second one is not."""

    def __init__(self) -> None:
        self._handler: Callable[[int, FrameType | None], object] | None = None
        self.is_held = False

    def __enter__(self) -> "Interrupts":
        if callable(handler := signal.getsignal(signal.SIGINT)):
            try:
                self._handler = handler
                signal.signal(signal.SIGINT, self._hold)
            except ValueError:  # Only the main thread may, and only that one is interrupted.
                self._handler = None
        return self

    def __exit__(self, *exception: object) -> None:
        if self._handler is not None:
            if (set_meanwhile := signal.signal(signal.SIGINT, self._handler)) != self._hold:
                signal.signal(signal.SIGINT, set_meanwhile)
            self.pass_on()

    def pass_on(self) -> None:
        if self.is_held and self._handler is not None:
            self.is_held = False
            self._handler(signal.SIGINT, None)

    def _hold(self, number: int, frame: FrameType | None) -> None:
        if self.is_held:  # The step may be one that never ends.
            self.pass_on()
        else:
            self.is_held = True
