"""Sixteen doubles as one value.

`fastmath` would let the compiler choose the order of a sum, and results would then depend on the
CPU. Explicit lanes are as quick, and they have one order at every vector width.
"""

import operator
from typing import Any

from llvmlite import ir
from numba import types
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


def _as_vector(builder: Any, pointer: Any, element: Any) -> Any:
    return builder.bitcast(pointer, ir.VectorType(element, LANES).as_pointer())


@intrinsic
def load(_: Any, pointer: Any, at: Any) -> Any:
    """`pointer[at : at + 16]`. Bytes and float32 are widened in registers, which is exact."""

    def emit(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        element = context.get_data_type(pointer.dtype)
        address = _as_vector(builder, builder.gep(arguments[0], [arguments[1]]), element)
        values = builder.load(address, align=1)
        if pointer.dtype == types.uint8:
            return builder.uitofp(values, _VECTOR)
        return builder.fpext(values, _VECTOR)

    return _lanes(pointer, types.int64), emit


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

    def emit(_: Any, builder: Any, __: Any, arguments: Any) -> Any:
        first = builder.insert_element(_VECTOR(ir.Undefined), arguments[0], _INDEX(0))
        return _pick(builder, first, [0] * LANES)

    return _lanes(types.float64), emit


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
