"""Recordings: the input of every step, and a hash each second to check a replay against."""

from collections.abc import Sequence
from pathlib import Path

import msgspec

from ecs_keep.assets.cache import write_whole
from ecs_keep.assets.json_reader import Decoder, read_json
from ecs_keep.core import BuiltIn, KeepError, LoadError
from ecs_keep.demos import DEMOS
from ecs_keep.runtime.input import InputFrame
from ecs_keep.saves.encoding import Encoder, relative_path
from ecs_keep.saves.format import Count, Json, refuse_newer
from ecs_keep.saves.saving import lay_out
from ecs_keep.saves.user_folders import UserFiles
from ecs_keep.scenes import Scene
from ecs_keep.world import World, state_in, stepper_in

VERSION = 2


class Recording(msgspec.Struct, BuiltIn, kw_only=True):
    """Steps are counted as calls of `step`, paused ones too."""

    version: int
    scene: str
    solid: tuple[str, ...] = ()
    level: str | None = None
    seed: int
    params: dict[str, Json] = {}
    """For the scene's function."""
    user_files: dict[str, str] = {}
    """What `user_folder` held at the start."""
    steps: Count
    input: list[tuple[Count, InputFrame]] = []
    """The input after that many steps, which stands until the next entry."""
    hashes: list[tuple[Count, str]]


def read_recording(path: Path) -> Recording:
    raw = read_json(path)
    refuse_newer(path, raw, VERSION)
    recording: Recording = Decoder(path).decode(raw, Recording)
    if recording.steps not in dict(recording.hashes):
        raise LoadError(f"{path}: hashes has none for the last step, {recording.steps}.")
    return recording


def write_recording(path: Path, recording: Recording, scene_folder: Path) -> None:
    """The file names the scene from where it is itself, so the two can be moved together."""
    if recording.scene not in DEMOS:
        scene = relative_path((scene_folder / recording.scene).absolute(), path.parent)
        if not Path(scene).is_absolute():  # As it is on another Windows drive.
            scene = f"./{scene}"
        recording = msgspec.structs.replace(recording, scene=scene)
    write_whole(path, recording_text(recording))


def recording_text(recording: Recording) -> bytes:
    return lay_out(state_in(World()).resource(Encoder).begin(for_hash=False).record(recording))


class Recorder:
    """Notes down a fresh world's input from now on.

    Without `checkpoints` it takes no hash in play, so it costs no time and cannot fail a game.
    """

    def __init__(
        self,
        world: World,
        scene: Scene,
        solid: Sequence[str],
        level: str | None,
        seed: int,
        user_files: UserFiles | None = None,
        checkpoints: bool = True,
    ) -> None:
        self._world, self._user_files = world, user_files or UserFiles()
        self._checkpoints = checkpoints
        self._recording = Recording(
            version=VERSION,
            scene=scene.name,
            solid=tuple(solid),
            level=level,
            seed=seed,
            steps=0,
            hashes=[],
        )
        self._last = InputFrame()
        stepper_in(world).before_step = self._before_step

    def write(self, path: Path) -> None:
        self._note(with_hash=True)
        self._recording.user_files = self._user_files.files
        write_recording(path, self._recording, Path())

    def _before_step(self) -> None:
        is_due = self._recording.steps % max(round(1 / self._world.dt), 1) == 0
        self._note(with_hash=is_due and self._checkpoints)
        self._recording.steps += 1

    def _note(self, *, with_hash: bool) -> None:
        recording, frame = self._recording, state_in(self._world).input.frame()
        if frame != self._last:
            recording.input.append((recording.steps, frame))
            self._last = frame
        if with_hash:
            recording.hashes.append((recording.steps, self._world.state_hash()))


class Replayer:
    """Feeds a fresh world a recording's input, and raises at the first hash that differs."""

    def __init__(self, world: World, recording: Recording, path: Path) -> None:
        self._world, self._path = world, path
        self._input, self._hashes = dict(recording.input), dict(recording.hashes)
        self._frame = InputFrame()
        self._last_match: int | None = None
        self._steps, self._length = 0, recording.steps
        stepper_in(world).before_step = self._before_step

    def verdict(self) -> str:
        """Make the last check, once stepping is over."""
        self._check()
        if self._steps < self._length:
            return f"Stopped at step {self._steps} of {self._length}, with no difference so far."
        return f"The replay matches for all {self._length} steps: {self._world.state_hash()}"

    def _check(self) -> None:
        self._frame = self._input.get(self._steps, self._frame)
        state_in(self._world).input.load(self._frame)
        if self._steps not in self._hashes:
            return
        if self._world.state_hash() != self._hashes[self._steps]:
            cause = (
                f"It still matched at step {self._last_match}. Has the game changed, or a file "
                "that it reads? Or does it use a clock or chance other than the world's?"
            )
            if self._last_match is None:
                cause = "The scene has changed since it was recorded."
                if self._steps:
                    cause += " Or a playtest's bot used more of the world than its input."
            raise KeepError(f"{self._path}: the replay differs at step {self._steps}. {cause}")
        self._last_match = self._steps

    def _before_step(self) -> None:
        self._check()
        self._steps += 1
