import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import ImageFont

from ecs_keep.text.faces import PIXEL_FACE, read_face
from ecs_keep.text.wrapping import lines_of
from tests.typefaces import LATIN, SPEECH, japanese


def wrap(text, like, face=PIXEL_FACE):
    return [line.text for line in lines_of(face, text, face.width(like))]


@pytest.mark.parametrize(
    ("text", "like", "lines"),
    [
        ("the old keep", "the old", ["the old", "keep"]),
        ("the old   keep", "the old k", ["the old", "keep"]),
        ("well-kept", "well-ke", ["well-", "kept"]),
        ("aaaaa", "aa", ["aa", "aa", "a"]),
        ("a\r\n\r\n b", "aaa", ["a", "", " b"]),
        ("10\N{NO-BREAK SPACE}m on", "10 m", ["10\N{NO-BREAK SPACE}m", "on"]),
    ],
)
def test_where_lines_break(text, like, lines):
    assert wrap(text, like) == lines


@given(st.text("ab W-.\né塔。", max_size=60), st.integers(1, 80))
def test_no_line_is_too_wide_and_no_letter_is_lost(text, width):
    lines = lines_of(PIXEL_FACE, text, width)
    assert all(line.width <= width or len(line.text.strip()) <= 1 for line in lines)
    assert all(text.startswith(line.text, line.start) for line in lines)
    assert "".join("".join(line.text for line in lines).split()) == "".join(text.split())


@pytest.mark.parametrize("characters", range(4, 20))
def test_japanese_breaks_anywhere_but_before_a_stop_or_after_a_bracket(characters):
    lines = wrap(SPEECH, "塔" * characters, read_face(japanese()))
    assert "".join(lines) == SPEECH
    assert not any(line[0] in "。、」？っ" or line[-1] == "「" for line in lines)  # noqa: RUF001
    assert all(len(line) >= characters - 2 for line in lines[:-1])


def test_widths_agree_with_freetype():
    face, text = read_face(LATIN), "Fifteen mill wheels"
    in_ems = ImageFont.truetype(LATIN, 1000).getlength(text) / 1000
    assert face.width(text) / face.line_height == pytest.approx(in_ems / 1.25, rel=0.01)
