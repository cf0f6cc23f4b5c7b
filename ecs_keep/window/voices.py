"""One sound on the device. pyglet's driver mixes the voices, on a thread of its own."""

import sys
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from pyglet import media
from pyglet.media.codecs.base import AudioData, AudioFormat

from ecs_keep.assets.sounds import Samples

_STEREO_FRAME = 4  # Bytes.


class Stream(media.Source):
    """Samples as 16-bit stereo. It does the loop, pitch and side, as drivers differ in those."""

    def __init__(
        self, samples: Samples, pitch: float, loop: bool, start: float, side: int | None
    ) -> None:
        self.audio_format = AudioFormat(2, 16, samples.rate)  # type: ignore[assignment]
        self._pitch, self._loop = pitch, loop
        self._frames, self._rate, self._side = samples.frames, samples.rate, side
        self.seek(start)

    def seek(self, timestamp: float) -> None:
        """A player calls this too, when it comes to the end."""
        self._cursor = float(round(timestamp * self._rate))

    def is_precise(self) -> bool:
        return True

    def get_queue_source(self) -> Self:
        return self

    def get_audio_data(self, num_bytes: int, compensation_time: float = 0) -> AudioData | None:
        frames, pitch = self._frames, self._pitch
        places = self._cursor + np.arange(num_bytes // _STEREO_FRAME) * pitch
        if not self._loop:
            places = places[places < len(frames)]
        if not len(places):
            return None
        self._cursor = places[-1] % len(frames) + pitch
        before = places.astype(int)
        levels: NDArray[Any] = frames.take(before, 0, mode="wrap")
        if pitch != 1:
            after = frames.take(before + 1, 0, mode="wrap" if self._loop else "clip")
            share = (places - before).astype(np.float32)[:, None]
            levels = (levels * (1 - share) + after * share).round()
        stereo = np.zeros((len(places), 2), np.int16)
        if self._side is None:
            stereo[:, 0], stereo[:, 1] = levels[:, 0], levels[:, -1]
        else:
            stereo[:, self._side] = levels[:, 0] // 2 + levels[:, -1] // 2
        return AudioData(stereo.tobytes(), stereo.nbytes)


class Player(media.Player):
    """It goes by the device's clock. pyglet's own skips samples to keep time, which clicks."""

    def _create_audio_player(self) -> None:
        super()._create_audio_player()
        if (device := self._audio_player) is not None:
            device.desync_bytes_minor = device.desync_bytes_critical = sys.maxsize


class Voice:
    """A sound under way. One that pans is a player for each ear, which works on every driver."""

    def __init__(
        self,
        samples: Samples,
        gains: tuple[float, ...],
        pitch: float = 1,
        loop: bool = False,
        start: float = 0,
    ) -> None:
        self._gains = gains
        """One for both ears, or one for each."""
        self.seconds_left = (len(samples.frames) / samples.rate - start) / pitch
        sides = [None] if len(gains) == 1 else [0, 1]
        self._players = [Player() for _ in sides]  # With no device, they play into silence.
        for player, side, gain in zip(self._players, sides, gains, strict=True):
            player.volume = min(gain, 1)
            player.queue(Stream(samples, pitch, loop, start, side))
        for player in self._players:
            player.play()

    def set_gains(self, gains: tuple[float, ...]) -> None:
        if gains != self._gains:  # Some drivers wait for their server's answer.
            self._gains = gains
            for player, gain in zip(self._players, gains, strict=True):
                player.volume = min(gain, 1)

    def stop(self) -> None:
        for player in self._players:
            player.delete()
