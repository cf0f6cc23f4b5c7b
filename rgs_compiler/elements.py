"""The pyparsing elements that the grammar is made of.

They choose by looking ahead, so nothing is tried and undone, and any exception is a mistake in the
script. Each takes the space after it, so the next starts on a token.
"""

import re
from collections.abc import Callable, Mapping
from functools import cached_property
from typing import Any, TypeAlias

import pyparsing as pp

from ecs_keep.rgs_compiler import syntax
from ecs_keep.rgs_compiler.diagnostics import Span
from ecs_keep.rgs_compiler.reading import BadLiteralError, Reading

Parsed: TypeAlias = tuple[int, Any]
Parse: TypeAlias = Callable[[Any, int], Parsed]

_COMMA = re.compile(r",\s*")
_REST_OF_STATEMENT = re.compile(r"[^;{}]*\}?")


def _parser(element: pp.ParserElement) -> Parse:
    """Results are costly to wrap, so only an element with an action has it done."""
    return (pp.ParseElementEnhance(element) if element.parseAction else element).parseImpl


class Element(pp.Token):
    def __init__(self, expected: str = "") -> None:
        super().__init__()
        self.expected = expected
        self.skipWhitespace = self.callPreparse = self.mayIndexError = False

    def parseImpl(self, instring: Any, loc: int, do_actions: bool = True) -> Parsed:  # noqa: N802
        raise NotImplementedError

    def missing(self, text: Reading, at: int, *, can_go_on: bool) -> None:
        """Text that breaks off is read as if this were there. Anything else cannot be read."""
        if not (can_go_on and text.breaks_off(at)):
            raise pp.ParseException(text, at, self.expected, self)
        text.complain(at, self.expected)


class Word(Element):
    """A token, which gives what `build` makes of its place and text, or else nothing."""

    def __init__(
        self,
        pattern: str,
        expected: str,
        build: Callable[[Span, str], object] | None = syntax.Name,
        *,
        is_closer: bool = False,
    ) -> None:
        super().__init__(expected)
        self.source, self.build, self.is_closer = pattern, build, is_closer

    @cached_property
    def pattern(self) -> re.Pattern[str]:
        return re.compile(rf"({self.source})\s*")

    def parseImpl(self, instring: Any, loc: int, do_actions: bool = True) -> Parsed:  # noqa: N802
        if found := self.pattern.match(instring, loc):
            if self.build is None:
                return found.end(), []
            return found.end(), [self.build(Span(loc, found.end(1)), found[1])]
        self.missing(instring, loc, can_go_on=self.is_closer and not instring.startswith(",", loc))
        return loc, [self.build(instring.gap(loc), "")] if self.build else []


class Choice(Element):
    """The element of the first pattern that lies ahead. `stand_in` fills the gap if none does."""

    def __init__(
        self,
        expected: str,
        choices: Mapping[str, pp.ParserElement],
        stand_in: Callable[[Span], object] | None = None,
    ) -> None:
        super().__init__(expected)
        self.choices, self.stand_in = dict(choices), stand_in

    @cached_property
    def _table(self) -> tuple[re.Pattern[str], list[Parse]]:
        ahead = re.compile("|".join(f"({pattern})" for pattern in self.choices))
        assert ahead.groups == len(self.choices)
        return ahead, list(map(_parser, self.choices.values()))

    def parseImpl(self, instring: Any, loc: int, do_actions: bool = True) -> Parsed:  # noqa: N802
        ahead, parsers = self._table
        if (found := ahead.match(instring, loc)) and found.lastindex:
            return parsers[found.lastindex - 1](instring, loc)
        self.missing(instring, loc, can_go_on=self.stand_in is not None)
        assert self.stand_in
        return loc, [self.stand_in(instring.gap(loc))]


class Maybe(Element):
    """The element if the pattern lies ahead, and otherwise `absent`."""

    def __init__(self, ahead: str, element: pp.ParserElement, absent: Any = (None,)) -> None:
        super().__init__()
        self.ahead, self.parse, self.absent = re.compile(ahead).match, _parser(element), absent

    def parseImpl(self, instring: Any, loc: int, do_actions: bool = True) -> Parsed:  # noqa: N802
        return self.parse(instring, loc) if self.ahead(instring, loc) else (loc, [*self.absent])


class Many(Maybe):
    """The element for as long as the pattern lies ahead, as one list."""

    def parseImpl(self, instring: Any, loc: int, do_actions: bool = True) -> Parsed:  # noqa: N802
        found: list[object] = []
        while self.ahead(instring, loc):
            loc, more = self.parse(instring, loc)
            found.extend(more)
        return loc, [found]


class Continued(Maybe):
    """An element alone or, if the pattern follows it, what `build` makes of it and the rest."""

    def __init__(
        self,
        build: Callable[..., object],
        first: pp.ParserElement,
        ahead: str,
        rest: pp.ParserElement,
    ) -> None:
        super().__init__(ahead, rest)
        self.build, self.first = build, _parser(first)

    def parseImpl(self, instring: Any, loc: int, do_actions: bool = True) -> Parsed:  # noqa: N802
        loc, first = self.first(instring, loc)
        if not self.ahead(instring, loc):
            return loc, first
        loc, rest = self.parse(instring, loc)
        return loc, [self.build(*first, *rest)]


class Separated(Element):
    """Items with commas in a pair of brackets. It gives their list, and the brackets' span."""

    def __init__(self, opener: str, item: pp.ParserElement, closer: str) -> None:
        super().__init__(f"`,` or `{closer}`")
        self.opener, self.closer, self.item = opener, closer, _parser(item)

    def parseImpl(self, instring: Any, loc: int, do_actions: bool = True) -> Parsed:  # noqa: N802
        start, items = loc, []
        if not instring.startswith(self.opener, loc):
            raise pp.ParseException(instring, loc, f"`{self.opener}`", self)
        loc = instring.token_from(loc + len(self.opener))
        while not instring.startswith(self.closer, loc):
            end, item = self.item(instring, loc)
            items.extend(item)
            if comma := _COMMA.match(instring, end):
                end = comma.end()
            elif not instring.startswith(self.closer, end):
                self.missing(instring, end, can_go_on=True)
                if end == loc or not self._closes_later(instring, end):
                    instring.unclosed -= self.closer == "}"
                    return end, [items, Span(start, instring.gap(end).end)]
            loc = end
        return instring.token_from(loc + 1), [items, Span(start, loc + 1)]

    def _closes_later(self, text: str, at: int) -> bool:
        rest = _REST_OF_STATEMENT.match(text, at)
        return rest is not None and rest[0].count(self.closer) > rest[0].count(self.opener[-1])


class Listing(Element):
    """Entries in braces, or those of the whole file. It gives their list, and the braces' span.

    Here reading goes on after a mistake, and what an edit left alone is not read again.
    `outside` is a pattern for what belongs further out, and so shows that a brace is missing.
    """

    body: "Listing"
    """The listing of statements, which finds the mistakes under a heading that is skipped."""

    def __init__(self, entry: Choice, outside: str = "", *, keeps_errors: bool = False) -> None:
        super().__init__(entry.expected)
        self.entry, self.outside, self.keeps_errors = entry, outside, keeps_errors

    def parseImpl(self, instring: Any, loc: int, do_actions: bool = True) -> Parsed:  # noqa: N802
        text: Reading = instring
        start, owner, entries = loc, text.entry_start, list[object]()
        if not self.outside or text.startswith("{", loc):
            loc = text.token_from(loc + bool(self.outside))
        elif text.lacks_opener(loc):
            text.complain(loc, "`{`")
            text.unclosed += 1
        elif self.keeps_errors and text.breaks_off(loc):
            text.complain(loc, "`{`")
            return loc, [[syntax.Error(text.gap(loc))], text.gap(loc)]
        else:
            raise pp.ParseException(text, loc, "`{`", self)
        while not (span := self._ending(text, start, loc, owner)):
            text.entry_start = loc
            loc, entry = self._entry(text, loc)
            entries.extend(entry)
        text.entry_start = owner
        return text.token_from(max(loc, span.end)), [entries, span]

    def _ending(self, text: Reading, start: int, at: int, owner: int) -> Span | None:
        """The span of the listing, if it ends here."""
        if not self.outside:
            return Span(start, at) if at == len(text) else None
        if text.startswith("}", at):
            depth = text.indent_from(owner, at) if text.unclosed else 0
            if depth > 0 > text.unclosed:
                text.unclosed += 1
                return None
            if not depth < 0 < text.unclosed:
                return Span(start, at + 1)
            text.report(at, Span(start, start + 1), "this `{` is never closed")
        elif at == len(text) or (text.unclosed > 0 and re.compile(self.outside).match(text, at)):
            text.complain(at, self.expected)
        else:
            return None
        text.unclosed -= 1
        return Span(start, text.gap(at).end)

    def _entry(self, text: Reading, at: int) -> Parsed:
        if text.memory and (known := text.memory.recall(self, at)):
            return known
        mistakes = text.mistakes
        try:
            end, entry = self.entry.parseImpl(text, at)
        except pp.ParseException as error:
            text.complain(failed := error.loc, error.msg)
        except BadLiteralError as error:
            text.report(failed := error.args[0].start, *error.args)
        else:
            if text.memory and text.mistakes == mistakes:
                text.memory.keep(self, at, end, list(entry))
            return end, entry
        end = text.skip(at, failed, lambda brace: self.body.parseImpl(text, brace)[0])
        return end, [syntax.Error(Span(at, text.gap(end).end))] * self.keeps_errors
