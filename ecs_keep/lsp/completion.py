"""What could stand at the cursor: the names that the checker tries for a made-up one put there."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from ecs_keep.checking.listeners import BUILT_IN_SIGNALS
from ecs_keep.checking.mentions import mentions_in, subject_of
from ecs_keep.lsp import built_ins
from ecs_keep.lsp.analysis import Analysis, Project
from ecs_keep.lsp.cursor import Cursor
from ecs_keep.lsp.descriptions import Kind, doc_of, heading_of, kind_of
from ecs_keep.lsp.signatures import call_at
from ecs_keep.rgs_compiler import syntax
from ecs_keep.rgs_compiler.checker.components import HOOKS, STATE_HOOKS
from ecs_keep.rgs_compiler.checker.fields import ATTRIBUTES
from ecs_keep.rgs_compiler.diagnostics import Span
from ecs_keep.rgs_compiler.names import CURSOR
from ecs_keep.rgs_compiler.types import Signature, Type

_DECLARING = ("component", "const", "enum", "for", "let")


class Offer(NamedTuple):
    name: str
    kind: Kind
    heading: str = ""
    doc: str = ""


def offers_at(project: Project, path: str, cursor: Cursor) -> list[Offer]:
    if cursor.kind in ("comment", "number") or cursor.before in _DECLARING:
        return []
    if cursor.kind == "string":
        return _words(_strings(project, project.analysis(path), cursor), Kind.Constant)
    if not cursor.brackets and cursor.before in ("", ";", "}", "]", "async"):
        return _words(built_ins.ITEM_WORDS)
    if cursor.brackets and cursor.brackets[-1].text == "#[":
        return [Offer(name, Kind.Keyword, example) for name, (example, _) in ATTRIBUTES.items()]
    analysis = project.analysis(path)
    holder = _holder(analysis, cursor)
    if cursor.before == "fn":
        hooks = list(STATE_HOOKS) if isinstance(holder, syntax.State) else list(HOOKS)
        return _words(hooks, Kind.Function) if holder else []
    if holder and cursor.before in ("{", "}", ",", "]", "async"):
        return _words(built_ins.MEMBER_WORDS)
    return _names(project, analysis, cursor)


def _names(project: Project, analysis: Analysis, cursor: Cursor) -> list[Offer]:
    text, path, (start, end) = analysis.source.text, analysis.source.file, cursor.span
    is_member = cursor.before == "."
    # Some names cannot be read without what follows them.
    for ending in [":"] if _names_a_field(analysis, cursor) else ["", "()"]:
        probe = project.supposing({path: text[:start] + CURSOR + ending + text[end:]}, path)
        if choices := probe.source.names.choices.get(Span(start, start + len(CURSOR))):
            break
    else:
        choices = _expected(probe, cursor)
    offers = _described(probe, choices, is_member)
    if not is_member and any(isinstance(one, list) for one in choices.values()):
        offers += _words(built_ins.VALUE_WORDS)
        offers += _words(built_ins.STATEMENT_WORDS) * (cursor.before in ("{", "}", ";"))
    return offers


def _expected(analysis: Analysis, cursor: Cursor) -> dict[str, object]:
    """Where the checker never gets to: half a declaration, or a call with too few arguments."""
    if cursor.before in (":", "->", "[") and analysis.files:
        return dict(analysis.files[0].scope.types)
    call = call_at(analysis, cursor) if cursor.before == "." else None
    kind = call.parameter.type if call and call.parameter else None
    return dict(kind.members) if kind and kind.enum else {}


def _described(analysis: Analysis, choices: Mapping[str, object], is_member: bool) -> list[Offer]:
    return [
        Offer(
            name,
            kind_of(meaning),
            heading_of(name, meaning, is_method=is_member),
            doc_of(analysis, name, meaning),
        )
        for name, meaning in choices.items()
        if name != CURSOR
    ]


def _words(names: Iterable[str], kind: Kind = Kind.Keyword) -> list[Offer]:
    return [Offer(name, kind) for name in names]


def _holder(analysis: Analysis, cursor: Cursor) -> syntax.Component | syntax.State | None:
    """The component or state that the cursor is in, unless it is in a part of that."""
    components = [item for item in analysis.items if isinstance(item, syntax.Component)]
    states = [one for item in components for one in item.members if isinstance(one, syntax.State)]
    holders: list[syntax.Component | syntax.State] = [*components, *states]
    if not cursor.brackets or cursor.brackets[-1].text != "{":
        return None
    opener = cursor.brackets[-1].owner.end
    return next((one for one in holders if one.name.span.end <= opener <= one.braces.start), None)


def _names_a_field(analysis: Analysis, cursor: Cursor) -> bool:
    """Whether it starts an entry of a struct's value."""
    if not (analysis.files and cursor.brackets and cursor.before in ("{", ",")):
        return False
    bracket, text = cursor.brackets[-1], analysis.source.text
    named: Type | None = analysis.files[0].scope.types.get(text[slice(*bracket.owner)])
    is_heading = text[: bracket.owner.start].rstrip().endswith(("->", "struct"))
    return bracket.text == "{" and bool(named and named.struct) and not is_heading


def _strings(project: Project, analysis: Analysis, cursor: Cursor) -> list[str]:
    """The prefabs, actions or signals that are known, where a verb takes one."""
    call, known = call_at(analysis, cursor), project.surroundings
    if not (call and call.parameter and isinstance(call.meaning, Signature)):
        return []
    match subject_of(call.meaning, call.parameter):
        case "prefab":
            return sorted(known.prefabs or ())
        case "action":
            return sorted(known.actions)
        case "heard" | "sent":
            functions = (one for file in analysis.files for one in file.script.functions)
            named = {
                one.text
                for one in mentions_in(functions)
                if one.subject in ("heard", "sent") and one.span.start != cursor.span.start - 1
            }
            return [*sorted(filter(None, named.difference(BUILT_IN_SIGNALS))), *BUILT_IN_SIGNALS]
    return []
