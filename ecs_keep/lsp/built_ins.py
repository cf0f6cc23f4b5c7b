"""The words for what the language itself supplies. Its types come from the compiler."""

# The operands' names, a method's receiver first, and what it does.
PRIMITIVES = {
    "pi": ("", "Half a turn, in radians."),
    "tau": ("", "A whole turn, in radians."),
    "sqrt": ("x", "The square root; 0 for a negative number."),
    "pow": ("x power", "`x` to that power."),
    "sin": ("angle", "The sine of an angle in radians."),
    "cos": ("angle", "The cosine of an angle in radians."),
    "tan": ("angle", "The tangent of an angle in radians."),
    "floor": ("x", "The nearest whole number that is not above it."),
    "ceil": ("x", "The nearest whole number that is not below it."),
    "round": ("x", "The nearest whole number. Halves round away from zero."),
    "abs": ("x", "The number without its sign."),
    "min": ("a b", "The lesser."),
    "max": ("a b", "The greater."),
    "clamp": ("x lo hi", "The number, kept from `lo` to `hi`."),
    "lerp": ("a b t", "`a` at a `t` of 0, and `b` at 1. `t` is not clamped."),
    "vec2": ("x y", "A point or a direction. y runs down."),
    "angle_of": ("v", "The way that it points, in radians."),
    "angle_between": ("a b", "From 0 to pi; 0 if either is zero."),
    "text": ("value decimals", "The value as a `str`."),
    "length": ("v", "Its distance from zero."),
    "normalized": ("v", "The same direction at a length of 1. Zero stays zero."),
    "dot": ("v other", "The dot product."),
    "distance_to": ("v other", "The length of the straight line between the two."),
    "rotated": ("v angle", "Turned by an angle in radians."),
    "len": ("items", "How many items, or characters, it holds."),
    "contains": ("items item", "Whether the list holds that item."),
    "push": ("items item", "Add an item at the end."),
    "pop": ("items", "Take the last item out, and give it."),
    "remove_at": ("items index", "Take an item out, and give it. Those after it move up."),
    "clear": ("items", "Take every item out."),
}

ITEM_WORDS = ("async", "component", "const", "enum", "fn", "struct", "use")
MEMBER_WORDS = ("async", "fn", "state", "when")
STATEMENT_WORDS = (
    *("break", "continue", "else", "for", "goto"),
    *("let", "match", "race", "return", "while"),
)
VALUE_WORDS = ("await", "false", "if", "true")
