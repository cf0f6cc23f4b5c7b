import shutil
from pathlib import Path

import pytest
from PIL import Image

from ecs_keep import World

FIXTURES = Path(__file__).parent / "fixtures"


@pytest.fixture
def folder(tmp_path):
    """A file of each format, in version 1, and the 64 by 32 picture that they describe."""
    folder = shutil.copytree(FIXTURES, tmp_path / "mes créations")
    Image.new("RGBA", (64, 32), "red").save(folder / "imp.png")
    return folder


@pytest.fixture
def world(folder):
    return World(assets=folder)
