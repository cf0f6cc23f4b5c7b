"""The language server, as an editor meets it."""

import os

import pytest
import pytest_asyncio
from lsprotocol import types
from pygls.exceptions import JsonRpcException

from tests.lsp.editing import editor_in

pytestmark = pytest.mark.asyncio(loop_scope="module")

WOOD = """\
/// How far a call carries.
const EARSHOT: f32 = 90.0;
enum Light { Day, Dusk }
struct Prey { at: Vec2, weight: f32 }

/// Lives under the leaves.
component Mouse {
    /// How long it has hidden.
    #[suffix("s")]
    hidden_for: f32,
}

/// Whether it is near enough to hear.
fn is_near(point: Vec2, within: f32) -> bool { return point.length() < within * EARSHOT; }
"""
OWL = """\
use "wood.rgs";
component Owl {
    light: Light,
    catches: [Prey],
    state Roost {
        when light == .Dusk { goto Hunt(nearest("mice")); }
    }
    state Hunt(mouse: Node) {
        fn loop(dt: f32) {
            CODE
        }
    }
    async fn swoop(on: Vec2) -> bool { return await walk(on); }
}
"""


def owl(code):
    """Before the code stand letters of many bytes, and ones that Python takes for line ends."""
    return OWL.replace("CODE", f'print("é衛🦉\u2028\f"); {code}').replace("\n", "\r\n")


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def editor(tmp_path_factory):
    async with editor_in(tmp_path_factory.mktemp("mon jeu é")) as editor:
        editor.write("wood.rgs", "\ufeff" + WOOD)
        yield editor


async def test_a_half_typed_file_has_each_mistake_once_and_in_its_place(editor):
    assert await editor.type(owl("")) == []
    found = await editor.type(owl("transalte(position());\nlet mut n = 1;\nn += 1;\nlight = 3;"))
    assert sorted(editor.marked(one.range) for one in found) == ["3", "n", "transalte"]
    assert "unknown function `transalte`\nhint: did you mean `translate`?" in [
        one.message for one in found
    ]


@pytest.mark.parametrize("text", ["fn f() { " + "(" * 99, "fn f() {" + "x;" * 200 + "}"])
async def test_a_file_past_a_limit_is_still_served(editor, text):
    assert await editor.type(text + "¦")
    assert (await editor.ask("semanticTokens/full")).data
    assert await editor.ask("hover") is None


async def test_a_file_that_was_never_saved(editor):
    (found,) = await editor.type("\ufefffn f() { prnt(1); }", "untitled:Untitled-1")
    assert editor.marked(found.range) == "prnt"
    editor.close("untitled:Untitled-1")
    assert await editor.diagnostics("untitled:Untitled-1") == []


async def test_an_unsaved_edit_reaches_the_files_that_use_it(editor):
    await editor.type(owl("print(EARSHOT);"))
    await editor.type(WOOD, "wood.rgs")
    editor.client.diagnostics.clear()
    await editor.type(WOOD.replace("const EARSHOT", "const RANGE"), "wood.rgs")
    found = editor.client.diagnostics.get(editor.uri("owl.rgs")) or await editor.diagnostics()
    assert [editor.marked(one.range, editor.uri("owl.rgs")) for one in found] == [
        "EARSHOT",
        '"wood.rgs"',
    ]
    assert found[1].message == "wood.rgs:14: unknown name `EARSHOT`"
    editor.close("wood.rgs")
    assert await editor.diagnostics() == []


@pytest.mark.parametrize(
    ("wrong", "right"),
    [
        ("transalte(position());", "translate(position());"),
        ("light = Light.Dsk;", "light = Light.Dusk;"),
        ("light = Dusk;", "light = Light.Dusk;"),
        ("light = Light::Dusk;", "light = Light.Dusk;"),
        ("print(mouse.Mouse.hiden_for);", "print(mouse.Mouse.hidden_for);"),
        ('number("Timer", "wait_tim");', 'number("Timer", "wait_time");'),
        ('number("Mouse", "hiden_for");', 'number("Mouse", "hidden_for");'),
        ("goto Rost;", "goto Roost;"),
        ("print(1)\n", "print(1);\n"),
        ("wait(1.0);", "await wait(1.0);"),
        ("let mut n = 1;", "let n = 1;"),
        ("var n = 1;", "let n = 1;"),
        ("race { await wait(1) => { } }", "race { wait(1) => { } }"),
        ("set_rotation(catches.len());", "set_rotation(catches.len() as f32);"),
        ("set_rotation(catches.len() + 1);", "set_rotation((catches.len() + 1) as f32);"),
        ("set_text(dt);", "set_text(text(dt));"),
        ("print(PI);", "print(pi());"),
        ("print(time);", "print(time());"),
        ("mouse = null;", "mouse = node(0);"),
        ("print(self.light);", "print(light);"),
        ("if dt = 1.0 { }", "if dt == 1.0 { }"),
        ("light == .Day;", "light = .Day;"),
        ("if true and false { }", "if true && false { }"),
        ("if true or false { }", "if true || false { }"),
        ("if not true { }", "if !true { }"),
        ("if true { } elif false { }", "if true { } else if false { }"),
        ("dt++;", "dt += 1;"),
        ("print(.5);", "print(0.5);"),
        ("# «note»\n", "// «note»\n"),
        ("} fn twice(): f32 { return 2.0;", "} fn twice() -> f32 { return 2.0;"),
    ],
)
async def test_a_quick_fix_does_what_the_hint_says(editor, wrong, right):
    found = await editor.type(owl(wrong))
    context = types.CodeActionContext(found)
    (fix,) = await editor.ask("codeAction", range=found[0].range, context=context)
    assert editor.edited(fix.edit.changes[editor.document.uri]) == owl(right)
    assert await editor.type(owl(right)) == []


@pytest.mark.parametrize(
    ("code", "offered", "left_out"),
    [
        ("wal¦", "walk_to light mouse dt EARSHOT is_near sqrt let goto", "fn Roost"),
        ("let early = 1; if ea¦\nlet late = 2;", "early true", "late let"),
        ("await ¦", "wait until all swoop", "walk_to light"),
        ("race { sw¦ }", "swoop signal", "light"),
        ("goto ¦", "Roost Hunt", "light"),
        ("light = .¦", "Day Dusk", "Roost"),
        ("if current_state == .¦ { }", "Roost Hunt", "Day"),
        ("match light { .¦ }", "Day Dusk", "Roost"),
        ("print(Light.D¦usk);", "Day Dusk", "light"),
        ("anneal_rotation(0, 1, .¦", "Linear OutQuad", "Day"),
        ("mouse.¦", "Mouse Owl NavAgent has", "light"),
        ("mouse.Mouse.¦", "hidden_for", "light Mouse"),
        ("this().NavAgent.sp¦ = 1;", "speed radius", "hidden_for"),
        ("mouse.has(¦)", "Mouse Timer", "light"),
        ("catches.¦", "push len", "at"),
        ("catches[0].¦", "at weight", "push"),
        ("position().¦", "x distance_to", "len"),
        ("let p = Prey { ¦ };", "at weight", "light"),
        ("let p = Prey { at: position(), w¦", "weight", "light"),
        ("let p: ¦", "f32 Prey Light", "light"),
        ('emit(mouse, "squeak"); heard("¦', "squeak timer:fired", "light"),
        ('pressed("j¦")', "jump", "timer:fired"),
        ("} fn ¦", "on_enter on_exit", "on_create"),
        ("} } fn ¦", "on_create", "on_enter"),
        ("} } st¦", "state fn when", "light"),
        ("} } #[¦", "readonly range", "fn"),
        ("} } } ¦", "component use", "state"),
        ("// wal¦", "", "walk_to"),
    ],
)
async def test_completion(editor, code, offered, left_out):
    await editor.type(owl(code))
    labels = {item.label for item in await editor.ask("completion")}
    assert labels >= set(offered.split())
    assert not labels & set(left_out.split())


async def test_a_completion_replaces_its_word_and_says_what_it_is(editor):
    await editor.type(owl("is_n¦xx(position(), 1);"))
    (item,) = [item for item in await editor.ask("completion") if item.label == "is_near"]
    assert item.detail == "fn is_near(point: Vec2, within: f32) -> bool"
    assert item.documentation.value == "Whether it is near enough to hear."
    assert editor.edited([item.text_edit]) == owl("is_near(position(), 1);")


@pytest.mark.parametrize(
    ("code", "heading", "doc"),
    [
        ("wa¦lk_to(", "fn walk_to(point: Vec2", "Send this node's agent to a point"),
        ("await wait¦(1);", "async fn wait(seconds: f32)", "seconds"),
        ("print(¦EARSHOT);", "const EARSHOT: f32 = 90", "How far a call carries."),
        ("mouse.Mouse.hid¦den_for", "hidden_for: f32", "How long it has hidden.\n\nIn s."),
        ("mouse.Mo¦use", "component Mouse", "Lives under the leaves."),
        ("mouse.Timer.wait_t¦ime", "wait_time: f32", "In s."),
        ("let g¦ap = position() - position_of(mouse)", "let gap: Vec2", ""),
        ("goto Hu¦nt(mouse);", "state Hunt(mouse: Node)", ""),
        ("catches.po¦p();", "fn pop() -> Prey", "Take the last item out"),
        ("dt.cl¦amp(0, 1);", "fn clamp(lo: f32, hi: f32) -> f32", "kept from"),
        ("let p: Pr¦ey", "struct Prey { at: Vec2, weight: f32 }", ""),
        ("light = .D¦ay;", "Light.Day", ""),
    ],
)
async def test_hover(editor, code, heading, doc):
    await editor.type(owl(code))
    shown = (await editor.ask("hover")).contents.value
    assert shown.startswith(f"```rgs\n{heading}")
    assert doc in shown.rpartition("```")[2]


@pytest.mark.parametrize(
    ("code", "label", "parameter"),
    [
        ("is_near(¦", "is_near(point: Vec2, within: f32) -> bool", "point: Vec2"),
        ("is_near(vec2(1, 2), (1 + ¦", "is_near(point: Vec2, within: f32) -> bool", "within: f32"),
        ("is_near(vec2(1, ¦), 2);", "vec2(x: f32, y: f32) -> Vec2", "y: f32"),
        ("text(dt, ¦", "text(value: f32, decimals: i32) -> str", "decimals: i32"),
        ("goto Hunt(¦", "Hunt(mouse: Node)", "mouse: Node"),
        ("catches.push(¦", "push(item: Prey)", "item: Prey"),
        ('await signal("a, b", ¦', "signal(name: str, timeout?: f32) -> bool", "timeout?: f32"),
    ],
)
async def test_signature_help(editor, code, label, parameter):
    await editor.type(owl(code))
    found = await editor.ask("signatureHelp")
    form = found.signatures[found.active_signature]
    assert (form.label, form.parameters[found.active_parameter].label) == (label, parameter)


@pytest.mark.parametrize(
    ("code", "file", "line", "name"),
    [
        ("is_n¦ear(", "wood.rgs", 13, "is_near"),
        ("mouse.Mouse.hidden_¦for += dt;", "wood.rgs", 9, "hidden_for"),
        ("light = .Dus¦k;", "wood.rgs", 2, "Dusk"),
        ("print(mou¦se);", "owl.rgs", 7, "mouse"),
        ("let light = 1; print(li¦ght);", "owl.rgs", 9, "light"),
        ("print(current_state == .Ro¦ost);", "owl.rgs", 4, "Roost"),
    ],
)
async def test_definition(editor, code, file, line, name):
    await editor.type(owl(code))
    found = await editor.ask("definition")
    assert (found.uri, found.range.start.line) == (editor.uri(file), line)
    assert editor.marked(found.range, found.uri) == name


async def test_use_leads_to_its_file(editor):
    await editor.type('use "wo¦od.rgs";')
    assert (await editor.ask("definition")).uri == editor.uri("wood.rgs")


async def test_references_and_renaming_reach_files_that_are_not_open(editor):
    fox = '\ufeffuse "../wood.rgs";\r\nfn f(EARSHOT: f32) { } fn g() { print(EARSHOT); }'
    (editor.folder / "den").mkdir()
    editor.write("den/fox.rgs", fox)
    editor.write("den/other.rgs", "const EARSHOT: f32 = 1;")
    await editor.type(owl("print(EAR¦SHOT); // EARSHOT"))
    uris = [editor.uri(name) for name in ("wood.rgs", "owl.rgs", "den/fox.rgs")]
    for with_declaration, expected in ((True, [uris[0], *uris]), (False, uris)):
        found = await editor.ask("references", context=types.ReferenceContext(with_declaration))
        assert [one.uri for one in found] == expected
    assert editor.marked(await editor.ask("prepareRename")) == "EARSHOT"
    changes = (await editor.ask("rename", new_name="PORTÉE")).changes
    assert {uri: editor.edited(edits, uri).lstrip("\ufeff") for uri, edits in changes.items()} == {
        uris[0]: WOOD.replace("EARSHOT", "PORTÉE"),
        uris[1]: owl("print(PORTÉE); // EARSHOT"),
        uris[2]: fox[1:].replace("(EARSHOT)", "(PORTÉE)"),
    }


@pytest.mark.parametrize(
    ("code", "name", "reason"),
    [
        ("pri¦nt(1);", "say", "not declared in a script"),
        ("} fn on_ex¦it() {", "leave", "is a hook"),
        ("print(d¦t);", "let", "cannot be a name"),
        ("let g¦ap = 1.0; print(dt);", "dt", "would change what"),
        ("print(li¦ght);", "catches", "would change what"),
        ("} fn re¦st() {", "on_enter", "would change what"),
        ("is_ne¦ar(position(), 1);", "walk_to", None),
        ("is_ne¦ar(position(), 1);", "nearest", "would change what"),
    ],
)
async def test_a_renaming_that_would_change_the_meaning_is_refused(editor, code, name, reason):
    await editor.type(owl(code))
    if reason is None:
        assert len((await editor.ask("rename", new_name=name)).changes) == 2
        return
    with pytest.raises(JsonRpcException, match=reason):
        await editor.ask("rename", new_name=name)


async def test_the_outline_of_a_half_typed_file(editor):
    def names(symbols):
        return [(one.name, *names(one.children or ())) for one in symbols]

    await editor.type(owl("if dt >"))
    states = ("Roost", ("when light == .Dusk",)), ("Hunt", ("loop",))
    assert names(await editor.ask("documentSymbol")) == [
        ("Owl", ("light",), ("catches",), *states, ("swoop",))
    ]


async def test_colours_follow_the_meaning(editor):
    await editor.type(owl("let state = EARSHOT * dt; /* a\n🦉 */ goto Roost; mouse.Mouse."))
    legend = editor.capabilities.semantic_tokens_provider.legend.token_types
    numbers, found, line, column = (await editor.ask("semanticTokens/full")).data, set(), 0, 0
    for down, across, length, colour, _ in zip(*[iter(numbers)] * 5, strict=True):
        line, column = line + down, across + column * (not down)
        span = types.Range(types.Position(line, column), types.Position(line, column + length))
        found.add((editor.marked(span), legend[colour]))
    assert found >= {
        *(("state", "keyword"), ("state", "variable"), ("goto", "keyword"), ("dt", "parameter")),
        *(("Owl", "class"), ("Light", "enum"), ("Dusk", "enumMember"), ("light", "property")),
        *(("/* a", "comment"), ("🦉 */", "comment"), ('"é衛🦉\u2028\f"', "string")),
        *(("walk", "function"), ("f32", "type"), ("*", "operator"), ("Mouse", "class")),
    }


async def test_formatting_keeps_line_ends_and_leaves_a_mistake_alone(editor):
    options = types.FormattingOptions(2, insert_spaces=False)
    await editor.type('fn  f(){print("🦉");\r\n\tprint( 2 );} // é')
    tidy = editor.edited(await editor.ask("formatting", options=options))
    assert tidy == 'fn f() {\r\n    print("🦉");\r\n    print(2);\r\n} // é\r\n'
    for text in (tidy, "fn  f(){print(}"):
        await editor.type(text)
        assert not await editor.ask("formatting", options=options)


SCENE = '''\
import sys
import msgspec
from ecs_keep import Node
open(__file__ + ".ran", "a").write("once")
class Belly(msgspec.Struct):
    mice: int = 0
def hoot(node: Node, volume: float) -> None:
    """Wake the wood."""
def build(world):
    print("noise on the protocol's stream", sys.stdin.read(), flush=True)
    world.register(Belly)
    world.add_script_function(hoot)
    world.add_prefab("pellet", print)
'''
NEEDS_SCENE = 'fn f() { ho¦ot(this().Belly.mice as f32); spawn("pelet", position()); }'


async def test_no_python_runs_unless_a_scene_is_named(editor):
    editor.write("game.py", SCENE)
    found = await editor.type(NEEDS_SCENE)
    assert [editor.marked(one.range) for one in found] == ["Belly", "hoot"]
    assert not (editor.folder / "game.py.ran").exists()


@pytest.mark.parametrize("as_option", [False, True])
async def test_a_scene_teaches_its_functions_components_and_prefabs(tmp_path, as_option):
    scene = tmp_path / "game.py"
    scene.write_text(SCENE)
    words, options = ([], {"scene": "game.py"}) if as_option else (["--scene", str(scene)], None)
    async with editor_in(
        tmp_path, *words, like="neovim", options=options, encoding="utf-8"
    ) as editor:
        (found,) = await editor.type("/* é🦉 */" + NEEDS_SCENE)
        assert editor.marked(found.range) == '"pelet"'
        assert "Wake the wood." in (await editor.ask("hover")).contents.value
        await editor.type('fn f() { spawn("¦')
        assert [item.label for item in await editor.ask("completion")] == ["pellet"]
        await editor.type(NEEDS_SCENE)
        editor.saved()
        await editor.diagnostics()
        assert (tmp_path / "game.py.ran").read_text() == "once"
        for stamp, text in enumerate((SCENE.replace("pellet", "pelet"), SCENE + "    1 / 0")):
            scene.write_text(text)
            os.utime(scene, (stamp, stamp))
            editor.saved()
            assert await editor.diagnostics() == []
        assert "game.py:14:5: ZeroDivisionError" in editor.client.messages[-1].message
