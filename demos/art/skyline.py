"""The picture behind the keep's title: the castle on its hill, by moonlight."""

import random

import numpy as np
from PIL import Image, ImageDraw

SIZE = (320, 180)
SKY = [(20, 16, 40), (28, 22, 54), (42, 30, 70), (62, 40, 86), (92, 56, 98), (132, 76, 104)]
MOON, CRATER, STAR = (255, 244, 220), (232, 214, 190), (196, 190, 226)
FAR, NEAR, GROUND = (70, 44, 84), (46, 32, 64), (22, 16, 32)
STONE, LIT_STONE, DARK_STONE, ROOF = (40, 32, 56), (74, 64, 96), (30, 24, 44), (88, 36, 56)
WINDOW, FLAG = (248, 196, 84), (198, 62, 56)

_BAYER = np.array([[0, 8, 2, 10], [12, 4, 14, 6], [3, 11, 1, 9], [15, 7, 13, 5]]) / 16
_MOON_AT = (262, 50)
# Each one's left, top and width, and whether it has a roof. The farthest come first.
_TOWERS = [
    (232, 62, 14, True),
    (200, 78, 44, False),
    (182, 112, 112, False),
    (172, 96, 18, True),
    (250, 92, 20, False),
    (284, 102, 16, True),
]
_WINDOWS = [(238, 70), (208, 88), (220, 88), (232, 100), (180, 106), (259, 102), (291, 112)]


def skyline() -> Image.Image:
    y, x = np.indices(SIZE[::-1])
    halo = np.clip(1 - np.hypot(x - _MOON_AT[0], y - _MOON_AT[1]) / 64, 0, 1) ** 2
    brightness = (y / 150) ** 1.5 * 5 + halo * 5
    # Flat bands, dithered only where two meet.
    bands = (brightness + (_BAYER[y % 4, x % 4] - 0.5) * 0.5).round().clip(0, 5).astype(int)
    picture = Image.fromarray(np.array(SKY, np.uint8)[bands])
    draw, luck = ImageDraw.Draw(picture), random.Random(3)
    for _ in range(70):
        star = int(luck.random() * 320), int(luck.random() ** 1.5 * 110)
        draw.point(star, STAR if luck.random() < 0.4 else SKY[4])

    pixels = np.array(picture)
    pixels[np.hypot(x - _MOON_AT[0], y - _MOON_AT[1]) < 21.5] = MOON
    for across, down, radius in [(-7, -8, 4.4), (8, 3, 5.4), (-5, 9, 2.4), (6, -12, 1.9)]:
        pixels[np.hypot(x - _MOON_AT[0] - across, y - _MOON_AT[1] - down) < radius] = CRATER
    pixels[y > 134 + 7 * np.sin(x / 31 + 1) + 3 * np.sin(x / 11)] = FAR
    pixels[y > 150 + 6 * np.sin(x / 43 + 3) + 1.5 * np.sin(x / 7)] = NEAR
    picture = Image.fromarray(pixels)
    _draw_castle(ImageDraw.Draw(picture), luck)

    pixels = np.array(picture)
    hill = 170 - 26 * np.exp(-(((x - 240) / 92) ** 4)) + 1.2 * np.sin(x / 9)
    pixels[y > hill] = DARK_STONE
    pixels[y > hill + 1.5] = GROUND
    return Image.fromarray(pixels)


def _draw_castle(draw: ImageDraw.ImageDraw, luck: random.Random) -> None:
    for left, top, width, roofed in _TOWERS:
        right = left + width - 1
        draw.rectangle((left, top, right, 179), STONE)
        draw.rectangle((left, top, left + 1, 179), DARK_STONE)
        draw.line((right, top, right, 179), LIT_STONE)
        draw.line((left, top + 3, right - 1, top + 3), DARK_STONE)
        for _ in range(width * 2 // 3):
            x, y = (
                left + 2 + int(luck.random() * (width - 6)),
                top + 6 + int(luck.random() * 20) * 3,
            )
            draw.line((x, y, x + 2, y), DARK_STONE if luck.random() < 0.6 else (52, 42, 70))
        if roofed:
            middle, peak = left + width // 2, top - width - 2
            for down in range(top - peak):
                half = (down + 1) * (width // 2 + 2) // (top - peak)
                draw.line((middle - half - 1, peak + down, middle + half, peak + down), ROOF)
                draw.point((middle + half, peak + down), (140, 64, 72))
            draw.line((middle, peak - 8, middle, peak), DARK_STONE)
            draw.rectangle((middle - 6, peak - 8, middle - 1, peak - 6), FLAG)
        else:
            for x in range(left, right, 4 if width < 40 else 8):
                merlon = 1 if width < 40 else 3
                draw.rectangle((x, top - 3, x + merlon, top), STONE)
                draw.line((x, top - 3, x + merlon, top - 3), LIT_STONE)
    for x, y in _WINDOWS:
        draw.rectangle((x, y + 1, x + 2, y + 4), WINDOW)
        draw.point((x + 1, y), WINDOW)
    for down, half in enumerate([2, 4, 5, 6, *[7] * 18]):
        draw.line((222 - half, 126 + down, 222 + half, 126 + down), (236, 128, 58))
    for x in range(216, 230, 3):
        draw.line((x, 125, x, 148), DARK_STONE)
    for y in range(130, 148, 4):
        draw.line((215, y, 229, y), DARK_STONE)
