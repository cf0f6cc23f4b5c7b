"""Turns a kernel into LLVM bitcode that suits any system.

numba gives the LLVM IR, which is taken before numba tunes it for this machine. None of that is
public, so the build pins numba's version. Importing this module ends the process's use as a JIT.
"""

import itertools
from collections.abc import Iterator
from typing import Any

from llvmlite import binding as llvm
from llvmlite import ir
from numba.core import cgutils, codegen
from numba.core.registry import cpu_target
from numba.core.runtime.nrt import rtsys
from numba.np.arrayobj import populate_array

from ecs_keep.native.compiler import Kernel, numba_type
from ecs_keep.native.machine_code import ENTRY
from ecs_keep.native.signatures import Array, Group, Kind, Signature

_SLOT = ir.IntType(64)

# Counts of references to arrays, as module.c lays them out. An argument has none, so that its
# counting folds away. And a square root that sets no errno, which is one instruction.
_RUNTIME = """
declare void @free(ptr)
define void @NRT_incref(ptr %block) alwaysinline {
  %none = icmp eq ptr %block, null
  br i1 %none, label %done, label %count
count:
  %old = load i64, ptr %block
  %new = add i64 %old, 1
  store i64 %new, ptr %block
  br label %done
done:
  ret void
}
define void @NRT_decref(ptr %block) alwaysinline {
  %none = icmp eq ptr %block, null
  br i1 %none, label %done, label %count
count:
  %old = load i64, ptr %block
  %new = sub i64 %old, 1
  store i64 %new, ptr %block
  %last = icmp eq i64 %new, 0
  br i1 %last, label %release, label %done
release:
  call void @free(ptr %block)
  br label %done
done:
  ret void
}
define ptr @NRT_MemInfo_data_fast(ptr %block) alwaysinline {
  %data = getelementptr i8, ptr %block, i64 16
  ret ptr %data
}
declare double @llvm.sqrt.f64(double)
define double @sqrt(double %x) alwaysinline {
  %root = call double @llvm.sqrt.f64(double %x)
  ret double %root
}
"""


class _Library(codegen.JITCodeLibrary):
    """Keeps the IR as it is, and makes no machine code."""

    def add_llvm_module(self, module: Any) -> None:
        self._final_module.link_in(module)

    def finalize(self) -> None:
        self._finalized = True

    def get_pointer_to_function(self, name: str) -> int:
        return 1

    def with_callees(self, found: dict["_Library", Any]) -> dict["_Library", Any]:
        if self not in found and self is not rtsys.library:
            found[self] = self._final_module
            for library in self._linking_libraries:
                library.with_callees(found)
        return found


class _Codegen(codegen.JITCPUCodegen):
    _library_class = _Library

    def set_env(self, name: str, environment: Any) -> None:
        pass


_context: Any = cpu_target.target_context
_context._internal_codegen = _Codegen("kernels")  # noqa: SLF001


def lower(function: Any, signature: Signature) -> bytes:
    """Bitcode for the kernel and all that it calls, behind `int entry(slots, results)`."""
    kernel = Kernel(function, signature, cached=False)
    kernel.compile()
    (compiled,) = kernel.overloads.values()
    module = llvm.parse_assembly(str(_entry(compiled, signature)))
    runtime = llvm.parse_assembly(_RUNTIME)
    runtime.triple, runtime.data_layout = module.triple, module.data_layout
    for part in (runtime, *compiled.library.with_callees({}).values()):
        module.link_in(part, preserve=True)
    for value in (*module.functions, *module.global_variables):
        if not value.is_declaration and value.name != ENTRY:
            value.linkage = "internal"
    return bytes(module.as_bitcode())


def _entry(compiled: Any, signature: Signature) -> Any:
    module = _context.create_module(ENTRY)
    entry_type = ir.FunctionType(ir.IntType(32), [_SLOT.as_pointer()] * 2)
    entry = ir.Function(module, entry_type, ENTRY)
    builder = ir.IRBuilder(entry.append_basic_block())

    def slots(base: Any) -> Iterator[Any]:
        return (builder.gep(base, [_SLOT(index)]) for index in itertools.count())

    given = slots(entry.args[0])
    arguments = [_read(builder, given, kind) for kind in signature.arguments.items]
    callee = _context.declare_function(module, compiled.fndesc)
    types = compiled.signature
    status, result = _context.call_conv.call_function(
        builder, callee, types.return_type, types.args, arguments
    )
    with builder.if_then(status.is_error, likely=False):
        builder.ret(ir.IntType(32)(1))
    _write(builder, slots(entry.args[1]), signature.result, result)
    builder.ret(ir.IntType(32)(0))
    return module


def _read(builder: Any, slots: Iterator[Any], kind: Kind) -> Any:
    """An array is its address, then its shape, then its strides. A number is one slot."""
    numba_kind = numba_type(kind)
    if isinstance(kind, Group):
        items = [_read(builder, slots, item) for item in kind.items]
        return _context.make_tuple(builder, numba_kind, items)
    if isinstance(kind, Array):
        array = _context.make_array(numba_kind)(_context, builder)
        data = builder.load(builder.bitcast(next(slots), array.data.type.as_pointer()))
        shape, strides = (
            [builder.load(next(slots)) for _ in range(kind.layout.rank)] for _ in "ab"
        )
        populate_array(array, data, shape, strides, _SLOT(kind.dtype.itemsize), meminfo=None)
        return array._getvalue()  # noqa: SLF001
    slot = builder.load(next(slots))
    if kind is float:
        return builder.bitcast(slot, ir.DoubleType())
    return builder.trunc(slot, ir.IntType(1)) if kind is bool else slot


def _write(builder: Any, slots: Iterator[Any], kind: Kind, value: Any) -> None:
    """An array is its counted block, then its address, then its shape."""
    if isinstance(kind, Group):
        for index, item in enumerate(kind.items):
            _write(builder, slots, item, builder.extract_value(value, index))
    elif isinstance(kind, Array):
        array = _context.make_array(numba_type(kind))(_context, builder, value)
        addresses = [builder.ptrtoint(each, _SLOT) for each in (array.meminfo, array.data)]
        for number in (*addresses, *cgutils.unpack_tuple(builder, array.shape)):
            builder.store(number, next(slots))
    elif kind is not type(None):
        convert = builder.zext if kind is bool else builder.bitcast
        builder.store(convert(value, _SLOT), next(slots))
