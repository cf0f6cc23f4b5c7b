"""Turns a kernel's bitcode into an object file for one system."""

from llvmlite import binding as llvm

from ecs_keep.native.targets import C_LIBRARY, Target

ENTRY = "entry"
"""What the bitcode calls the one function that it exports."""
_WITH_AVX2 = "x86-64-v3", "-fma,-bmi,-bmi2,-lzcnt,-movbe,-f16c"
"""Tuned for that generation, but with nothing that module.c does not check for."""


def emit(bitcode: bytes, target: Target, name: str, symbol: str, wide: bool) -> bytes:
    llvm.initialize_all_targets()
    llvm.initialize_all_asmprinters()
    cpu, features = _WITH_AVX2 if wide else (target.cpu, "")
    machine = llvm.Target.from_triple(target.llvm).create_target_machine(
        cpu=cpu, features=features, opt=3, reloc="pic", codemodel="default"
    )
    module = llvm.parse_bitcode(bitcode)
    module.triple, module.data_layout = target.llvm, str(machine.target_data)
    module.get_function(ENTRY).name = symbol
    for level in (1, 3):  # The first pass clears away numba's scaffolding, as numba's own does.
        options = llvm.create_pipeline_tuning_options(speed_level=level)
        options.loop_vectorization = options.slp_vectorization = level == 3
        passes = llvm.create_pass_builder(machine, options)
        passes.getModulePassManager().run(module, passes)
    needs = {
        each.name for each in (*module.functions, *module.global_variables) if each.is_declaration
    }
    needs -= {*C_LIBRARY, "NRT_MemInfo_alloc_aligned"}
    if lacking := sorted(each for each in needs if not each.startswith("llvm.")):
        raise TypeError(
            f"{name} cannot be built, as it needs numba's own {', '.join(lacking)}. "
            "Write the line that uses a string, a list or a slice assignment as a plain loop."
        )
    return bytes(machine.emit_object(module))
