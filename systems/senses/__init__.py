"""The `sight` and `fog` systems, and the outline of what can be seen."""

from ecs_keep.systems.senses.cones import sight
from ecs_keep.systems.senses.explored import fog
from ecs_keep.systems.senses.problems import problems

__all__ = ["fog", "problems", "sight"]
