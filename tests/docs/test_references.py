from ecs_keep import verbs
from ecs_keep.runtime.verb import VERBS
from tests.docs.references import pages


def test_the_reference_pages_are_current():
    for path, text in pages().items():
        assert path.read_text("utf-8") == text, "Run: python -m tests.docs.references"


def test_nothing_in_them_lacks_a_meaning():
    lines = [line for text in pages().values() for line in text.splitlines()]
    assert [line for line in lines if line.endswith("|  |")] == []


def test_every_script_verb_is_a_python_function_too():
    assert set(VERBS) <= set(verbs.__all__)
