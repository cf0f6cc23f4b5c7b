"""Fonts that the tests borrow."""

import importlib.util
from pathlib import Path

from tests.conftest import missing

_ARCADE = Path(importlib.util.find_spec("arcade").origin).parent
LATIN = _ARCADE / "resources/system/fonts/ttf/Liberation/Liberation_Sans_Regular.ttf"
SPEECH = "衛兵は「誰だ？」と叫んだ。ろうそくを消して、ゆっくりと塔の階段をのぼろう。"  # noqa: RUF001


def japanese():
    font = Path("/usr/share/fonts/opentype/ipafont-gothic/ipagp.ttf")
    if not font.exists():
        missing("needs a Japanese font (on Debian: fonts-ipafont-gothic)")
    return font
