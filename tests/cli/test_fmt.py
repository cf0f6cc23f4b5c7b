import codecs
from pathlib import Path

import pytest

from tests.rgs_compiler.writing import DEMO_SCRIPTS

MESSY = 'fn  f( ) {\n\tprint( "é" ) ;g();}\n'
TIDY = 'fn f() {\n    print("é");\n    g();\n}\n'


def write(name, text):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_bytes(text.encode())
    return Path(name)


def test_it_formats_the_scripts_in_a_folder_once(command):
    script, hidden = write("minds/chien é.rgs", MESSY), write(".old/a.rgs", MESSY)
    assert command("fmt", ".") == (0, f"{script}: formatted\n1 file changed, of 1.\n", "")
    assert (script.read_text("utf-8"), hidden.read_text("utf-8")) == (TIDY, MESSY)
    written = script.stat().st_mtime_ns
    assert command("fmt", ".", script) == (0, "No files changed, of 1.\n", "")
    assert script.stat().st_mtime_ns == written


def test_our_own_scripts_are_formatted(command):
    command("new", "starter")
    status, out, _ = command("fmt", "--check", "starter", *DEMO_SCRIPTS)
    assert status == 0, out


def test_check_names_what_would_change_and_writes_nothing(command):
    messy, tidy = write("a.rgs", MESSY), write("b.rgs", TIDY)
    status, out, _ = command("fmt", "--check", ".")
    assert (status, out) == (1, "a.rgs: is not formatted\n1 file would change, of 2.\n")
    assert messy.read_text("utf-8") == MESSY
    assert command("fmt", "--check", tidy).status == 0


@pytest.mark.parametrize("mark", [b"", codecs.BOM_UTF8])
@pytest.mark.parametrize("line_end", [b"\n", b"\r\n"])
def test_a_file_keeps_its_mark_and_its_line_ends(command, mark, line_end):
    script = Path("a.rgs")
    script.write_bytes(mark + MESSY.encode().replace(b"\n", line_end))
    assert command("fmt", script).status == 0
    assert script.read_bytes() == mark + TIDY.encode().replace(b"\n", line_end)
    assert command("fmt", "--check", script).status == 0


def test_a_file_with_mistakes_is_left_alone_and_the_others_are_done(command):
    wrong = "fn f( ) {\n  let a = ;\n  g()\n}\n"
    broken, latin, messy = write("a.rgs", wrong), Path("b.rgs"), write("c.rgs", MESSY)
    latin.write_bytes(MESSY.encode("latin-1"))
    status, _, err = command("fmt", ".")
    assert status == 1
    assert all(place in err for place in ("a.rgs:2:11: ", "a.rgs:3:6: ", "b.rgs:2: "))
    assert (broken.read_text("utf-8"), messy.read_text("utf-8")) == (wrong, TIDY)
    assert latin.read_bytes() == MESSY.encode("latin-1")


@pytest.mark.parametrize(
    ("name", "words"),
    [("game.py", "no .rgs script"), (".", "no folder that holds one"), ("a.rgs", "no such file")],
)
def test_what_is_no_script_is_refused(command, name, words):
    write("game.py", "x  = 1\n")
    status, _, err = command("fmt", name)
    assert status == 1
    assert words in err
