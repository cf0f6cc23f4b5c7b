"""What a game asks of its window."""

from ecs_keep.runtime.state import Resource


class Display(Resource):
    """No step depends on it, so it is in no save, and outlasts a change of scene."""

    lasting = True

    fullscreen = False
