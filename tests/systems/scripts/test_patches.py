"""A save from before a patch, a snapshot, and a reload all keep and lose the same things."""

import pytest

from ecs_keep import World

SCRIPT = """
enum Fare { Bread, Soup }
struct Dish { fare: Fare, heat: f32 }
component Cook {
    served: str, entries: i32,
    async fn simmer(dish: Dish) -> i32 {
        let stirs = 3; let idle = 0;
        await wait(0.1);
        served += text(dish.fare);
        return stirs;
    }
    state Rest { when true { goto Work(7); } }
    state Work(pots: i32) {
        fn on_enter() {
            entries += 1;
            race {
                let n = simmer(Dish { fare: .Soup }) => { served += text(n + pots); }
                signal("fire") => { }
            }
        }
    }
}"""


@pytest.fixture(params=["reload", "file", "snapshot"])
def patched(request, tmp_path):
    """Gives the cook some time after those edits, and the problems just after them."""

    def play(*edits, text=SCRIPT):
        (path := tmp_path / "cook.rgs").write_text(text)
        world = World(assets=tmp_path)
        world.spawn("cook", world.load_script("cook.rgs").Cook())
        world.step(2)
        world.save("save.json")
        snapshot = world.snapshot()
        for old, new in zip(edits[::2], edits[1::2], strict=True):
            assert old in text
            text = text.replace(old, new)
        path.write_text(text)
        if request.param == "file":
            world = World(assets=tmp_path)
            world.restore(tmp_path / "save.json")
        else:
            world.reload_scripts()
        if request.param == "snapshot":
            world.restore(snapshot)
        problems = [str(problem) for problem in world.problems()]
        world.save("again.json")
        world.restore(tmp_path / "again.json")
        world.step(20)
        return world.find("cook")["Chef" if "Chef" in text else "Cook"], problems

    return play


@pytest.mark.parametrize(
    ("edits", "served"),
    [
        (("wait(0.1)", "wait(9.0)", "return stirs", "return stirs * 10"), "Soup37"),
        (("let idle = 0;", 'let spare = "new";'), "Soup10"),
        (("let stirs = 3; let idle = 0;", "let idle = 1.5; let stirs = 4;"), "Soup10"),
        (('"fire"', '"flood"', "n + pots", "n - pots"), "Soup-4"),
        (("Bread, Soup", '#[was("Soup")] Stew, Bread', ".Soup", ".Stew"), "Stew10"),
        (("state Work", '#[was("Work")] state Toil', "goto Work", "goto Toil"), "Soup10"),
        (("component Cook", '#[was("Cook")] component Chef'), "Soup10"),
        (("served: str", '#[was("old")] s: str', "served", "s", '"old"', '"served"'), "Soup10"),
    ],
)
def test_what_survives(patched, edits, served):
    cook, problems = patched(*edits)
    assert (getattr(cook, "s", None) or cook.served, cook.entries, problems) == (served, 1, [])


@pytest.mark.parametrize(
    ("edits", "reason"),
    [
        (("await wait(0.1);", "await wait(0); await wait(0);"), "no longer awaits the same"),
        (('signal("fire")', "wait(5)"), "no longer awaits the same"),
        (("stirs", "turns"), "now needs `turns: i32`"),
        (("heat: f32", "heat: f32, salt: i32"), "now needs `dish: Dish"),
        (("Soup", "Stew"), "Soup, which its enum has lost"),
    ],
)
def test_a_run_that_cannot_go_on_starts_again_and_is_named(patched, edits, reason):
    cook, [problem] = patched(*edits)
    assert (cook.entries, cook.served[4:]) == (2, "10")
    assert problem.startswith('node "cook": a waiting run of Cook.Work.on_enter was let go')
    assert reason in problem


def test_a_state_that_is_gone_gives_way_to_the_first(patched):
    cook, problems = patched("Work", "Toil")
    assert (cook.current_state.name, cook.entries, cook.served) == ("Toil", 2, "Soup10")
    assert any("the state Work of Cook is gone. It starts in Rest" in each for each in problems)


def test_on_create_does_not_run_twice_and_an_edited_loop_starts_again(patched):
    text = """component Cook { made: i32, laps: i32,
        fn on_create() { made += 1; await wait(0.1); made += 10; }
        fn loop() { laps += 1; await wait(9); } }"""
    cook, problems = patched("wait(0.1)", "until(true)", "wait(9)", "wait(8)", text=text)
    assert (cook.made, cook.laps, len(problems)) == (1, 2, 2)


def test_a_component_that_is_gone_is_named(tmp_path):
    (path := tmp_path / "cook.rgs").write_text(SCRIPT)
    world = World()
    world.spawn("cook", world.load_script(path).Cook())
    path.write_text(SCRIPT.replace("Cook", "Chef"))
    world.reload_scripts()
    [problem] = world.problems()
    assert "no longer has the component Cook" in problem.message


def test_a_local_outlasts_an_edit_that_has_no_need_of_it(tmp_path):
    text = "component Miser { paid: i32, fn on_create() { let gold = 40; await wait(1.0); END } }"
    (path := tmp_path / "miser.rgs").write_text(text.replace("END", "paid = 1;"))
    world = World()
    miser = world.spawn("miser", world.load_script(path).Miser())
    for end in ("paid = 2;", "paid = gold;"):
        world.step(5)
        path.write_text(text.replace("END", end))
        world.reload_scripts()
    world.step(60)
    assert (miser["Miser"].paid, world.problems()) == (40, [])
