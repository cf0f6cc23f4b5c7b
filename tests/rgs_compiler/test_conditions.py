import pytest

from ecs_keep import CompileError, ScriptError
from ecs_keep.rgs_compiler import compile_condition

PARAMETERS = {"tired": bool, "speed": float}


@pytest.mark.parametrize("tired", [False, True])
@pytest.mark.parametrize("speed", [-9.0, 0.0, 5.0, 9.0])
def test_it_is_a_script_expression(tired, speed):
    holds = compile_condition("!tired && abs(speed) > 5 || speed == 0", PARAMETERS, "when")
    assert holds({"tired": tired, "speed": speed}) is ((not tired and abs(speed) > 5) or speed == 0)


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("tird", "did you mean `tired`"),
        ("speed", "expected bool, found f32"),
        ("speed >", "expected an expression"),
        ("tired tired", "expected an operator"),
        ("", "expected an expression"),
        ("position().x > 0", "unknown function"),
        ("await wait(1)", "only a hook"),
    ],
)
def test_mistakes(text, complaint):
    with pytest.raises(CompileError, match=f"(?s)^graph.asm:1:.*{complaint}"):
        compile_condition(text, PARAMETERS, "graph.asm")


def test_a_fault_names_the_condition():
    with pytest.raises(ScriptError, match=r"when: division by zero in `1 / speed > 2`"):
        compile_condition("1 / speed > 2", PARAMETERS, "when")({"speed": 0.0})
