from tests.render.conftest import world as world
