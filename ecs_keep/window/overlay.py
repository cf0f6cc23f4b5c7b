from typing import Any


def draw_overlay(state: Any, marks: Any, view: Any, poses: Any) -> None:
    pass
