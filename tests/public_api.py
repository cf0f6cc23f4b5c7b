"""Lists all that programs may rely on. To pin what is new: python -m tests.public_api"""

import argparse
import enum
import importlib
import inspect
import re
from pathlib import Path

import ecs_keep
from ecs_keep import cli, components, verbs
from ecs_keep.core.validation import fields_of, is_record
from ecs_keep.runtime.keys import KEY_NAMES
from ecs_keep.runtime.verb import VERBS
from tests.docs.references import field_names, members, signature, type_name, value_text

PINNED = Path(__file__).with_suffix(".txt")
_LAST_OPTIONAL = re.compile(r"(, \*)?(, |(?<=\())\w+=([^,()]|\([^()]*\))+\)$")


def exported():
    for module in (ecs_keep, components, verbs):
        for name in module.__all__:
            thing = getattr(module, name)
            if inspect.isfunction(thing):
                yield f"{module.__name__}.{signature(name, thing)}"
            else:
                yield f"{module.__name__}.{name}"
                yield from (f"{name}.{line}" for line in class_lines(thing, module))
    yield signature("World", ecs_keep.World.__init__)


def class_lines(cls, module):
    if module is components and is_record(cls):
        for field in fields_of(cls).values():
            default = f" = {value_text(field.make_default())}" if field.make_default else ""
            yield f"{field.name}: {type_name(field.type)}{default}"
    else:
        yield from field_names(cls)
    if issubclass(cls, enum.Enum):
        yield from cls.__members__
    for name, member in members(cls):
        if isinstance(member, property):
            yield name + (", settable" if member.fset else "")
        else:
            yield signature(name, member)


def command_line():
    for command in cli._COMMANDS:
        parser = argparse.ArgumentParser(add_help=False)
        importlib.import_module(f"ecs_keep.cli.{command}").add_arguments(parser)
        yield f"ecs-keep {command}"
        for action in parser._actions:
            yield f"ecs-keep {command} {' '.join(action.option_strings) or action.dest.upper()}"


def lines():
    return sorted(
        {
            *exported(),
            *command_line(),
            *(f"script {'order' if v.is_order else 'question'} {n}" for n, v in VERBS.items()),
            *(f"key {name}" for name in KEY_NAMES),
            f"systems {' '.join(ecs_keep.World().systems)}",
        }
    )


def pinned():
    return set(PINNED.read_text("utf-8").splitlines())


def shorter_calls(line):
    """What a signature was before each of its last optional parameters was added."""
    while found := _LAST_OPTIONAL.search(line):
        line = line[: found.start()] + ")"
        yield line


if __name__ == "__main__":
    PINNED.write_text("\n".join(sorted({*pinned(), *lines()})) + "\n", "utf-8")
