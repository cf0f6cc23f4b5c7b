import pytest

from ecs_keep import load_ldtk, load_tiled
from tests.levels.makers import ldtk_level, ldtk_project, noise, write


@pytest.fixture
def sheet(tmp_path):
    return noise(tmp_path / "sheet.png")


@pytest.fixture
def tiled(world, tmp_path, sheet):
    """Loads a map from its XML text or its JSON value."""

    def load(content, **options):
        name = "map.tmx" if isinstance(content, str) else "map.tmj"
        return load_tiled(world, write(tmp_path / name, content), **options)

    return load


@pytest.fixture
def ldtk(world, tmp_path, sheet):
    """Loads a project, or one level made of these layers."""

    def load(*layers, project=None, **options):
        path = write(tmp_path / "game.ldtk", project or ldtk_project(ldtk_level(*layers)))
        return load_ldtk(world, path, **options)

    return load
