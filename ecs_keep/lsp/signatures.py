"""Finds the call that the cursor is in."""

from typing import NamedTuple

from ecs_keep.lsp.analysis import Analysis
from ecs_keep.lsp.cursor import Cursor, is_method
from ecs_keep.lsp.descriptions import Form, forms_of
from ecs_keep.rgs_compiler.types import Parameter


class OpenCall(NamedTuple):
    name: str
    meaning: object
    forms: list[Form]
    argument: int

    @property
    def form(self) -> int:
        """The first that takes so many arguments."""
        counts = (len(form.parameters) for form in self.forms)
        return next((at for at, count in enumerate(counts) if count > self.argument), 0)

    @property
    def parameter(self) -> Parameter | None:
        parameters = self.forms[self.form].parameters
        return parameters[self.argument] if self.argument < len(parameters) else None


def call_at(analysis: Analysis, cursor: Cursor) -> OpenCall | None:
    text = analysis.source.text
    for bracket in reversed(cursor.brackets):
        name, meaning = text[slice(*bracket.owner)], analysis.source.names.used.get(bracket.owner)
        forms = forms_of(name, meaning, is_method=is_method(text, bracket.owner))
        if bracket.text == "(" and forms:
            return OpenCall(name, meaning, forms, bracket.commas)
    return None
