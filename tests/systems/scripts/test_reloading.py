import pytest

from ecs_keep import CompileError, LoadError, ScriptError, World
from ecs_keep.components import NavAgent, TileMap, Timer


class Game:
    """A world with one node, `cat`, whose script is in a file that can be edited."""

    def __init__(self, folder):
        self.world = World(assets=folder)
        self.path = folder / "cat.rgs"

    def start(self, source, steps=1):
        self.path.write_text(source)
        self.script = self.world.load_script("cat.rgs")
        self.cat = self.world.spawn("cat", self.script.Cat())
        self.world.step(steps)

    def edit(self, old, new):
        assert old in self.path.read_text()
        self.path.write_text(self.path.read_text().replace(old, new))
        self.world.reload_scripts()


@pytest.fixture
def game(tmp_path):
    return Game(tmp_path)


COUNTER = """component Cat {
    born: i32, naps: i32, lives: i32 = 9,
    fn on_create() { born += 1; }
    fn loop() { naps += 1; }
}"""


def test_new_code_runs_on_the_same_component(game):
    game.start(COUNTER, steps=3)
    held = game.cat[game.script.Cat]
    game.edit("naps += 1", "naps += 100")
    game.world.step()
    assert (held.born, held.naps) == (1, 103)


def test_a_field_added_dropped_and_retyped(game):
    game.start(COUNTER, steps=3)
    game.edit(
        "born: i32, naps: i32, lives: i32 = 9,", "fleas: i32 = 4, naps: i32 = 50, born: f32 = 0.5,"
    )
    game.world.step()
    assert repr(game.cat["Cat"]) == "Cat(fleas=4, naps=4, born=0.5)"


def test_a_narrower_range_takes_the_value_in(game):
    game.start(COUNTER, steps=8)
    game.edit("naps: i32", "#[range(0, 5)] naps: i32")
    assert game.cat["Cat"].naps == 5


MOODS = """enum Mood { Calm, Cross, Wild }
component Cat {
    first: Mood, second: Mood = .Wild, past: [Mood], cross: bool,
    fn on_create() { first = .Cross; second = .Calm; past = [.Cross]; }
    fn loop() { cross = first == .Cross; }
}"""


def test_an_enum_value_dropped(game):
    game.start(MOODS)
    old = game.script.Mood
    game.edit("Calm", "Sleepy")
    game.world.step()
    cat, mood = game.cat["Cat"], game.script.Mood
    assert (cat.first, cat.second, cat.past, cat.cross) == (
        mood.Cross,
        mood.Wild,
        (mood.Cross,),
        True,
    )
    cat.first = old.Wild
    assert cat.first is mood.Wild


def test_classes_from_before_still_work_however_many_reloads_later(game):
    game.start(COUNTER)
    versions = [game.script.Cat]
    for old, new in (("lives", "tails"), ("tails", "paws"), ("paws", "lives")):
        game.edit(old, new)
        versions.append(game.script.Cat)
        kitten = game.world.spawn("kitten", versions[0](naps=10))
        game.world.step()
        for cls in versions:
            assert kitten[cls].naps == 11
            assert [node for node, _ in game.world.query(cls)] == game.world.nodes


WAITER = """enum Bed { Rug, Lap }
component Cat {
    woke: str, purred: i32,
    fn on_create() {
        let beds = [Bed.Lap]; let me = this(); await wait(0.1); woke = text(beds) + text(me);
    }
    fn on_signal() { await wait(0.1); purred = 1; }
}"""


@pytest.mark.parametrize(
    ("old", "new", "woke", "purred"),
    [
        ("purred = 1", "purred = 2", "[Lap]cat", 2),
        ("woke = ", 'woke = "a" + ', "a[Lap]cat", 1),
        ("let me = this(); await wait(0.1);", "await wait(0.1); let me = 1;", "[Lap]1", 1),
        ("let me = this(); await wait(0.1);", "let me = 1; await wait(0.1);", "", 1),
        ("await wait(0.1); woke", 'await signal("x", 0.1); woke', "", 1),
        ("await wait(0.1); purred = 1", "await until(true); purred = 3", "[Lap]cat", 3),
        ("fn on_create() {", "\n/// Settles down.\nfn  on_create( ) { // slowly\n", "[Lap]cat", 1),
        ("woke: str,", "toy: Node, woke: str,", "[Lap]cat", 1),
        ("{ Rug, Lap }", "{ Lap, Box }", "[Lap]cat", 1),
    ],
)
def test_a_run_survives_an_edit_that_keeps_its_awaits_and_locals(game, old, new, woke, purred):
    game.start(WAITER)
    game.cat.emit("stroke")
    game.world.step()
    game.edit(old, new)
    game.world.step(10)
    assert (game.cat["Cat"].woke, game.cat["Cat"].purred) == (woke, purred)


def test_a_wait_that_holds_a_dropped_enum_value_is_cancelled(game):
    game.start("""enum Bed { Rug, Lap }
        component Cat { bed: Bed, woke: bool,
            fn on_create() { let kept = bed; await wait(0.1); woke = true; } }""")
    game.edit("Rug, ", "")
    game.world.step(10)
    assert not game.cat["Cat"].woke


def test_a_loop_whose_wait_is_cancelled_starts_again(game):
    game.start("component Cat { naps: i32, fn loop() { naps += 1; await wait(99); } }", steps=5)
    game.edit("99", "98")
    game.world.step(5)
    assert game.cat["Cat"].naps == 2


@pytest.mark.parametrize("slip", ["naps += 1", "born += 1"])
def test_a_stopped_component_starts_again(game, slip):
    with pytest.raises(ScriptError):
        game.start(COUNTER.replace(slip, f"{slip} / (lives - 9)"))
    game.world.step(3)
    game.edit("lives - 9", "lives - 8")
    game.world.step(2)
    assert (game.cat["Cat"].born, game.cat["Cat"].naps) == (1, 2)


def test_a_reload_of_unchanged_code_starts_a_stopped_component_too(game):
    with pytest.raises(ScriptError):
        game.start(COUNTER.replace("naps += 1", "naps += 1 / (lives - 9)"))
    game.cat["Cat"].lives = 10
    game.world.step(3)
    game.world.reload_scripts()
    game.world.step(2)
    assert game.cat["Cat"].naps == 2


@pytest.mark.parametrize("before", ["", "start_timer();"])
def test_a_walk_that_a_fault_kept_from_starting_is_not_awaited_for_ever(game, before):
    with pytest.raises(ScriptError):
        game.start(f"component Cat {{ fn loop() {{ {before} await walk(vec2(40, 8)); }} }}")
    game.world.spawn("floor", TileMap.from_text("...."))
    game.cat.add(NavAgent(arrive_distance=0))
    game.cat.add(Timer())
    game.world.reload_scripts()
    game.world.step(120)
    assert game.cat.position == (40, 8)


def test_a_component_dropped_from_the_file_leaves_its_nodes(game):
    game.start(COUNTER)
    game.edit("Cat", "Dog")
    game.world.step()
    assert "Cat" not in game.cat


def test_scripts_on_a_node_keep_their_order(game, capsys):
    game.start(
        "component Cat { a: i32, fn loop() { print(1); } } "
        "component Bell { fn loop() { print(2); } }",
        0,
    )
    game.cat.add(game.script.Bell())
    game.edit("a: i32", "b: i32")
    game.world.step()
    assert capsys.readouterr().out == "1\n2\n"


def test_an_editor_that_saves_by_renaming(game):
    game.start(COUNTER)
    draft = game.path.with_name("cat.rgs~")
    draft.write_text(COUNTER.replace("naps += 1", "naps += 7"))
    game.path.unlink()
    with pytest.raises(LoadError, match=r"cat\.rgs"):
        game.world.reload_scripts()
    draft.rename(game.path)
    game.world.reload_scripts()
    game.world.step()
    assert game.cat["Cat"].naps == 8


def test_a_file_that_does_not_compile_changes_nothing_in_any_file(game, tmp_path):
    game.start(COUNTER)
    (tmp_path / "dog.rgs").write_text("component Dog { }")
    game.world.load_script("dog.rgs")
    (tmp_path / "dog.rgs").write_text("component Dog { oops }")
    with pytest.raises(CompileError, match=r"dog\.rgs:1:22"):
        game.edit("naps += 1", "naps += 7")
    game.world.step()
    assert game.cat["Cat"].naps == 2
    (tmp_path / "dog.rgs").write_text("component Dog { }")
    game.world.reload_scripts()
    game.world.step()
    assert game.cat["Cat"].naps == 9


def test_loading_again_does_not_reload_but_a_new_scene_reads_the_file(game):
    game.start(COUNTER)
    game.path.write_text(COUNTER.replace("= 9", "= 3"))
    assert game.world.load_script("cat.rgs").Cat().lives == 9
    game.world.change_scene(lambda world: world.spawn("cat", world.load_script("cat.rgs").Cat()))
    assert game.world.find("cat")["Cat"].lives == 3


def test_another_world_keeps_the_old_code(game, tmp_path):
    other = Game(tmp_path)
    other.start(COUNTER)
    game.start(COUNTER)
    game.edit("naps += 1", "naps += 7")
    other.world.step()
    assert other.cat["Cat"].naps == 2


KITTEN = """enum Mood { Calm, Cross, Wild }
component Cat {
    naps: i32, size: f32, mood: Mood = .Wild, past: [Mood], toy: Node, woke: i32, laps: f32,
    fn on_create() {
        mood = .Cross; past = [.Calm]; toy = this(); size = 1e308 * 10;
        let kept = mood;
        await wait(0.2);
        woke = kept as i32 + 1;
    }
    fn loop() { naps += 1; }
}"""


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("naps: i32", "#[range(0, 5)] naps: i32"),
        ("size: f32", "#[range(-1, 2.5)] size: f32"),
        ("laps: f32", "#[range(1, 2)] laps: f32 = 2"),
        ("laps: f32", "laps: f32 = 7"),
        ("laps: f32", "laps: i32 = 7"),
        ("laps: f32", "fleas: str"),
        ("naps: i32", "naps: f32"),
        ("mood: Mood = .Wild", "mood: Mood"),
        ("Calm", "Sleepy"),
        ("Cross", "Glad"),
        ("Calm, Cross, Wild", "Wild, Calm, Cross"),
        ("Mood", "Temper"),
        ("0.2", "0.3"),
        ("naps += 1", "naps += 2"),
    ],
)
def test_a_save_from_before_an_edit_loads_as_the_edit_reloads(game, tmp_path, old, new):
    game.start(KITTEN, steps=8)
    game.world.save("before.json")
    game.edit(old, new)
    restored = World()
    restored.restore(tmp_path / "before.json")
    for steps in (0, 30):
        for world in (game.world, restored):
            world.step(steps)
        assert repr(restored.find("cat")["Cat"]) == repr(game.cat["Cat"])
        assert restored.state_hash() == game.world.state_hash()
