"""World files, state hashes and recordings."""

from ecs_keep.saves.restoring import prepare_restore
from ecs_keep.saves.saving import save, state_hash
from ecs_keep.saves.slots import checked_note, read_note, user_folder

__all__ = ["checked_note", "prepare_restore", "read_note", "save", "state_hash", "user_folder"]
