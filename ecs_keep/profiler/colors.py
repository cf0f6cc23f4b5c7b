"""The colours that tell systems apart, in the plot and in the window."""

_COLORS = (
    (86, 180, 233),
    (240, 160, 40),
    (60, 190, 140),
    (214, 120, 176),
    (236, 222, 90),
    (120, 130, 240),
    (230, 100, 80),
    (150, 210, 90),
    (170, 120, 220),
    (90, 215, 215),
    (200, 160, 120),
    (250, 170, 180),
    (60, 130, 170),
    (190, 200, 220),
    (150, 110, 70),
    (170, 60, 110),
    (40, 130, 90),
    (140, 140, 50),
)


def color_of(index: int) -> tuple[int, int, int]:
    return _COLORS[index % len(_COLORS)]
