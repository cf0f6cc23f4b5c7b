import numpy as np
import pytest
from PIL import Image

from ecs_keep import World
from tests.render.pixels import QUARTERS


@pytest.fixture
def world(tmp_path):
    """Beside it is quarters.png: 2 by 2 pixels, a colour each."""
    Image.fromarray(np.array(QUARTERS, np.uint8)).save(tmp_path / "quarters.png")
    return World(assets=tmp_path)
