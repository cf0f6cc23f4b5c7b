"""Writes random well-typed scripts, each with a plain evaluator that shares no code with ours.

Every piece is made as its text and as a generator function that does what the text should. It is
given the variables, and yields wherever the script awaits.
"""

import itertools
import math
import operator
from collections.abc import Callable
from typing import NamedTuple

from ecs_keep import Vec2

TYPES = ("i32", "f32", "bool", "Vec2", "Tide", "[i32]")
TIDES = ("Low", "Rising", "High")
OR, AND, COMPARE, SUM, PRODUCT, CAST, SIGN, ATOM = range(8)


class Piece(NamedTuple):
    text: str
    run: Callable
    level: int = ATOM

    def at(self, level):
        return self.text if self.level >= level else f"({self.text})"


def wrap(number):
    return int.from_bytes((number % 2**32).to_bytes(4), signed=True)


def modulo(a, b):
    if b == 0:
        raise ZeroDivisionError
    return math.nan if math.isinf(a) else math.fmod(a, b)


def saturate(number):
    return 0 if math.isnan(number) else math.trunc(max(-(2**31), min(2**31 - 1, number)))


def index(items, at):
    return dict(enumerate(items))[at]


def infix(symbol, level, left, right, function):
    return f"{{}} {symbol} {{}}", level, ((left, level), (right, level + 1)), function


def method(name, receiver, *arguments, function=None):
    form = f"{{}}.{name}({', '.join('{}' for _ in arguments)})"
    operands = ((receiver, ATOM), *((kind, OR) for kind in arguments))
    return form, ATOM, operands, function or getattr(Vec2, name)


# For each result: the text, its level, each operand's type and least level, and the meaning.
OPERATIONS = {
    "i32": [
        infix("+", SUM, "i32", "i32", lambda a, b: wrap(a + b)),
        infix("-", SUM, "i32", "i32", lambda a, b: wrap(a - b)),
        infix("*", PRODUCT, "i32", "i32", lambda a, b: wrap(a * b)),
        infix("/", PRODUCT, "i32", "i32", lambda a, b: wrap(math.trunc(a / b))),
        infix("%", PRODUCT, "i32", "i32", lambda a, b: int(modulo(a, b))),
        ("-{}", SIGN, (("i32", SIGN),), lambda a: wrap(-a)),
        ("{} as i32", CAST, (("f32", CAST),), saturate),
        ("{} as i32", CAST, (("bool", CAST),), int),
        ("{} as i32", CAST, (("Tide", CAST),), TIDES.index),
        ("{}[{}.abs() % 2]", ATOM, (("[i32]", ATOM), ("i32", ATOM)), lambda a, b: index(a, b % 2)),
        method("len", "[i32]", function=len),
        method("max", "i32", "i32", function=max),
    ],
    "f32": [
        infix("+", SUM, "f32", "f32", operator.add),
        infix("-", SUM, "f32", "f32", operator.sub),
        infix("*", PRODUCT, "f32", "f32", operator.mul),
        infix("/", PRODUCT, "f32", "f32", operator.truediv),
        infix("%", PRODUCT, "f32", "f32", modulo),
        ("-{}", SIGN, (("f32", SIGN),), operator.neg),
        ("{} as f32", CAST, (("i32", CAST),), float),
        ("{}.x", ATOM, (("Vec2", ATOM),), operator.itemgetter(0)),
        ("{}.y", ATOM, (("Vec2", ATOM),), operator.itemgetter(1)),
        ("sqrt({})", ATOM, (("f32", OR),), lambda a: 0.0 if a < 0 else math.sqrt(a)),
        method("min", "f32", "f32", function=min),
        method("sin", "f32", function=math.sin),
        method("length", "Vec2"),
        method("dot", "Vec2", "Vec2"),
        method("distance_to", "Vec2", "Vec2"),
    ],
    "bool": [
        *(infix("==", COMPARE, kind, kind, operator.eq) for kind in TYPES),
        *(infix("!=", COMPARE, kind, kind, operator.ne) for kind in ("Vec2", "Tide")),
        *(infix("<", COMPARE, kind, kind, operator.lt) for kind in ("i32", "f32")),
        *(infix(">=", COMPARE, kind, kind, operator.ge) for kind in ("i32", "f32")),
        ("!{}", SIGN, (("bool", SIGN),), operator.not_),
    ],
    "Vec2": [
        infix("+", SUM, "Vec2", "Vec2", operator.add),
        infix("-", SUM, "Vec2", "Vec2", operator.sub),
        infix("*", PRODUCT, "Vec2", "f32", operator.mul),
        infix("*", PRODUCT, "f32", "Vec2", operator.mul),
        infix("/", PRODUCT, "Vec2", "f32", operator.truediv),
        ("-{}", SIGN, (("Vec2", SIGN),), operator.neg),
        ("vec2({}, {})", ATOM, (("f32", OR), ("f32", OR)), Vec2),
        method("normalized", "Vec2"),
        method("rotated", "Vec2", "f32"),
        method("lerp", "Vec2", "Vec2", "f32"),
    ],
    "Tide": [],
    "[i32]": [("[{}, {}]", ATOM, (("i32", OR), ("i32", OR)), lambda *items: items)],
}
FAULTS = (ZeroDivisionError, ValueError, KeyError)


class JumpError(Exception):
    """Its arguments are the keyword, and a returned value."""


def plain(text, value, level=ATOM):
    def run(values):
        yield from ()
        return value(values)

    return Piece(text, run, level)


def each(pieces, values):
    results = []
    for piece in pieces:
        results.append((yield from piece.run(values)))
    return results


def then(text, pieces, finish, level=ATOM):
    """Run the pieces in order, and hand the variables and their results to `finish`."""

    def run(values):
        return finish(values, *(yield from each(pieces, values)))

    return Piece(text, run, level)


class Author:
    """One script. A variable's key in `values` is never used twice, though its name may be."""

    types, operations = TYPES, OPERATIONS
    items = "enum Tide { Low, Rising, High }"

    def __init__(self, chance):
        self.chance, self.shown, self.keys = chance, [], itertools.count()
        self.functions, self.result, self.may_wait, self.in_loop = [], None, False, False
        defaults = {f"field{n}": (kind, self.literal(kind)) for n, kind in enumerate(self.types)}
        self.scope = {name: (kind, name) for name, (kind, _) in defaults.items()}
        self.values = {name: finish(piece.run({})) for name, (_, piece) in defaults.items()}
        members = [f"{name}: {kind} = {piece.text}," for name, (kind, piece) in defaults.items()]
        members += [self.function(f"helper{n}") for n in range(3)]
        self.result, self.may_wait = None, True
        self.text = "\n".join([self.items, "component Probe {", *members, *self.hooks(), "}"])

    def hooks(self):
        self.hook = self.block(3, length=8)
        return [f"fn on_create() {self.hook.text}"]

    def simple_statements(self):
        simple = [self.let, self.let, self.assign, self.assign, self.show, self.show]
        return simple + [self.wait] * self.may_wait + [self.jump] * self.in_loop

    def nested_statements(self):
        return [self.branch, self.branch, self.loop, self.loop, self.match]

    def literal(self, kind):
        pick = self.chance.choice
        if kind == "Vec2":
            x, y = pick((0.0, 1.5, -2.0, 7.0)), pick((0.5, 3.0, -4.0))
            return plain(f"vec2({x}, {y})", lambda _: Vec2(x, y))
        value = {
            "i32": pick((0, 1, 2, 2, 3, 5, 7, 11, 65537, 2147483647)),
            "f32": pick((0.0, 0.1, 0.5, 1.0, 2.0, 2.5, 3.0, 7.25, 1e3, 1e10)),
            "bool": pick((True, False)),
            "Tide": pick(TIDES),
            "[i32]": pick(((4,), (1, 2), (3, 0), (5, 6, 7))),
        }[kind]
        text = {"bool": str(value).lower(), "Tide": f"Tide.{value}"}.get(kind, str(value))
        return plain(str(list(value)) if kind == "[i32]" else text, lambda _: value)

    def expression(self, kind, depth=3):
        roll = self.chance.random()
        callable_ = [one for one in self.functions if one[0] == kind]
        names = [name for name, (held, _) in self.scope.items() if held == kind]
        if depth and roll < 0.15 and callable_:
            return self.call(self.chance.choice(callable_), depth - 1)
        if depth and kind == "bool" and roll < 0.4:
            return self.logic(depth - 1)
        if kind == "bool" and roll < 0.5 and self.may_wait:
            return self.awaited_flag()
        if depth and roll < 0.8 and self.operations[kind]:
            return self.operation(kind, depth - 1)
        if self.chance.random() < 0.3 or not names:
            return self.literal(kind)
        name = self.chance.choice(names)
        return plain(name, operator.itemgetter(self.scope[name][1]))

    def awaited_flag(self):
        return Piece('await signal("never", 0)', lambda _: pause(False))

    def operation(self, kind, depth):
        form, level, operands, function = self.chance.choice(self.operations[kind])
        pieces = [self.expression(operand, depth) for operand, _ in operands]
        texts = (piece.at(least) for piece, (_, least) in zip(pieces, operands, strict=True))
        return then(form.format(*texts), pieces, lambda _, *given: function(*given), level)

    def logic(self, depth):
        symbol, level, decisive = self.chance.choice((("||", OR, True), ("&&", AND, False)))
        left, right = self.expression("bool", depth), self.expression("bool", depth)

        def run(values):
            first = yield from left.run(values)
            return first if first == decisive else (yield from right.run(values))

        return Piece(f"{left.at(level)} {symbol} {right.at(level)}", run, level)

    def function(self, name):
        outer, self.result = dict(self.scope), self.chance.choice(self.types)
        parameters = {f"given{n}": self.chance.choice(self.types) for n in range(2)}
        keys = [self.declare(*parameter) for parameter in parameters.items()]
        body, last = self.block(1), self.leave()
        self.functions.append((self.result, name, [*parameters.values()], keys, [body, last]))
        self.scope = outer
        heading = ", ".join(f"{name}: {kind}" for name, kind in parameters.items())
        return f"fn {name}({heading}) -> {self.result} {{ {body.text} {last.text} }}"

    def call(self, function, depth):
        _, name, kinds, keys, body = function
        arguments = [self.expression(kind, depth) for kind in kinds]

        def run(values):
            values.update(zip(keys, (yield from each(arguments, values)), strict=True))
            try:
                yield from each(body, values)
            except JumpError as jump:
                return jump.args[1]

        return Piece(f"{name}({', '.join(piece.text for piece in arguments)})", run)

    def declare(self, name, kind):
        self.scope[name] = kind, next(self.keys)
        return self.scope[name][1]

    def block(self, depth, length=3):
        outer = dict(self.scope)
        simple, nested = self.simple_statements(), self.nested_statements() if depth else []
        makers = self.chance.choices(simple + nested, k=self.chance.randint(length // 2, length))
        pieces = [make(depth - 1) if make in nested else make() for make in makers]
        if self.result and self.chance.random() < 0.15:
            pieces.append(self.leave())
        self.scope = outer
        text = "{\n" + "\n".join(piece.text for piece in pieces) + "\n}"
        return Piece(text, lambda values: each(pieces, values))

    def let(self):
        name, kind = (
            self.chance.choice(("a", "b", "c", "d", "field0")),
            self.chance.choice(self.types),
        )
        value = self.expression(kind)
        key = self.declare(name, kind)
        return then(
            f"let {name} = {value.text};", [value], lambda held, new: held.update({key: new})
        )

    def assign(self):
        name, (kind, key) = self.chance.choice(list(self.scope.items()))
        old, roll = plain(name, operator.itemgetter(key)), self.chance.random()
        if kind == "Vec2" and roll < 0.4:
            value = self.expression("f32")
            return then(
                f"{name}.y *= {value.text};",
                [old, value],
                lambda held, was, by: held.update({key: Vec2(held[key].x, was.y * by)}),
            )
        value = self.expression(kind)
        adds = kind in ("i32", "f32", "Vec2") and roll < 0.7
        combine = OPERATIONS[kind][0][3] if adds else lambda _, new: new
        text = f"{name} {'+=' if adds else '='} {value.text};"
        return then(text, [old, value], lambda held, *both: held.update({key: combine(*both)}))

    def show(self):
        value = self.expression(self.chance.choice(self.types))
        return then(f"show({value.text});", [value], lambda _, result: self.shown.append(result))

    def wait(self):
        return Piece("await wait(0);", lambda _: pause(None))

    def leave(self):
        value = self.expression(self.result)
        return then(f"return {value.text};", [value], lambda _, result: throw("return", result))

    def jump(self):
        word, test = self.chance.choice(("break", "continue")), self.expression("bool")
        return then(f"if {test.text} {{ {word}; }}", [test], lambda _, yes: yes and throw(word))

    def branch(self, depth):
        count = self.chance.choice((1, 1, 2, 6))
        arms = [(self.expression("bool"), self.block(depth * (count < 6))) for _ in range(count)]
        otherwise = self.block(depth)

        def run(values):
            for test, body in arms:
                if (yield from test.run(values)):
                    return (yield from body.run(values))
            return (yield from otherwise.run(values))

        text = " else ".join(f"if {test.text} {body.text}" for test, body in arms)
        return Piece(f"{text} else {otherwise.text}", run)

    def match(self, depth):
        subject, named = self.expression("Tide"), self.chance.sample(TIDES, 2)
        first, second = self.block(depth), self.block(depth)

        def run(values):
            yield from (first if (yield from subject.run(values)) in named else second).run(values)

        arms = f".{named[0]} | .{named[1]} => {first.text} _ => {second.text}"
        return Piece(f"match {subject.text} {{ {arms} }}", run)

    def loop(self, depth):
        kind, over = self.chance.choice(
            (
                ("i32", self.expression("[i32]")),
                ("i32", plain("-1..2", lambda _: (-1, 0, 1))),
                ("f32", plain("0.5..2.0", lambda _: (0.5, 1.5))),
            )
        )
        outer, was_in_loop = dict(self.scope), self.in_loop
        key, self.in_loop = self.declare("item", kind), True
        body = self.block(depth)
        self.scope, self.in_loop = outer, was_in_loop

        def run(values):
            for item in (yield from over.run(values)):
                values[key] = item
                try:
                    yield from body.run(values)
                except JumpError as jump:
                    if jump.args[0] == "return":
                        raise
                    if jump.args[0] == "break":
                        break

        return Piece(f"for item in {over.text} {body.text}", run)


def pause(result):
    yield
    return result


def throw(*arguments):
    raise JumpError(*arguments)


def finish(run):
    try:
        next(run)
    except StopIteration as stop:
        return stop.value
