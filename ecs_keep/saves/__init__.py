"""World files, state hashes and recordings."""

from ecs_keep.saves.restoring import restore
from ecs_keep.saves.saving import save, state_hash

__all__ = ["restore", "save", "state_hash"]
