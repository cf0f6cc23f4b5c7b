"""What one run of a playtest came to."""

from typing import Any

import msgspec


class PlaytestRow(msgspec.Struct, kw_only=True):
    """One run of a playtest. It is the same wherever the run took place."""

    seed: int
    params: dict[str, Any]
    steps: int = 0
    """How many it took, paused ones too."""
    hash: str = ""
    """The world's `state_hash` at the end, or empty if there was no world left to ask."""
    measures: dict[str, Any] = {}
    error: str | None = None
    recording: bytes | None = None
    """For a run that failed: write it to a file in the game's folder, for `ecs-keep replay`."""
