"""The `state_machines` and `animation` systems, and what a node with art looks like."""

from ecs_keep.systems.animation.appearance import Appearance, looks_of
from ecs_keep.systems.animation.graphs import vet_machine
from ecs_keep.systems.animation.machines import state_machines
from ecs_keep.systems.animation.playback import animation
from ecs_keep.systems.animation.problems import problems

__all__ = ["Appearance", "animation", "looks_of", "problems", "state_machines", "vet_machine"]
