"""Chooses a game's files, copies them, and makes sure that the copy is whole."""

import fnmatch
import importlib.util
import itertools
import os
import re
import shutil
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from ecs_keep.assets.cache import existing_file
from ecs_keep.bundling.kinds import DATA, MEDIA, files_under
from ecs_keep.bundling.mentions import Import, Text, mentions
from ecs_keep.bundling.rehearsal import rehearse
from ecs_keep.core.errors import KeepError, did_you_mean
from ecs_keep.scenes import file_and_function

_FROM_THE_FOLDER = "Name it from the game's folder, as players will not have it there."
_WHOLE_NAME = re.compile(r"(?:[A-Za-z]:)?[^\s*?{}%:]*[^\s*?{}%:/\\]\.\w+")
"""Not a sentence, a pattern or a bare suffix."""


class Contents(NamedTuple):
    scene: str
    """As it is named from the top of the copy."""
    imports: set[str]
    """The libraries' modules that the game imports."""
    left_out: list[str]


def copy_game(
    scene: str, into: Path, included: Sequence[Path], excluded: Sequence[str]
) -> Contents:
    """The copy keeps the files' places beside each other, those outside the game's folder too."""
    game = _Game(scene, excluded)
    beside = list(files_under(game.folder, is_top=True))
    game.add(file for file in beside if file.suffix.lower() in MEDIA | DATA)
    game.add([game.main, *(file for path in included for file in _all_of(path))], is_asked=True)
    first = rehearse(game.scene_at(game.main), game.main, sorted(game.files))
    _refuse(first.mistakes, "`ecs-keep check` finds problems")
    game.import_from(first.folders)
    game.add(filter(game.may_own, first.read))

    main, copies = game.copy(into)
    second = rehearse(game.scene_at(main), main, copies)
    # What the copy still reads from the old place is named by its whole path.
    absolute = sorted(second.read & game.files)
    strays = [file for file in absolute if file.suffix.lower() in MEDIA or game.holds(file)]
    _refuse(
        [f"{file}: {_FROM_THE_FOLDER}" for file in strays], "it reads files by their whole paths"
    )
    _refuse(second.mistakes, "its copy fails. Add what is missing with --include")
    if absolute:  # Such as settings, of which each player has their own.
        game.files -= set(absolute)
        main, _ = game.copy(into)
    _refuse(list(game.missing()), "it names what is not there")
    left_out = [file for file in beside if file not in game.files]
    return Contents(
        game.scene_at(main.relative_to(into)),
        game.libraries(),
        [file.relative_to(game.folder).as_posix() for file in left_out],
    )


class _Game:
    def __init__(self, scene: str, excluded: Sequence[str]) -> None:
        file, self._function = file_and_function(scene)
        self._has_function = ".py:" in scene
        self.folder = existing_file(file).parent.resolve()
        self.main = self.folder / file.name
        if Path.home().is_relative_to(self.folder):
            raise KeepError(
                f"{self.main}: every picture and sound under {self.folder} would go to the "
                "players. Move the game to a folder of its own."
            )
        self.files: set[Path] = set()
        self._excluded, self._path = excluded, [self.folder]
        self._imports: list[Import] = []
        self._texts: list[Text] = []

    def scene_at(self, main: Path) -> str:
        return f"{main.as_posix()}:{self._function}" if self._has_function else main.as_posix()

    def holds(self, file: Path) -> bool:
        return file.is_relative_to(self.folder)

    def may_own(self, file: Path) -> bool:
        """A hidden file, such as `.env`, goes only if it is asked for."""
        if self.holds(file):
            return not any(part[0] == "." for part in file.relative_to(self.folder).parts)
        return file.name[0] != "." and file.suffix.lower() in MEDIA | DATA | {".py"}

    def add(self, files: Iterable[Path], is_asked: bool = False) -> None:
        """With all that they import or name."""
        for file in files:
            if file not in self.files and (is_asked or not self._is_excluded(self._name(file))):
                self.files.add(file)
                for mention in mentions(file):
                    self._follow(mention)

    def import_from(self, folders: list[Path]) -> None:
        """Look in these too for what was taken for a library."""
        self._path += folders
        unknown, self._imports = self._imports, []
        for each in unknown:
            self._follow(each)

    def copy(self, into: Path) -> tuple[Path, list[Path]]:
        """Gives the copy of the main file, and all the copies."""
        shutil.rmtree(into, ignore_errors=True)
        on_drive = sorted(file for file in self.files if file.anchor == self.main.anchor)
        root = os.path.commonpath([file.parent for file in on_drive])
        copies = {file: into / file.relative_to(root) for file in on_drive}
        for file, copy in copies.items():
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, copy)
        return copies[self.main], list(copies.values())

    def libraries(self) -> set[str]:
        return {
            module
            for each in self._imports
            if each.file in self.files
            for module in (each.module, *(f"{each.module}.{name}" for name in each.names))
        }

    def missing(self) -> Iterator[str]:
        for file, line, module, _, _, is_optional in self._imports:
            top = module.partition(".")[0]
            if file in self.files and not is_optional and not importlib.util.find_spec(top):
                yield f"{file}:{line}: there is no module {top}. Install it beside ecs-keep."
        paths = [file.as_posix() for file in self.files]
        for file, line, name in self._texts:
            tail = re.sub(r"^(\.*/)+", "", name.replace(os.sep, "/"))
            if file not in self.files or self._is_excluded(tail):
                continue
            if Path(name).anchor and os.path.exists(name):  # noqa: PTH110
                yield f'{file}:{line}: "{name}" is a whole path. {_FROM_THE_FOLDER}'
            elif not any(path.endswith(f"/{tail}") for path in paths):
                hint = did_you_mean(Path(tail).name, sorted(each.name for each in self.files))
                yield (
                    f'{file}:{line}: there is no file "{name}".{hint} Add its folder with '
                    "--include, or if the game does not need it, name it with --exclude."
                )

    def _follow(self, mention: Import | Text) -> None:
        if isinstance(mention, Import):
            files = list(self._modules(mention))
            self.add(files)
            if not (files or mention.level):
                self._imports.append(mention)
        elif "\n" not in (name := mention.value) and name:
            if _WHOLE_NAME.fullmatch(name) and Path(name).suffix.lower() in MEDIA:
                self._texts.append(mention)
            if not Path(name).anchor:
                places = [os.path.normpath(at / name) for at in (self.folder, mention.file.parent)]
                self.add(filter(self.may_own, map(Path, filter(os.path.isfile, places))))

    def _modules(self, wanted: Import) -> Iterator[Path]:
        """The game's own files that an import may run. A package goes whole."""
        starts = [wanted.file.parents[wanted.level - 1]] if wanted.level else self._path
        names = [wanted.module.partition(".")[0]] if wanted.module else wanted.names
        for start, name in itertools.product(starts, names):
            if (start / f"{name}.py").is_file():
                yield start / f"{name}.py"
            elif (start / name / "__init__.py").is_file() or not _is_installed(name, start):
                yield from (file for file in files_under(start / name) if file.suffix == ".py")

    def _name(self, file: Path) -> str:
        return file.relative_to(self.folder).as_posix() if self.holds(file) else file.name

    def _is_excluded(self, name: str) -> bool:
        patterns = (pattern.rstrip("/") + end for pattern in self._excluded for end in ("", "/*"))
        return any(fnmatch.fnmatch(name, pattern) for pattern in patterns)


def _is_installed(name: str, folder: Path) -> bool:
    """A library wins over a folder with no `__init__.py`."""
    return (folder / name).is_dir() and bool(
        (spec := importlib.util.find_spec(name)) and spec.origin
    )


def _all_of(path: Path) -> Iterator[Path]:
    if path.is_dir():
        return files_under(path.resolve())
    return iter([existing_file(path.absolute().parent.resolve() / path.name)])


def _refuse(mistakes: list[str], reason: str) -> None:
    if mistakes:
        raise KeepError("\n".join([*mistakes, f"The game is not bundled: {reason}."]))
