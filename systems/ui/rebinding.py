"""What a `Button` that `rebinds` does with the key that it is given."""

from ecs_keep.components.ui import Button
from ecs_keep.runtime.keys import on_gamepad
from ecs_keep.runtime.state import State


def rebind(state: State, action: str, key: str) -> None:
    """The key replaces the action's first on that device, which goes to whoever had the key."""
    bindings = state.input.bindings
    own = bindings.get(action, ())
    old = next((each for each in own if on_gamepad(each) == on_gamepad(key)), None)
    if key == old:
        return
    for other in {button.rebinds for _, button in state.store.all(Button)} - {action}:
        if key in (theirs := bindings.get(other, ())):
            swapped = (old if each == key else each for each in theirs)
            state.input.bind(other, *dict.fromkeys(filter(None, swapped)))
    # A key that it had already only moves to the front.
    state.input.bind(
        action, key, *(each for each in own if each != key and (each != old or key in own))
    )
    state.input.settle_keys()
