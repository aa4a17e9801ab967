"""Bare pointers and hints to the CPU. Slicing an array would cost a reference count a row."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic


def _offset(_: Any, builder: Any, __: Any, arguments: Any) -> Any:
    return builder.gep(arguments[0], [arguments[1]])


@intrinsic
def skip(_: Any, pointer: Any, count: Any) -> Any:
    """`pointer[count:]`."""
    return pointer(pointer, types.int64), _offset


@intrinsic
def record(_: Any, pointer: Any, index: Any) -> Any:
    """`pointer[index]`, as a record whose fields can be assigned."""
    return pointer.dtype(pointer, types.int64), _offset


@intrinsic
def prefetch(_: Any, pointer: Any) -> Any:
    """Ask for the 16 elements at `pointer`, which are needed soon. Any address is harmless."""

    def emit(_: Any, builder: Any, __: Any, arguments: Any) -> None:
        flag = ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, flag, flag, flag])
        hint = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        address = builder.bitcast(arguments[0], cgutils.voidptr_t)
        for line in range(0, 16 * pointer.dtype.bitwidth // 8, 64):
            operands = [builder.gep(address, [flag(line)]), flag(0), flag(3), flag(1)]
            builder.call(hint, operands)  # to read, to keep, as data

    return types.void(pointer), emit


@intrinsic
def keep_branch(_: Any) -> Any:
    """No instruction. It stops the compiler from turning its branch into arithmetic."""

    def emit(_: Any, builder: Any, __: Any, ___: Any) -> None:
        builder.asm(ir.FunctionType(ir.VoidType(), []), "", "", [], side_effect=True)

    return types.void(), emit
