"""A playtest's rows in a CSV file, which grows as they come and can be taken up again."""

import csv
import io
import math
from collections.abc import Iterator
from pathlib import Path

from ecs_keep.assets.cache import write_whole
from ecs_keep.core import KeepError
from ecs_keep.playtests.rows import PlaytestRow

Cells = dict[str, str]

OWN_COLUMNS = ("seed", "steps", "hash", "error", "recording")
_ENCODING = "utf-8-sig"  # Without the mark, Excel takes it for the system's own encoding.


def cells_of(row: PlaytestRow, recording: str = "") -> Cells:
    params = {param_column(name): value for name, value in row.params.items()}
    cells = {
        "seed": row.seed,
        **params,
        "steps": row.steps,
        "hash": f"#{row.hash}" * bool(row.hash),
    }
    cells |= {"error": row.error, "recording": recording}
    for name, value in row.measures.items():
        cells[as_cell(f"measure:{name}" if as_cell(name) in cells else name)] = value
    return {name: as_cell(value) for name, value in cells.items()}


def param_column(name: str) -> str:
    return as_cell(f"param:{name}" if name in OWN_COLUMNS else name)


def as_cell(value: object) -> str:
    """One line, which a spreadsheet does not take for a formula."""
    if isinstance(value, bool):
        return str(int(value))
    if isinstance(value, int) or (isinstance(value, float) and math.isfinite(value)):
        return repr(value)
    text = "" if value is None else " ".join(str(value).splitlines())
    return f"'{text}" if text.lstrip()[:1] in tuple("=+-@") or text[:1] == "\t" else text


class Table:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._columns: list[str] = []

    def kept(self) -> Iterator[Cells]:
        """The whole lines that are there already."""
        if not self._path.exists():
            return
        try:
            with self._path.open(encoding=_ENCODING, newline="") as file:
                reader = csv.DictReader((line for line in file if line[-1] == "\n"), restval="")
                self._columns = list(reader.fieldnames or ())
                if self._path.stat().st_size and not set(OWN_COLUMNS) <= set(self._columns):
                    raise self.refusal("it is not a playtest's results")
                yield from reader
        except (OSError, UnicodeDecodeError, csv.Error) as error:
            raise self.refusal(f"it cannot be read: {error}") from None

    def refusal(self, why: str) -> KeepError:
        return KeepError(f"{self._path}: {why}. Delete it, or name another file with --out.")

    def mend(self) -> None:
        """Cut off a line that a killed playtest left half written."""
        if self._columns:
            write_whole(self._path, self._path.read_bytes().rpartition(b"\n")[0] + b"\n")

    def add(self, cells: Cells) -> None:
        if not cells.keys() <= set(self._columns):
            earlier = list(self.kept())
            self._columns += [name for name in cells if name not in self._columns]
            header = dict(zip(self._columns, self._columns, strict=True))
            write_whole(self._path, self._text([header, *earlier]).encode(_ENCODING, "replace"))
        try:
            with self._path.open("ab") as file:
                file.write(self._text([cells]).encode(errors="replace"))
        except OSError as error:
            raise KeepError(f"{self._path}: cannot add to it: {error.strerror}.") from None

    def _text(self, rows: list[Cells]) -> str:
        text = io.StringIO()
        csv.DictWriter(text, self._columns).writerows(rows)
        return text.getvalue()
