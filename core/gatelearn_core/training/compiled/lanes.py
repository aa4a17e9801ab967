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


def _pick(builder: Any, vector: Any, lanes: list[int]) -> Any:
    return builder.shuffle_vector(vector, vector, ir.VectorType(_INDEX, len(lanes))(lanes))


def _repeated(builder: Any, value: Any) -> Any:
    first = builder.insert_element(ir.VectorType(value.type, LANES)(None), value, _INDEX(0))
    return _pick(builder, first, [0] * LANES)


def _as_vector(builder: Any, pointer: Any, element: Any) -> Any:
    return builder.bitcast(pointer, ir.VectorType(element, LANES).as_pointer())


@intrinsic
def load(_: Any, pointer: Any, at: Any, count: Any) -> Any:
    """`pointer[at : at + count]` and then zeros. Bytes and float32 are widened, which is exact."""

    def emit(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        element = context.get_data_type(pointer.dtype)
        address = _as_vector(builder, builder.gep(arguments[0], [arguments[1]]), element)
        counts = _repeated(builder, builder.trunc(arguments[2], _INDEX))
        wanted = builder.icmp_signed("<", counts.type(list(range(LANES))), counts)
        operands = [address, _INDEX(1), wanted, ir.VectorType(element, LANES)(None)]
        kind = ir.FunctionType(operands[-1].type, [operand.type for operand in operands])
        name = f"llvm.masked.load.v{LANES}{element.intrinsic_name}.p0"
        values = builder.call(cgutils.get_or_insert_function(builder.module, kind, name), operands)
        if pointer.dtype == types.uint8:
            return builder.uitofp(values, _VECTOR)
        return builder.fpext(values, _VECTOR)

    return _lanes(pointer, types.int64, types.int64), emit


@intrinsic
def store(_: Any, pointer: Any, at: Any, values: Any) -> Any:
    """`pointer[at : at + 16] = values`."""

    def emit(_: Any, builder: Any, __: Any, arguments: Any) -> None:
        address = _as_vector(builder, builder.gep(arguments[0], [arguments[1]]), ir.DoubleType())
        builder.store(arguments[2], address, align=1)

    return types.void(pointer, types.int64, values), emit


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
