"""Adds states, waiting functions and data to the random scripts of evaluator.py.

A wait is a generator that is advanced once a step, so a race is a loop over some of them.
"""

import operator

from tests.rgs_compiler.evaluator import (
    ATOM,
    COMPARE,
    OPERATIONS,
    OR,
    TYPES,
    Author,
    JumpError,
    Piece,
    each,
    finish,
    index,
    infix,
    plain,
    then,
)

STATES = ("S0", "S1", "S2")
CLUE = ("i32", "Vec2", "[i32]")
PARTS = ("n", "at", "seen")


class GotoError(Exception):
    """Its arguments are the state, and the state's own."""


class Call(dict):
    """One call's variables, whose keys are numbers, in front of the fields."""

    def __init__(self, fields):
        self.fields, self.awaits = fields, 0

    def __missing__(self, key):
        return self.fields[key]

    def update(self, pairs):
        for key, value in dict(pairs).items():
            (self.fields if isinstance(key, str) else self)[key] = value


def advance(run):
    """Gives a list of the result if it has ended."""
    try:
        next(run)
    except StopIteration as stop:
        return [stop.value]
    return []


def replaced(items, at, new):
    index(items, at)
    return (*items[:at], *new, *items[at + 1 :])


class MindAuthor(Author):
    types = (*TYPES, "Clue")
    items = Author.items + " struct Clue { n: i32, at: Vec2, seen: [i32] }"
    operations = {  # noqa: RUF012
        **OPERATIONS,
        **{
            kind: [*OPERATIONS[kind], (f"{{}}.{name}", ATOM, (("Clue", ATOM),), get)]
            for kind, name, get in zip(CLUE, PARTS, map(operator.itemgetter, range(3)), strict=True)
        },
        "bool": [*OPERATIONS["bool"], infix("==", COMPARE, "Clue", "Clue", operator.eq)],
        "Clue": [
            (
                "Clue {{ n: {}, at: {}, seen: {} }}",
                ATOM,
                tuple((kind, OR) for kind in CLUE),
                lambda *parts: parts,
            )
        ],
    }
    hears = may_go = in_arm = False
    waiting_functions = ()

    def hooks(self):
        members = [self.waiting_function(f"slow{n}") for n in range(2)]
        self.code, self.defaults = {}, {}
        members += self.code_of("", ["on_create", "when", "on_signal", "loop"], odds=0.4)
        for state in STATES:
            outer, default = dict(self.scope), self.literal("f32")
            self.scope["own"] = "f32", f"{state}.own"
            self.defaults[state] = finish(default.run({}))
            heading = state if state == "S0" else f"{state}(spot: Vec2)"
            if state != "S0":
                self.scope["spot"] = "Vec2", f"{state}.spot"
            hooks = ["on_enter", "when", "when", "on_signal", "loop", "on_exit"]
            code = "\n".join(self.code_of(state, hooks, odds=0.7))
            members.append(f"state {heading} {{ own: f32 = {default.text},\n{code} }}")
            self.scope = outer
        return members

    def code_of(self, owner, hooks, odds):
        for hook in (hook for hook in hooks if self.chance.random() < odds):
            self.may_wait, self.may_go = hook not in ("when", "on_exit"), hook != "on_exit"
            test = self.expression("bool", 1) if hook == "when" else None
            body = self.block(1, length=4)
            self.code.setdefault((owner, hook), []).append((test, body))
            yield f"when {test.text} {body.text}" if test else f"fn {hook}() {body.text}"

    def waiting_function(self, name):
        self.may_go, plain_ones = True, self.functions.copy()
        text = self.function(name)
        self.waiting_functions += (self.functions[-1],)
        self.functions, self.result = plain_ones, None
        return "async " + text

    def literal(self, kind):
        if kind != "Clue":
            return super().literal(kind)
        at = super().literal("Vec2")
        return then(f"Clue {{ at: {at.text} }}", [at], lambda _, point: (0, point, ()))

    def simple_statements(self):
        return [*super().simple_statements(), self.change, *[self.goto] * self.may_go]

    def nested_statements(self):
        return [*super().nested_statements(), *[self.race] * 3 * self.may_wait]

    def expression(self, kind, depth=2):
        roll = self.chance.random()
        if depth and roll < 0.08:
            test, yes, no = (self.expression(one, depth - 1) for one in ("bool", kind, kind))

            def run(values):
                return (yield from (yes if (yield from test.run(values)) else no).run(values))

            return Piece(f"(if {test.text} {{ {yes.text} }} else {{ {no.text} }})", run)
        if roll > 0.98 and kind == "i32" and not self.in_arm:
            name, key = self.variable("[i32]")

            def pop(values):
                last = index(values[key], len(values[key]) - 1)
                values.update({key: values[key][:-1]})
                return last

            return plain(f"{name}.pop()", pop)
        slow = [one for one in self.waiting_functions if one[0] == kind]
        if depth and roll > 0.8 and slow and self.may_wait:
            return self.awaited(self.waiting_call(self.chance.choice(slow)))
        return super().expression(kind, depth)

    def variable(self, kind):
        held = [(name, key) for name, (its, key) in self.scope.items() if its == kind]
        return self.chance.choice(held)

    def change(self):
        (name, key), (clue, its) = self.variable("[i32]"), self.variable("Clue")
        value = self.expression("i32", 1)
        text, key, change = self.chance.choice(
            [
                *[(f"{name}.push({value.text});", key, lambda old, new: (*old, new))] * 3,
                (f"{name}[0] = {value.text};", key, lambda old, new: replaced(old, 0, [new])),
                (f"{clue}.n = {value.text};", its, lambda old, new: (new, *old[1:])),
                (f"{clue}.seen.push({value.text});", its, lambda c, new: (*c[:2], (*c[2], new))),
            ]
        )
        return then(text, [value], lambda held, new: held.update({key: change(held[key], new)}))

    def goto(self):
        state, test = self.chance.choice(STATES), self.expression("bool", 1)
        given = [self.expression("Vec2", 1)] * (state != "S0")

        def run(values):
            if (yield from test.run(values)):
                raise GotoError(state, *(yield from each(given, values)))

        arguments = "".join(f"({one.text})" for one in given)
        return Piece(f"if {test.text} {{ goto {state}{arguments}; }}", run)

    def awaited(self, arm):
        def run(values):
            values.awaits += 1
            return (yield from arm.run(values))

        return Piece(f"(await {arm.text})", run)

    def awaited_flag(self):
        return self.awaited(self.arm(flags_only=True)[0])

    def wait(self):
        piece = self.awaited(self.arm()[0])
        return Piece(piece.text[1:-1] + ";", piece.run)

    def apart(self, make):
        """What is written inside an arm may neither wait nor change a variable."""
        before, self.may_wait, self.in_arm = (self.may_wait, self.in_arm), False, True
        made = make()
        self.may_wait, self.in_arm = before
        return made

    def waiting_call(self, function):
        _, name, kinds, keys, body = function
        arguments = self.apart(lambda: [self.expression(kind, 1) for kind in kinds])

        def run(values):
            inner = Call(values.fields)
            inner.update(zip(keys, (yield from each(arguments, values)), strict=True))
            try:
                yield from each(body, inner)
            except JumpError as jump:
                return jump.args[1]

        return Piece(f"{name}({', '.join(piece.text for piece in arguments)})", run)

    def arm(self, depth=1, flags_only=False):
        """A call that waits, and the type of its result."""
        steps, choices = self.chance.randint(1, 3), ["signal", "until", *["all"] * depth]
        what = self.chance.choice(choices if flags_only else [*choices, "wait", "call", "call"])
        if what == "call" and self.waiting_functions:
            function = self.chance.choice(self.waiting_functions)
            return self.waiting_call(function), function[0]
        if what == "all":
            return self.all([self.arm(0) for _ in range(2)]), "bool"
        test = self.apart(lambda: self.expression("bool", 1))

        def run(values):
            for waited in range(steps + 1):
                if what == "until" and finish(test.run(values)):
                    return True
                if what == "signal" and waited and self.hears:
                    return True
                if waited < steps:
                    yield
            return False

        first = {"signal": 'signal("ping", ', "until": f"until({test.text}, "}.get(what, "wait(")
        return Piece(f"{first}{steps}.0 / 60)", run), None if first == "wait(" else "bool"

    def all(self, arms):
        def run(values):
            going, results = {arm.run(values): kind for arm, kind in arms}, []
            while True:
                for one, kind in list(going.items()):
                    if ended := advance(one):
                        del going[one]
                        results.append(kind != "bool" or ended[0])
                if not going:
                    return all(results)
                yield

        return Piece(f"all({', '.join(arm.text for arm, _ in arms)})", run)

    def race(self, depth):
        arms, texts = [], []
        for arm, kind in [self.arm() for _ in range(self.chance.randint(1, 3))]:
            outer = dict(self.scope)
            key = self.declare("won", kind) if kind else -1
            arms.append((arm, key, body := self.block(depth)))
            texts.append(f"{'let won = ' * bool(kind)}{arm.text} => {body.text}")
            self.scope = outer

        def run(values):
            values.awaits += 1
            going = [(arm.run(values), key, body) for arm, key, body in arms]
            while True:
                for one, key, body in going:
                    if ended := advance(one):
                        values.update({key: ended[0]})
                        return (yield from body.run(values))
                yield

        return Piece(f"race {{ {' '.join(texts)} }}", run)


class Mind:
    """Takes the steps of an author's component."""

    def __init__(self, author):
        self.author, self.state, self.is_new, self.gotos = author, "", True, 0
        self.runs = []
        """Each is its owner, its hook, its variables and its generator."""

    def step(self):
        self.gotos, due = 0, self.runs.copy()
        if self.is_new:
            self.is_new = False
            self.start("", "on_create")
        self.usual("", due)
        if not self.state:
            self.enter("S0")
        self.whens("")
        if not self.gotos:
            self.whens(self.state)
            self.usual(self.state, due)

    def usual(self, owner, due):
        for run in due:
            if run[0] == owner and any(run is one for one in self.runs):
                self.go_on(run)
        if self.author.hears and not (owner and self.gotos):
            self.start(owner, "on_signal")
        if not (owner and self.gotos) and all(run[:2] != (owner, "loop") for run in self.runs):
            self.start(owner, "loop")

    def whens(self, owner):
        gotos = self.gotos
        for test, body in self.author.code.get((owner, "when"), ()):
            values = Call(self.author.values)
            if self.gotos == gotos and finish(test.run(values)):
                self.go_on((owner, "when", values, body.run(values)))

    def start(self, owner, hook):
        for _, body in self.author.code.get((owner, hook), ()):
            values = Call(self.author.values)
            self.go_on((owner, hook, values, body.run(values)))

    def go_on(self, run):
        """A run that comes to another `await` of its hook's own is then the youngest."""
        awaits, others = run[2].awaits, [one for one in self.runs if one is not run]
        try:
            if advance(run[3]):
                self.runs = others
            elif run[2].awaits != awaits:
                self.runs = [*others, run]
        except GotoError as goto:
            self.runs, self.gotos = [one for one in others if not one[0]], self.gotos + 1
            if self.gotos > 16:
                raise ValueError from None
            if self.state:
                self.start(self.state, "on_exit")
            self.enter(*goto.args)

    def enter(self, state, spot=None):
        self.state = state
        self.author.values |= {f"{state}.own": self.author.defaults[state], f"{state}.spot": spot}
        self.start(state, "on_enter")
