"""Reads sound files. soundfile is imported on first need."""

import contextlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ecs_keep.assets.cache import existing_file
from ecs_keep.core import LoadError

MAX_SAMPLES = 2**27
"""Over all channels: 25 minutes of stereo at 44.1 kHz. A sound is held whole in memory."""


class Samples(NamedTuple):
    frames: NDArray[np.int16]
    """A row for each instant, with a column for each of one or two channels."""
    rate: int


def read_duration(path: Path) -> float:
    with _opened(path) as file:
        return float(file.frames / file.samplerate)


def read_samples(path: Path) -> Samples:
    with _opened(path) as file:
        # Asked for whole numbers, libsndfile would round a float WAV to silence.
        levels = file.read(file.frames, dtype="float32", always_2d=True)
        if file.channels > 2:
            levels = levels.mean(axis=1, keepdims=True)
        np.nan_to_num(levels, copy=False).clip(-1, 1, out=levels)
        levels *= 32767
        return Samples(levels.round(out=levels).astype(np.int16), file.samplerate)


@contextlib.contextmanager
def _opened(path: Path) -> Iterator[Any]:
    import soundfile  # type: ignore[import-untyped]

    try:
        with soundfile.SoundFile(existing_file(path)) as file:
            if file.frames * file.channels > MAX_SAMPLES:
                raise LoadError(
                    f"{path}: the sound has more than the limit of {MAX_SAMPLES:,} samples. "
                    "Cut it into shorter files."
                )
            yield file
    except soundfile.LibsndfileError as error:
        why = error.error_string.rstrip(".")
        raise LoadError(
            f"{path}: cannot play the sound ({why}). Save it as WAV, Ogg or MP3."
        ) from None
