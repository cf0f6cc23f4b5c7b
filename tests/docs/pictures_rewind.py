"""Makes the moving picture of debugging.md: python -m tests.docs.pictures_rewind"""

import tempfile
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

from ecs_keep import Vec2
from ecs_keep.devtools import theme
from tests.demos import second_chance
from tests.docs.pictures_window import IMAGES
from tests.typefaces import LATIN
from tests.window.player import Seat

SIZE = 1080, 560
STEPS_PER_FRAME = 10
CAPTION_HEIGHT = 36


class Film:
    def __init__(self, seat):
        self.seat, self.frames, self.durations = seat, [], []

    def shoot(self, caption, milliseconds=110):
        frame = Image.new("RGB", (SIZE[0], SIZE[1] + CAPTION_HEIGHT), theme.WELL)
        frame.paste(self.seat.picture(), (0, CAPTION_HEIGHT))
        font = ImageFont.truetype(LATIN, 18)
        ImageDraw.Draw(frame).text((12, CAPTION_HEIGHT / 2), caption, theme.TEXT, font, anchor="lm")
        self.frames.append(frame)
        self.durations.append(milliseconds)

    def play(self, caption, is_over):
        while not is_over():
            self.seat.screen.update(1 / 60)
            if self.seat.screen.session.world.steps % STEPS_PER_FRAME == 0:
                self.shoot(caption)
        self.shoot(caption, 1200)

    def save(self, path):
        """With one palette, so that each frame holds only what has changed."""
        samples = self.frames[:: len(self.frames) // 8]
        sheet = Image.new("RGB", (SIZE[0], len(samples) * samples[0].height))
        for index, frame in enumerate(samples):
            sheet.paste(frame, (0, index * frame.height))
        palette = sheet.quantize(127, Image.Quantize.MAXCOVERAGE, kmeans=2)
        first, *rest = (f.quantize(palette=palette, dither=Image.Dither.NONE) for f in self.frames)
        first.save(path, save_all=True, append_images=rest, duration=self.durations, loop=0)


def film_in(game):
    session, world = game.session, game.session.world
    second_chance.step_into_the_corridor(game)
    while world.find("guard_corridor").position.x < 330:
        session.step()
    seat = Seat(game, SIZE)
    seat.key("f1")
    seat.click_text("Filter by name, group or component")
    seat.type("corridor")
    seat.key("enter")
    seat.click_text("guard_corridor")
    game.point(Vec2())
    film = Film(seat)
    film.play("1. The thief is seen, and caught.", lambda: second_chance.times_caught(game))
    for _ in range(5):
        seat.key("f8")
        film.shoot("2. F8 goes back a second at a time.", 400)
    second_chance.dim_the_guards_eyes(game)
    film.shoot('3. In guard.rgs, "{}" becomes "{}".'.format(*second_chance.EDIT), 2500)
    seat.key("f6")
    film.play("4. F6 plays the same moment with the new script.", lambda: session.halt)
    assert not second_chance.times_caught(game)
    return film


def main():
    with tempfile.TemporaryDirectory() as folder, second_chance.keep_in(Path(folder)) as game:
        film_in(game).save(IMAGES / "rewind.gif")


if __name__ == "__main__":
    main()
