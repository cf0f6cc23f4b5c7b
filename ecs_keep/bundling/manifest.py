"""What `ecs-keep bundle` tells the program that it makes."""

from pathlib import Path

import msgspec

FILE_NAME = "bundle.json"
GAME_FOLDER = "game"


class Manifest(msgspec.Struct):
    name: str
    scene: str
    """A demo, or a file in the game's folder."""
    icon: str | None

    def write(self, folder: Path) -> None:
        (folder / FILE_NAME).write_bytes(msgspec.json.encode(self))

    @staticmethod
    def read(folder: Path) -> "Manifest":
        return msgspec.json.decode((folder / FILE_NAME).read_bytes(), type=Manifest)
