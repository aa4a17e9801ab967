"""Sixty-four rows at once: their bits as one integer, a word, and their sums as one vector.

The sums are float32, which holds integers up to 2^24 exactly. As in `lanes`, every operation has
one order on every CPU.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model

ROWS = 64
_VECTOR = ir.VectorType(ir.FloatType(), ROWS)
_INDEX, _WORD = ir.IntType(32), ir.IntType(ROWS)


class _Sums(types.Type):
    pass


_sums = _Sums("Sums")
register_model(_Sums)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


def _emitting(signature: Any, emit: Callable[..., Any]) -> Any:
    return signature, lambda _, builder, __, operands: emit(builder, *operands)


def _larger(builder: Any, a: Any, b: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", a, b), a, b)


def _folding(combine: Callable[..., Any]) -> Any:
    """Combines one half of the rows with the other, again and again, until one is left."""

    def emit(builder: Any, vector: Any) -> Any:
        while half := vector.type.count // 2:
            picks = (ir.VectorType(_INDEX, half)([*range(at, at + half)]) for at in (0, half))
            vector = combine(builder, *(builder.shuffle_vector(vector, vector, p) for p in picks))
        return builder.fpext(builder.extract_element(vector, _INDEX(0)), ir.DoubleType())

    return _emitting(types.float64(_sums), emit)


def _vector_at(builder: Any, pointer: Any, word: Any) -> Any:
    return builder.gep(builder.bitcast(pointer, _VECTOR.as_pointer()), [word])


@intrinsic
def popcount(_: Any, word: Any) -> Any:
    return _emitting(types.int64(types.int64), ir.IRBuilder.ctpop)


@intrinsic
def lowest_bit(_: Any, word: Any) -> Any:
    """The position of the lowest bit that is set, or 64."""
    return _emitting(
        types.int64(types.int64), lambda builder, word: builder.cttz(word, cgutils.false_bit)
    )


@intrinsic
def square_root(_: Any, value: Any) -> Any:
    """The CPU's own, which is rounded exactly and needs no C library."""

    def emit(builder: Any, value: Any) -> Any:
        return builder.call(builder.module.declare_intrinsic("llvm.sqrt", [value.type]), [value])

    return _emitting(types.float64(types.float64), emit)


@intrinsic
def spread(_: Any, value: Any) -> Any:
    """One number in every row."""

    def emit(builder: Any, value: Any) -> Any:
        first = builder.insert_element(_VECTOR(None), value, _INDEX(0))
        return builder.shuffle_vector(first, first, ir.VectorType(_INDEX, ROWS)(None))

    return _emitting(_sums(types.float32), emit)


@intrinsic
def where(_: Any, word: Any, chosen: Any, other: Any) -> Any:
    """`chosen` in the rows whose bit is set, and `other` in the rest."""

    def emit(builder: Any, word: Any, chosen: Any, other: Any) -> Any:
        flags = builder.bitcast(word, ir.VectorType(cgutils.bool_t, ROWS))
        return builder.select(flags, chosen, other)

    return _emitting(_sums(types.int64, _sums, _sums), emit)


@intrinsic
def at_least(_: Any, a: Any, b: Any) -> Any:
    """The word of the rows in which a >= b."""
    return _emitting(
        types.int64(_sums, _sums),
        lambda builder, a, b: builder.bitcast(builder.fcmp_ordered(">=", a, b), _WORD),
    )


@intrinsic
def plus(_: Any, a: Any, b: Any) -> Any:
    return _emitting(_sums(_sums, _sums), ir.IRBuilder.fadd)


@intrinsic
def times(_: Any, a: Any, b: Any) -> Any:
    return _emitting(_sums(_sums, _sums), ir.IRBuilder.fmul)


@intrinsic
def larger(_: Any, a: Any, b: Any) -> Any:
    return _emitting(_sums(_sums, _sums), _larger)


@intrinsic
def sum_of(_: Any, values: Any) -> Any:
    return _folding(ir.IRBuilder.fadd)


@intrinsic
def max_of(_: Any, values: Any) -> Any:
    return _folding(_larger)


@intrinsic
def load_rows(_: Any, pointer: Any, word: Any) -> Any:
    """`pointer[64 * word : 64 * word + 64]`."""
    return _emitting(
        _sums(pointer, types.int64),
        lambda builder, *place: builder.load(_vector_at(builder, *place), align=4),
    )


@intrinsic
def store_rows(_: Any, pointer: Any, word: Any, values: Any) -> Any:
    def emit(builder: Any, pointer: Any, word: Any, values: Any) -> None:
        builder.store(values, _vector_at(builder, pointer, word), align=4)

    return _emitting(types.void(pointer, types.int64, _sums), emit)
