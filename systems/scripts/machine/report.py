"""Says which hooks run in the machine, and what keeps the others out."""

from pathlib import Path

from ecs_keep.runtime.state import State
from ecs_keep.systems.scripts.loader import Loader
from ecs_keep.systems.scripts.machine import MIN_ACTORS, is_switched_off
from ecs_keep.systems.scripts.machine.assembler import assembler_of
from ecs_keep.systems.scripts.machine.assembly import Assembly, Handover
from ecs_keep.systems.scripts.machine.values import Values

_SHOWN = 3


def where_hooks_run(state: State) -> dict[str, str]:
    """For each `loop` and `when` of the scripts that nodes carry. Other hooks run in Python."""
    library, assembly, found = state.resource(Loader), Assembly(Values(state.store)), {}
    for cls, behaviour in library.behaviours.items():
        if not (count := state.store.count(cls)):
            continue
        assembler, routines = assembler_of(assembly, library, cls), behaviour.routines
        procedures = {
            code: assembler.procedure(code.graph.function) for one in routines for code in one
        }
        for code, procedure in procedures.items():
            fullest = next(one for one in routines if code in one)
            hindrance = next((one for one in fullest if not procedures[one].can_end), None)
            if not procedure.can_end:
                found[code.name] = f"Python, for {_lines(procedure.handovers)}"
            elif is_switched_off():
                found[code.name] = "Python, since ECS_KEEP_SCRIPTS says so"
            elif count < MIN_ACTORS:
                found[code.name] = f"Python, which is quicker for fewer than {MIN_ACTORS} nodes"
            elif hindrance:
                found[code.name] = f"Python, in any step that starts {hindrance.name}"
            elif procedure.handovers:
                found[code.name] = (
                    f"native, but for a turn that meets {_lines(procedure.handovers)}"
                )
            else:
                found[code.name] = "native"
    return found


def _lines(handovers: list[Handover]) -> str:
    each = [f"{what} at {Path(file).name}:{line}" for (file, line), what in sorted(set(handovers))]
    more = f"; and {len(each) - _SHOWN} more" if len(each) > _SHOWN else ""
    return "; ".join(each[:_SHOWN]) + more if each else "a loop that never ends"
