"""The values of numbers and strings as they are written."""

import math
import re

from ecs_keep.rgs_compiler import syntax
from ecs_keep.rgs_compiler.diagnostics import Span
from ecs_keep.rgs_compiler.reading import BadLiteralError

ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "0": "\0", "\\": "\\", '"': '"', "'": "'"}
MAX_DIGITS = 300  # More would not fit an f32.


def number(span: Span, written: str) -> syntax.Literal:
    digits = written.replace("_", "").lower()
    if len(digits) <= MAX_DIGITS:
        if re.fullmatch("0x[0-9a-f]{1,200}|0b[01]+", digits):
            return syntax.Literal(span, int(digits, 0), is_mask=True)
        if re.fullmatch("[0-9]+", digits):
            return syntax.Literal(span, int(digits))
        if re.fullmatch(r"[0-9]+(\.[0-9]*)?(e[-+]?[0-9]+)?", digits):
            if math.isinf(float(digits)):
                raise BadLiteralError(span, "this number does not fit an f32", "")
            return syntax.Literal(span, float(digits))
    raise BadLiteralError(span, "this is not a number", "write 3, 3.0, 1e-3, 0xFF or 0b10")


def string(span: Span, written: str) -> syntax.Literal:
    def unescaped(match: re.Match[str]) -> str:
        if match[1] in ESCAPES:
            return ESCAPES[match[1]]
        code = int(match[2], 16) if match[2] else -1
        if 0 <= code < 0xD800 or 0xDFFF < code <= 0x10FFFF:
            return chr(code)
        start = span.start + 1
        place = Span(start + match.start(), start + match.end())
        hint = r"the escapes are \n, \t, \r, \0, \", \\ and \u{e9}"
        raise BadLiteralError(place, f"unknown escape `{match[0]}`", hint)

    text = re.sub(r"\\(u\{([0-9a-fA-F]{1,6})\}|.)", unescaped, written[1:-1])
    return syntax.Literal(span, text)
