"""The compiler of .rgs scripts. It is handed the verbs' signatures, and knows no game."""

from ecs_keep.rgs_compiler.program import Program, compile_condition, compile_program

__all__ = ["Program", "compile_condition", "compile_program"]
