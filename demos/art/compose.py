"""Makes the demos' sounds and music from source/music.toml: python -m ecs_keep.demos.art.compose

A piece has a `beat` in seconds, and a line of notes for each instrument. Each word of a line takes
one beat: a note such as `F#3`, `-` to hold it, or `.` for a rest. `|` only marks the bars. A line
that is shorter than the piece repeats.
"""

import math
import tomllib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import soundfile  # type: ignore[import-untyped]
from numpy.typing import NDArray

HERE = Path(__file__).parent
RATE = 22_050

Wave = NDArray[np.float64]


def times(seconds: float) -> Wave:
    return np.arange(int(seconds * RATE), dtype=np.float64) / RATE


def struck(partials: dict[float, float], pitch: float, seconds: float) -> Wave:
    """Sine waves at multiples of a pitch, each with its loudness. The higher die away sooner."""
    time = times(seconds)
    sound = np.zeros_like(time)
    for ratio, loudness in partials.items():
        sound += (
            loudness * np.sin(math.tau * pitch * ratio * time) * np.exp(-ratio * time / seconds)
        )
    # The fades at both ends keep it from clicking.
    sound *= np.minimum(time / 0.003, 1) * (1 - time / seconds) ** 2
    return 0.6 * sound / sum(partials.values())


def hiss(seconds: float, dullness: int) -> Wave:
    """Noise that dies away, averaged over so many samples."""
    time, window = times(seconds), np.hanning(dullness + 2)
    # RandomState's stream is the same in every version of numpy.
    noise = np.convolve(np.random.RandomState(7).uniform(-1, 1, len(time)), window, "same")
    sound: Wave = noise / abs(noise).max() * np.minimum(time / 0.004, 1) * (1 - time / seconds) ** 3
    return sound


def lute(pitch: float, seconds: float) -> Wave:
    return struck({1: 1, 2: 0.55, 3: 0.35, 4: 0.12, 5: 0.1, 6: 0.05}, pitch, seconds + 0.5)


def bass(pitch: float, seconds: float) -> Wave:
    return 1.2 * struck({1: 1, 2: 0.7, 3: 0.3, 4: 0.1}, pitch, seconds + 0.15)


def flute(pitch: float, seconds: float) -> Wave:
    time = times(seconds + 0.06)
    phase = math.tau * pitch * time + 0.4 * np.minimum(time, 1) * np.sin(math.tau * 5 * time)
    swell = np.minimum(time / 0.04, 1) * np.minimum((time[-1] - time) / 0.1, 1) * np.exp(-time / 3)
    sound: Wave = 0.2 * swell * (np.sin(phase) + 0.2 * np.sin(2 * phase) + 0.08 * np.sin(3 * phase))
    return sound


def drum(pitch: float, seconds: float) -> Wave:
    return 0.9 * struck({1: 1, 1.59: 0.4, 2.3: 0.2}, pitch, 0.14) + 0.08 * hiss(0.14, 6)


INSTRUMENTS: dict[str, Callable[[float, float], Wave]] = {
    each.__name__: each for each in (lute, bass, flute, drum)
}


def pitch_of(note: str) -> float:
    semitones = "C D EF G A B".index(note[0]) + note.count("#") - note.count("b")
    return float(440 * 2 ** (int(note[-1]) - 4 + (semitones - 9) / 12))


def notes_of(words: list[str]) -> Iterator[tuple[int, float, int]]:
    """Each one's first beat, pitch, and length in beats."""
    for start, word in enumerate(words):
        if word not in "-.":
            held = next((n for n, after in enumerate([*words[start + 1 :], "."]) if after != "-"))
            yield start, pitch_of(word), 1 + held


def perform(piece: dict[str, Any]) -> Wave:
    beat = piece["beat"]
    lines = {name: piece[name].replace("|", "").split() for name in INSTRUMENTS if name in piece}
    beats = max(map(len, lines.values()))
    length = round(beats * beat * RATE)
    sound = np.zeros(length + RATE)
    for name, words in lines.items():
        if beats % len(words):
            raise ValueError(f"The {name}'s {len(words)} beats do not fit into {beats}.")
        for start, pitch, count in notes_of(words * (beats // len(words))):
            note, first = INSTRUMENTS[name](pitch, count * beat), round(start * beat * RATE)
            sound[first : first + len(note)] += note
    # A stone hall's echoes.
    sound += sum(0.2 * 0.6**n * np.roll(sound, delay) for n, delay in enumerate((2411, 4337, 7001)))
    if piece.get("loop"):  # What rings past the end is heard over the start.
        sound[:RATE] += sound[length:]
        sound = sound[:length]
    scaled: Wave = sound * (piece["peak"] / abs(sound).max())
    return scaled


def effects() -> dict[str, Wave]:
    # A church bell's partials: the hum, the prime, a minor third, a fifth and the octaves.
    bell = {0.5: 0.5, 1: 1.0, 1.2: 0.7, 1.5: 0.3, 2: 0.9, 3: 0.3, 4.1: 0.2}
    clay = {1: 1.0, 1.47: 0.8, 2.09: 0.9, 2.56: 0.6, 3.71: 0.7, 5.13: 0.4}
    wood = {1: 1.0, 2.76: 0.5, 5.4: 0.2}
    return {
        "bell": struck(bell, pitch=520, seconds=1.8),
        "pot": struck(clay, pitch=610, seconds=0.16),
        "step": 0.12 * hiss(0.07, 14) + 0.2 * struck(wood, 170, 0.07),
        "boot": 0.2 * hiss(0.12, 22)
        + 0.7 * struck(wood, 110, 0.12)
        + 0.1 * struck(clay, 1500, 0.12),
        "smoke": 0.45 * hiss(0.6, 10) + 0.4 * hiss(0.6, 90),
        "knock": 0.7 * struck(wood, 140, 0.18) + 0.15 * hiss(0.18, 30),
        "click": 0.5 * struck(wood, 700, 0.06),
    }


def build(folder: Path) -> None:
    for name, sound in effects().items():
        soundfile.write(folder / f"{name}.wav", (sound * 32767).round().astype(np.int16), RATE)
    for name, piece in tomllib.loads((HERE / "source" / "music.toml").read_text("utf-8")).items():
        with soundfile.SoundFile(folder / f"{name}.ogg", "w", RATE, 1) as file:
            for block in np.array_split(perform(piece), 32):  # The encoder keeps each on its stack.
                file.write(block)


if __name__ == "__main__":
    build(HERE)
