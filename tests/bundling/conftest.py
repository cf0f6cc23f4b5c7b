import textwrap

import pytest
from PIL import Image

HEAD = """\
from pathlib import Path
from ecs_keep import World, play
from ecs_keep.components import Sprite
"""


@pytest.fixture
def write(tmp_path):
    """Writes files under "my gäme", and gives its game.py. None stands for a picture."""
    folder = tmp_path / "source" / "my gäme"

    def write(game, others=()):
        for name, text in {"game.py": HEAD + textwrap.dedent(game), **dict(others)}.items():
            file = folder / name
            file.parent.mkdir(parents=True, exist_ok=True)
            if text is None:
                Image.new("RGB", (8, 8), "red").save(file)
            else:
                file.write_text(text, "utf-8")
        return folder / "game.py"

    return write
