"""However far the typing has got, every question has an answer."""

import random

import pytest
from pygls.workspace import PositionCodec

from ecs_keep import World
from ecs_keep.checking.references import surroundings_of
from ecs_keep.lsp.analysis import Project
from ecs_keep.lsp.built_ins import PRIMITIVES
from ecs_keep.lsp.colours import semantic_tokens
from ecs_keep.lsp.completion import offers_at
from ecs_keep.lsp.cursor import cursor_at
from ecs_keep.lsp.descriptions import doc_of, heading_of
from ecs_keep.lsp.fixes import fix_for
from ecs_keep.lsp.outline import outline
from ecs_keep.lsp.positions import Positions
from ecs_keep.rgs_compiler import primitives, types
from ecs_keep.rgs_compiler.checker.calls import methods
from tests.effort import ROUNDS
from tests.rgs_compiler.writing import DEMO_SCRIPTS, any_script, token_spans


@pytest.fixture
def project():
    return Project(surroundings_of(World()))


def analysed(project, path, text):
    project.open[path] = text
    project.forget()
    return project.analysis(path)


def ask_everything(project, path, text, offset):
    analysis, at = analysed(project, path, text), Positions(text, PositionCodec())
    for span, meaning in analysis.meanings.items():
        name = text[slice(*span)]
        assert heading_of(name, meaning)
        doc_of(analysis, name, meaning)
    for mistake in analysis.mistakes:
        fix_for(analysis.source, mistake)
    assert min(semantic_tokens(analysis, at), default=0) >= 0
    for symbol in (symbols := outline(analysis, at)):
        symbols += symbol.children
        whole, name = symbol.range, symbol.selection_range
        assert whole.start <= name.start < name.end <= whole.end, text
    offers_at(project, path, cursor_at(text, offset))


@pytest.mark.parametrize("script", DEMO_SCRIPTS, ids=lambda script: script.name)
def test_the_prefixes_of_a_demo_are_analysed(project, script):
    """Every one of them at FUZZ_ROUNDS=20."""
    text, path = script.read_text("utf-8"), str(script)
    for count, end in enumerate(range(0, len(text), max(1, 20 // ROUNDS))):
        if count % 11 == 0:
            ask_everything(project, path, text[:end], end)
        assert analysed(project, path, text[:end]).files
    assert analysed(project, path, text).source.mistakes == []


@pytest.mark.parametrize("round_", range(ROUNDS))
def test_generated_scripts_with_a_piece_cut_out(project, round_, tmp_path):
    chance, path = random.Random(round_), str(tmp_path / "probe.rgs")
    for _ in range(60):
        text = any_script(chance, comments=0.05)
        start, end = chance.choice(token_spans(text))
        ask_everything(project, path, text[:start] + text[end + chance.choice((0, 9)) :], start)


def test_every_built_in_function_and_method_is_described():
    kinds = (*types.BUILT_IN_TYPES.values(), types.list_of(types.F32))
    tables = [primitives.FUNCTIONS, *map(methods, kinds)]
    forms = [(name, one) for table in tables for name, one in table.items() if type(one) is list]
    assert {name for name, _ in forms} == PRIMITIVES.keys()
    for name, choices in forms:
        assert all(len(one.operands) <= len(PRIMITIVES[name][0].split()) for one in choices)
