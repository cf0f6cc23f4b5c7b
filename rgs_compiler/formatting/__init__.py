"""The one layout of scripts. It changes only spacing, so no token or comment can be lost."""

from ecs_keep.core.gc_pause import collection_paused
from ecs_keep.rgs_compiler.diagnostics import Source, Span
from ecs_keep.rgs_compiler.formatting.layout import INDENT, Break, breaks_of
from ecs_keep.rgs_compiler.formatting.pieces import Piece, pieces_of
from ecs_keep.rgs_compiler.parser import parse_script
from ecs_keep.rgs_compiler.prescan import MAX_BYTES, scan


@collection_paused()
def format_script(text: str, file: str) -> str:
    """The script laid out, with its own kind of line end. A syntax error raises `CompileError`."""
    source = Source(text, file)
    pieces = pieces_of(source.text, parse_script(source, scan(source).code))
    breaks = breaks_of(pieces)
    laid_out = "".join(_written(piece, breaks.get(at)) for at, piece in enumerate(pieces)).lstrip()
    if len(laid_out.encode(errors="replace")) > MAX_BYTES:
        message = "formatted, the script would be over the limit of 1 MB"
        raise source.error(Span(0, 1), message, "split it into files")
    is_crlf = text.partition("\n")[0].endswith("\r")
    return laid_out.replace("\n", "\r\n") if is_crlf else laid_out


def _written(piece: Piece, line: Break | None) -> str:
    """The piece, with all that stands between it and the one before."""
    if line is None:
        return piece.lead + piece.text
    rows = [*(comment.text for comment in piece.above), piece.text]
    indents = [line.indent + piece.is_closer] * len(piece.above) + [line.indent]
    blanks = [*(comment.follows_blank for comment in piece.above), piece.follows_blank]
    blanks[0] = (blanks[0] and line.keeps_blank) or (line.needs_blank and not any(blanks))
    blanks[-1] &= bool(piece.text) and not piece.is_closer
    return "".join(f" {comment}" for comment in piece.trailing) + "".join(
        "\n" * (1 + blank) + INDENT * indent + row
        for blank, indent, row in zip(blanks, indents, rows, strict=True)
    )
