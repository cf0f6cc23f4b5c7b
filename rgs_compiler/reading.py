"""One reading of a script: how its mistakes are worded, and where it goes on after one."""

import re
from collections.abc import Callable

from ecs_keep.rgs_compiler import hints
from ecs_keep.rgs_compiler.diagnostics import Source, Span
from ecs_keep.rgs_compiler.memory import Memory
from ecs_keep.rgs_compiler.prescan import STRING, open_bracket

_TOKEN = re.compile(rf"{STRING}|\w+|::|=>|->|\.\.|[-+*/%=!<>]=|&&|\|\||\S")
_SPACE = re.compile(r"\s*")
_HAS_BODY = re.compile(r"(?:pub\s+)?(?:async|elif|else|fn|for|if|when|while)\b(?!\s*:)")
_GOES_ON = re.compile(r"else\b|[{)\]&|+*/]")
_AFTER_BRACE = re.compile(r"else\b|[;,)\]]")
_OPENS_SOON = re.compile(r"[^;{\n]*\{")
_FIELD = re.compile(r"(?:pub\s+)?\w+\s*[:=]")
_DECLARED = re.compile(
    r"\b(?:component|const|enum|fn|let|mut|state|struct|var)\s+(?=(\w+))|\b(\w++)(?=\s*:)"
)


class BadLiteralError(Exception):
    """Its arguments are the span, the message and the hint."""


class Reading(str):
    """The code, with the state of its reading: pyparsing hands its elements nothing else."""

    __slots__ = (
        *("_told_at", "_told_lines"),
        *("entry_start", "memory", "mistakes", "source", "unclosed"),
    )

    def begin(self, source: Source, memory: Memory | None) -> "Reading":
        self.source, self.memory = source, memory
        self.entry_start = self.mistakes = 0
        bare = re.sub(STRING, "", self)
        self.unclosed = bare.count("{") - bare.count("}")
        """How many closing braces are still missing or, below zero, too many."""
        self._told_at = -1
        self._told_lines = {mistake.line for mistake in source.mistakes}
        return self

    def token_from(self, at: int) -> int:
        space = _SPACE.match(self, at)
        return space.end() if space else at

    def gap(self, at: int) -> Span:
        """The empty place just after the token before this one."""
        while at and self[at - 1].isspace():
            at -= 1
        return Span(at, at)

    def breaks_off(self, at: int) -> bool:
        return self[at : at + 1] in ";,{})]" or self._starts_line(at)

    def lacks_opener(self, at: int) -> bool:
        """Whether a closing brace is left over, for which an opening one would belong here."""
        return self.unclosed < 0 and (self._starts_line(at) or not _OPENS_SOON.match(self, at))

    def indent_from(self, owner: int, brace: int) -> int:
        """How much further in a brace that starts its line is than the line of what it closes."""
        return self._indent(brace) - self._indent(owner) if self._starts_line(brace) else 0

    def complain(self, at: int, expected: str) -> None:
        if self._is_news(at):
            self.source.report(*self._complaint(at, expected))

    def report(self, at: int, span: Span, message: str, hint: str = "") -> None:
        if self._is_news(at):
            self.source.report(span, message, hint)

    def skip(self, start: int, failed: int, read_body: Callable[[int], int]) -> int:
        """Where the next entry starts, after the one at `start` that could not be read."""
        has_body, is_field = _HAS_BODY.match(self, start), _FIELD.match(self, start)
        at, braces, brackets = start, 0, 0
        while token := _TOKEN.match(self, at):
            word, is_past = token[0], at >= failed and not braces
            if is_past and at > start and (word == "}" or self._starts_entry(at)):
                break
            if is_past and word == "{" and has_body:
                at = read_body(at)
            else:
                at = self.token_from(token.end())
                braces = max(0, braces + (word == "{") - (word == "}"))
                brackets += (word in "([") - (word in ")]")
                ends = ";}," if is_field and brackets <= 0 else "}" if has_body else ";}"
                if braces or token.start() < failed or word not in ends:
                    continue
            if word in ";," or not _AFTER_BRACE.match(self, at):
                break
        self.source.unread |= {a or b for a, b in _DECLARED.findall(self, start, at)}
        return at

    def _starts_entry(self, at: int) -> bool:
        """Whether a line starts here that is no further in than the entry that is skipped."""
        if not self._starts_line(at) or _GOES_ON.match(self, at):
            return False
        return self._indent(at) <= self._indent(self.entry_start)

    def _starts_line(self, at: int) -> bool:
        return "\n" in self[self.gap(at).start : at]

    def _indent(self, at: int) -> int:
        line = self.rfind("\n", 0, at) + 1
        return len(self[line : self.token_from(line)].expandtabs(4))

    def _is_news(self, at: int) -> bool:
        """One place gets one mistake, and so does a line that the prescan had to mend."""
        self.mistakes += 1
        told_at, self._told_at = self._told_at, at
        if at == told_at:
            return False
        if at == len(self) and self._told_lines:
            return False
        return self.source.line_of(self.gap(at)) not in self._told_lines

    def _complaint(self, at: int, expected: str) -> tuple[Span, str, str]:
        found, gap = _TOKEN.match(self, at), self.gap(at).start
        after_previous = Span(gap, gap + 1)
        if found is None:
            if bracket := open_bracket(self):
                message = f"this `{self[bracket.start]}` is never closed"
                return bracket, message, f"expected {expected}"
            return after_previous, f"expected {expected}, but the text ends here", ""
        span = Span(*found.span())
        word = found[0][:30] if found[0].isprintable() else ascii(found[0][:30])[1:-1]
        hint = hints.syntax_hint(self, span, expected)
        if expected in ("`;`", "`,`") and (word == "}" or not hint) and self._starts_line(at):
            return after_previous, f"expected {expected} at the end of this line", hint
        return span, f"expected {expected}, found `{word}`", hint
