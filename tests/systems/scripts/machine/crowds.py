"""Writes random scripts for crowds, mostly of what the machine can run."""

FIELDS = {
    "f32": ["x", "y"],
    "i32": ["n", "k"],
    "bool": ["on"],
    "Vec2": ["p", "q"],
    "Node": ["foe"],
    "Side": ["side"],
    "str": ["group"],
}
# Each `<type>` is filled in with an expression of that type.
LEAVES = {
    "f32": ["0.0", "-0.0", "0.5", "-2.5", "3.0", "40.0", "1e-3", "dt", "time()", "rotation()"],
    "i32": ["0", "1", "-1", "3", "-7", "65537", "2147483647", "posts.len()"],
    "bool": ["true", "false", "is_walking()", 'heard("hit")', "(current_state == .A)"],
    "Vec2": ["vec2(3, 4)", "vec2(0, 0)", "position()", "position()", 'heard_at("hit")'],
    "Node": ["this()", "node(0)", "nearest(group)", 'nearest("lone")', 'heard_from("hit")'],
    "Side": ["Side.Red", "Side.Blue"],
    "str": ['"red"', '"blue"', '"nobody"'],
}
FORMS = {
    "f32": [
        *(f"(<f32> {sign} <f32>)" for sign in "+-*"),
        *("(<f32> / (<f32> + 0.25))", "(<f32> % (<f32> + 0.25))", "(-<f32>)", "(<i32> as f32)"),
        *(f"{name}(<f32>)" for name in ("sqrt", "sin", "cos", "tan", "floor", "ceil", "round")),
        *("abs(<f32>)", "pow(abs(<f32>), 1.5)", "min(<f32>, <f32>)", "clamp(<f32>, -9.0, <f32>)"),
        *("<Vec2>.x", "<Vec2>.length()", "<Vec2>.distance_to(<Vec2>)", "<Vec2>.dot(<Vec2>)"),
        *("angle_of(<Vec2>)", "angle_between(<Vec2>, <Vec2>)", "rotation_of(<Node>)"),
        *("<Node>.Unit.x", "<Node>.Life.left", "<Node>.NavAgent.speed", "(<bool> as f32)"),
        *("(if <bool> { <f32> } else { <f32> })", "eased(<f32>, <Vec2>).y"),
    ],
    "i32": [
        *(f"(<i32> {sign} <i32>)" for sign in "+-*"),
        *("(<i32> / 3)", "(<i32> % -3)", "(n / (k % 50 + 49))", "(-<i32>)", "abs(<i32>)"),
        *("(<f32> as i32)", "(<Side> as i32)", "max(<i32>, <i32>)", "<Node>.Unit.n"),
        "within(<str>, <f32> + 60.0).len()",
    ],
    "bool": [
        *(f"(<{kind}> {sign} <{kind}>)" for kind in FIELDS for sign in ("==", "!=")),
        *(f"(<f32> {sign} <f32>)" for sign in ("<", "<=", ">", ">=")),
        *("(<Vec2>.length() <= 5.0)", "(<Vec2>.distance_to(<Vec2>) > <f32>)", "(<i32> < <i32>)"),
        *("(<bool> && <bool>)", "(<bool> || <bool>)", "(!<bool>)", "alive(<Node>)"),
        *("can_see(<Vec2>)", "<Node>.has(Life)", 'in_group(<Node>, "red")', "<Node>.Unit.on"),
    ],
    "Vec2": [
        *("(<Vec2> + <Vec2>)", "(<Vec2> - <Vec2>)", "(<Vec2> * <f32>)", "(<Vec2> * (<i32> % 2))"),
        *("<Vec2>.normalized()", "<Vec2>.rotated(<f32>)", "lerp(<Vec2>, <Vec2>, 0.25)"),
        *("vec2(<f32>, <f32>)", "vec2(p.y, p.x)", "position_of(<Node>)", "<Node>.Unit.p"),
        *("posts[abs(<i32> % 2)]", "eased(<f32>, <Vec2>)", "<Node>.Transform.position"),
    ],
    "Node": [
        *("nearest(<str>, <f32> + 30.0)", "nearest_seen(<str>)", "nearest_seen(<str>, 1, 50.0)"),
        "<Node>.Unit.foe",
    ],
    "Side": ["<Node>.Unit.side"],
    "str": ["(if <bool> { <str> } else { <str> })"],
}
STATEMENTS = [
    *(f"{name} = <{kind}>;" for kind, names in FIELDS.items() for name in names * 2),
    *("p.x += <f32>;", "translate(<Vec2>.normalized());", "translate(vec2(1, 0));"),
    *("set_rotation(<f32>);", "<Node>.Life.left -= 1;", "<Node>.Unit.p = <Vec2>;"),
    *("if <bool> { <do> } else { <do> }", "if <bool> { <do> <do> }", "if <bool> { return; }"),
    "match side { .Red => { <do> } .Blue => { <do> } }",
    "for post in posts { if <bool> { continue; } q = q * 0.5 + post; }",
    "for near in within(group, 40.0) { x += near.Unit.y; if <bool> { foe = near; break; } }",
    "{ let v = <Vec2>; v = vec2(v.y, v.x + <f32>); q = v; }",
    "if (time() * 60.0) as i32 % 7 == abs(k % 7) { <rarely> }",
    "if (time() * 60.0) as i32 % 5 == abs(n % 5) { <rarely> }",
]
RARELY = [
    *("goto A;", "goto B(<Vec2>);", 'emit(<Node>, "hit", <f32>);', "move_to(<Vec2>);"),
    *("walk_to(<Vec2>);", "x = random(0, 1);", "show(<f32>);", "posts.push(<Vec2>);"),
    *("if <bool> { despawn(foe); }", "set_visible(<bool>);", "set_parent(<Node>);"),
    *('foe = spawn("unit", position());', "note(<i32>, <bool>, <Node>, <str>, <Side> as i32);"),
    "y = 1.0 / <f32>;",
]


def filled(chance, text, depth=2):
    for kind in (*FIELDS, "do", "rarely"):
        while f"<{kind}>" in text:
            if kind in ("do", "rarely"):
                choices = RARELY if kind == "rarely" else STATEMENTS[: None if depth else 20]
            elif depth and chance.random() < 0.7:
                choices = FORMS[kind]
            else:
                choices = chance.choice((LEAVES, FIELDS))[kind]
            inner = filled(chance, chance.choice(choices), max(depth - 1, 0))
            text = text.replace(f"<{kind}>", inner, 1)
    return text


def script(chance):
    def body(count):
        return "\n".join(filled(chance, chance.choice(STATEMENTS), 3) for _ in range(count))

    fields = " ".join(f"{name}: {kind}," for kind, names in FIELDS.items() for name in names)
    return f"""
        enum Side {{ Red, Blue }}
        fn eased(t: f32, v: Vec2) -> Vec2 {{ if t > 1.0 {{ return v; }} return v * t * t; }}
        component Life {{ #[range(0, 50)] left: f32 = 50.0 }}
        component Tick {{ fn loop() {{ show(random(0, 1) + this().Unit.x); }} }}
        component Unit {{ {fields} posts: [Vec2],
            fn loop(dt: f32) {{ {body(4)} }}
            state A {{
                when n % 4 == 1 {{ let dt = 0.5; {body(1)} }}
                fn loop(dt: f32) {{ {body(4)} }}
            }}
            state B(goal: Vec2) {{
                fn on_enter() {{ await wait(0.05); goto A; }}
                fn loop(dt: f32) {{ goal += p; q = goal; {body(2)} }}
            }}
        }}"""
