"""The inspector's view of one node: its components and their fields, live and editable."""

import functools
from collections.abc import Callable
from typing import Any, NamedTuple

from ecs_keep.core import KeepError, Node, fields_of
from ecs_keep.core.fields import Field, is_built_in
from ecs_keep.core.hierarchy import path_of
from ecs_keep.core.inner import components_of
from ecs_keep.devtools import theme
from ecs_keep.devtools.inspector import values
from ecs_keep.devtools.inspector.minds import MindRows, Row
from ecs_keep.devtools.widgets import BOLD, ROW, SMALL, Scroll, TextBox, Ui, wrapped
from ecs_keep.render.view import Area

_NAME_WIDTH, _VALUE_WIDTH = 112, 132
_HELP_ROWS = 2
_HELP = "Click a value to change it, or a component's name to fold it."


class Edit(NamedTuple):
    node: Node
    component: str
    """By name, since reloading a script replaces its components."""
    field: str
    box: TextBox


class Details:
    def __init__(self, minds: MindRows, on_edit: Callable[[], object]) -> None:
        self._minds, self._on_edit = minds, on_edit
        self.scroll = Scroll()
        self.is_following = False
        self._folded: set[str] = set()
        self._edit: Edit | None = None
        self._refusal = ""
        self._help = ""

    @property
    def is_editing(self) -> bool:
        return self._edit is not None

    def cancel(self) -> None:
        self._edit, self._refusal = None, ""

    def text(self, typed: str) -> None:
        if self._edit is not None:
            self._edit.box.type(typed)

    def key(self, name: str) -> None:
        if self._edit is None:
            return
        if name in ("right", "end"):
            self._edit.box.selected = False
        elif name == "enter":
            self._commit(self._edit)

    def draw(self, ui: Ui, area: Area, node: Node, problems: list[str]) -> None:
        area = self._draw_heading(ui, area, node, problems)
        foot, area = area.cut_bottom(_HELP_ROWS * ROW + 6)
        rows = self._rows(ui, node, area.width)
        self._help = _HELP
        for index, row in self.scroll.rows(ui, area, len(rows)):
            if (help_ := rows[index](row)) and ui.hovers(row) and self._edit is None:
                self._help = help_
        ui.fill(foot.cut_top(1)[0], theme.RAISED)
        message = wrapped(self._refusal or self._help, foot.width, _HELP_ROWS)
        ui.paragraph(message, foot.cut_top(6)[1], theme.WARNING if self._refusal else theme.DIM)

    def _draw_heading(self, ui: Ui, area: Area, node: Node, problems: list[str]) -> Area:
        ui.fill(area.cut_top(1)[0], theme.RAISED)
        title, area = area.cut_top(ROW + 12)
        switch, title = title.inset(0, 5).cut_right(60)
        follow = functools.partial(setattr, self, "is_following", not self.is_following)
        ui.chip("Follow", switch, follow, self.is_following)
        title = ui.text(path_of(node), title, theme.ACCENT, BOLD)
        ui.text(f"entity {node.entity}", title, theme.DIM)
        lines = wrapped("\n".join(problems), area.width, 4)
        warnings, area = area.cut_top(len(lines) * ROW)
        ui.paragraph(lines, warnings, theme.WARNING)
        return area

    def _rows(self, ui: Ui, node: Node, width: int) -> list[Row]:
        sections = list(self._minds.sections(ui, node, width))
        for component in _in_order(node):
            fields = (field for field in fields_of(type(component)).values() if not field.hidden)
            draw = functools.partial(self._draw_field, ui, node, component)
            sections.append(
                (type(component).__name__, [functools.partial(draw, f) for f in fields])
            )
        rows: list[Row] = []
        for title, body in sections:
            rows.append(functools.partial(self._draw_title, ui, title))
            rows += [] if title in self._folded else body
        return rows

    def _draw_title(self, ui: Ui, name: str, row: Area) -> None:
        ui.fill(row, theme.RAISED)
        ui.button(row, functools.partial(self._folded.symmetric_difference_update, [name]))
        arrow, row = row.cut_left(ROW)
        ui.arrow(arrow, name not in self._folded)
        ui.text(name, row, theme.TEXT, BOLD)

    def _draw_field(self, ui: Ui, node: Node, component: Any, field: Field, row: Area) -> str:
        value, owner = getattr(component, field.name, None), type(component).__name__
        can_edit = _can_edit(component, field, value)
        name, rest = row.cut_left(_NAME_WIDTH)
        cell, description = rest.cut_left(_VALUE_WIDTH) if field.description else (rest, None)
        ui.text(field.name, name.cut_left(6)[1], theme.TEXT if can_edit else theme.FAINT)
        if self._edit is not None and self._edit[:3] == (node, owner, field.name):
            self._edit.box.draw(ui, rest, focused=True)
            self._help = f"{field.description} Enter: set it. Escape: leave it.".strip()
            return ""
        if can_edit:
            ui.button(row, functools.partial(self._begin, node, component, field))
        after = ui.text(values.shown(value), cell, theme.VALUE if can_edit else theme.FAINT)
        ui.text(field.unit, after, theme.FAINT, SMALL)
        if description is not None:
            ui.text(
                field.description.replace("`", ""), description.cut_left(4)[1], theme.FAINT, SMALL
            )
        return f"{values.shown(value)} {field.unit}".strip() + f". {field.description}"

    def _begin(self, node: Node, component: Any, field: Field) -> None:
        value = getattr(component, field.name)
        if choices := values.choices(field, value):
            following = choices[choices.index(value) + 1 :] if value in choices else ()
            try:
                setattr(component, field.name, (following or choices)[0])
                self._on_edit()
            except KeepError as error:
                self._refusal = str(error)
        else:
            box = TextBox(values.as_typed(value) or "")
            self._edit = Edit(node, type(component).__name__, field.name, box)

    def _commit(self, edit: Edit) -> None:
        component = edit.node.get(edit.component) if edit.node.alive else None
        field = fields_of(type(component)).get(edit.field) if component is not None else None
        try:
            if field is not None and not edit.box.selected:
                setattr(component, field.name, values.parse(edit.box.text, field, edit.node.world))
                self._on_edit()
        except KeepError as error:
            self._refusal = str(error)
        else:
            self.cancel()


def _in_order(node: Node) -> list[Any]:
    """The game's own components first: they are what a person has come to look at."""
    return sorted(components_of(node).values(), key=lambda each: is_built_in(type(each)))


def _can_edit(component: Any, field: Field, value: object) -> bool:
    options = getattr(component, "__struct_config__", None) or component.__dataclass_params__
    can_type = bool(values.choices(field, value)) or values.as_typed(value) is not None
    return can_type and not field.readonly and not options.frozen
