"""World files, state hashes and recordings."""

from ecs_keep.saves.restoring import prepare_restore
from ecs_keep.saves.saving import save, state_hash

__all__ = ["prepare_restore", "save", "state_hash"]
