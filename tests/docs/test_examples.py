"""Runs the manual. A page's blocks run in order, in one namespace and an empty folder."""

import functools
import re
import shlex
import subprocess
import sys
import types
from pathlib import Path

import pytest

import ecs_keep
from ecs_keep.checking.checker import Checker
from ecs_keep.checking.discovery import files_in
from ecs_keep.cli import main
from ecs_keep.runtime.verb import VERBS

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
FILE_NAME = re.compile(r"(?:#|//) (file|add to|top of): (.+)\n")
WINDOWLESS = (["check"], ["fmt"], ["new"])


def write_file(file, how, text):
    file.parent.mkdir(exist_ok=True)
    if how == "add to":
        text = f"{file.read_text('utf-8')}\n{text}"
    elif how == "top of":
        text += "\n" + file.read_text("utf-8").partition("\n\n")[2]
    file.write_text(text, "utf-8")


def run_commands(text):
    """Those of a `sh` block that need no window."""
    for line in text.replace("\\\n", "").splitlines():
        program, *words = shlex.split(line, comments=True) or [""]
        if program == "ecs-keep" and ("--headless" in words or words[:1] in WINDOWLESS):
            assert main(words) == 0, line
        elif program == "pytest":
            run = subprocess.run([sys.executable, "-m", program, *words], capture_output=True)
            assert run.returncode == 0, run.stdout.decode()


@pytest.mark.parametrize(
    "page", [page for page in PAGES if "```" in page.read_text("utf-8")], ids=lambda page: page.name
)
def test_the_examples_run(page, tmp_path, monkeypatch, request):
    text, module = page.read_text("utf-8"), types.ModuleType("manual")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setitem(sys.modules, "manual", module)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.setattr(ecs_keep, "play", play_headless)
    request.addfinalizer(functools.partial(forget_verbs, set(VERBS)))
    for block in BLOCK.finditer(text):
        language, code = block.groups()
        if "screenshot(" in code:
            request.getfixturevalue("opengl")
        if named := FILE_NAME.match(code):
            file = tmp_path / named[2]
            write_file(file, named[1], code[named.end() :])
            monkeypatch.delitem(sys.modules, file.stem, raising=False)
        elif language == "python":
            code = code.replace('__name__ == "__main__"', "True")
            padding = "\n" * text.count("\n", 0, block.start(2))
            exec(compile(padding + code, page, "exec"), vars(module))
        elif language == "rgs":
            (script := tmp_path / f"block_{block.start()}.rgs").write_text(code, "utf-8")
            ecs_keep.World().load_script(script)
        elif language == "sh":
            run_commands(code)
    for name, test in list(vars(module).items()):
        if name.startswith("test_"):
            test()
    assert alarms_in(tmp_path) == []


def alarms_in(folder):
    """What `ecs-keep check` would say of the scenes and scripts that a page has left."""
    checker, files = Checker(), (one for one in files_in(folder) if one.suffix in (".py", ".rgs"))
    mistakes = [mistake for file in files for mistake in checker.mistakes(file)]
    return [*mistakes, *checker.warnings]


def forget_verbs(built_in):
    for name in VERBS.keys() - built_in:
        del VERBS[name]


def play_headless(scene, size=None):
    world = scene if isinstance(scene, ecs_keep.World) else ecs_keep.World()
    if world is not scene:
        scene(world)
    assert world.problems() == []
    world.step(300)


def anchors(page):
    titles = re.findall(r"^#+ (.+)$", BLOCK.sub("", page.read_text("utf-8")), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", title).lower().replace(" ", "-") for title in titles}


def test_links_lead_somewhere():
    for page in PAGES:
        for link in re.findall(
            r"\]\((?!https?:)([^)\s]+)\)", BLOCK.sub("", page.read_text("utf-8"))
        ):
            file, _, anchor = link.partition("#")
            target = page.parent / file if file else page
            assert target.exists(), f"{page.name} links to {link}"
            assert not anchor or anchor in anchors(target), f"{page.name} links to {link}"


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text("utf-8")
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []
