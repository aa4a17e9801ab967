"""Sixteen doubles as one value.

`fastmath` would let the compiler choose the order of a sum, and results would then depend on the
CPU. Explicit lanes are as quick, and they have one order at every vector width.
"""

import operator
from contextlib import ExitStack
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

LANES = 16
_VECTOR = ir.VectorType(ir.DoubleType(), LANES)
_INDEX = ir.IntType(32)


class _Lanes(types.Type):
    pass


_lanes = _Lanes("Lanes")
register_model(_Lanes)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


def _define(operation: Any, instruction: str) -> None:
    type_callable(operation)(lambda _: lambda a, b: _lanes if a == b == _lanes else None)
    lower_builtin(operation, _lanes, _lanes)(
        lambda _, builder, __, operands: getattr(builder, instruction)(*operands)
    )


_define(operator.add, "fadd")
_define(operator.sub, "fsub")
_define(operator.mul, "fmul")
_define(operator.truediv, "fdiv")


def _pick(builder: Any, vector: Any, lanes: list[int]) -> Any:
    return builder.shuffle_vector(vector, vector, ir.VectorType(_INDEX, len(lanes))(lanes))


def _repeated(builder: Any, value: Any) -> Any:
    first = builder.insert_element(ir.VectorType(value.type, LANES)(None), value, _INDEX(0))
    return _pick(builder, first, [0] * LANES)


def _masked(builder: Any, action: str, element: Any, pointer: Any, at: Any, count: Any) -> Any:
    """LLVM's load or store of the first `count` lanes, as a function of its other operand."""
    vector = ir.VectorType(element, LANES)
    address = builder.bitcast(builder.gep(pointer, [at]), vector.as_pointer())
    counts = _repeated(builder, builder.trunc(count, _INDEX))
    place = [address, _INDEX(1), builder.icmp_signed("<", counts.type(list(range(LANES))), counts)]

    def call(values: Any) -> Any:
        operands, result = (
            ([*place, values], vector) if action == "load" else ([values, *place], ir.VoidType())
        )
        kind = ir.FunctionType(result, [operand.type for operand in operands])
        name = f"llvm.masked.{action}.v{LANES}{element.intrinsic_name}.p0"
        return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), operands)

    return call


@intrinsic
def load(_: Any, pointer: Any, at: Any, count: Any) -> Any:
    """`pointer[at : at + count]` and then zeros. Bytes and float32 are widened, which is exact."""

    def emit(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        element = context.get_data_type(pointer.dtype)
        values = _masked(builder, "load", element, *arguments)(ir.VectorType(element, LANES)(None))
        widen = builder.uitofp if pointer.dtype == types.uint8 else builder.fpext
        return widen(values, _VECTOR)

    return _lanes(pointer, types.int64, types.int64), emit


@intrinsic
def store(_: Any, pointer: Any, at: Any, count: Any, values: Any) -> Any:
    """`pointer[at : at + count] = values[:count]`."""

    def emit(_: Any, builder: Any, __: Any, arguments: Any) -> None:
        _masked(builder, "store", ir.DoubleType(), *arguments[:3])(arguments[3])

    return types.void(pointer, types.int64, types.int64, values), emit


@intrinsic
def repeat(_: Any, value: Any) -> Any:
    """One number in every lane."""
    return _lanes(types.float64), lambda _, builder, __, arguments: _repeated(builder, *arguments)


@intrinsic
def total(_: Any, values: Any) -> Any:
    """The sum of the lanes: the upper half is added to the lower, until one is left."""

    def emit(_: Any, builder: Any, __: Any, arguments: Any) -> Any:
        vector, lanes = arguments[0], list(range(LANES))
        while half := len(lanes) // 2:
            upper, lanes = lanes[half:], lanes[:half]
            vector = builder.fadd(_pick(builder, vector, lanes), _pick(builder, vector, upper))
        return builder.extract_element(vector, _INDEX(0))

    return types.float64(values), emit


@intrinsic
def total_in_order(_: Any, values: Any, count: Any) -> Any:
    """The sum of the first `count` lanes from left to right. The other lanes must be zero."""

    def emit(_: Any, builder: Any, __: Any, arguments: Any) -> Any:
        vector, count = arguments
        result = cgutils.alloca_once_value(builder, builder.extract_element(vector, _INDEX(0)))
        with ExitStack() as nested:
            for lane in range(1, LANES - 1):
                if lane % 2 == 0:  # adding one zero too many is cheaper than asking each time
                    nested.enter_context(
                        builder.if_then(builder.icmp_signed(">", count, count.type(lane)))
                    )
                term = builder.extract_element(vector, _INDEX(lane))
                builder.store(builder.fadd(builder.load(result), term), result)
        return builder.load(result)

    return types.float64(values, types.int64), emit
