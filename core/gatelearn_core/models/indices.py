"""Lines up the numbered inputs of sparse rows with those of a model."""

from __future__ import annotations

from typing import Protocol

from gatelearn_core.data.schema import Schema
from gatelearn_core.data.sparse import SparseRows
from gatelearn_core.errors import InputError


class Numbering(Protocol):
    """What a sparse file's Table or Layout knows of its indices."""

    @property
    def first_index(self) -> int | None: ...

    @property
    def index_is_stated(self) -> bool: ...


def lined_up(schema: Schema, rows: SparseRows, numbering: Numbering | None) -> SparseRows:
    """The rows with the model's width. Those that come from no sparse file must have it already."""
    count = schema.feature_count
    if numbering is not None and numbering.first_index is not None:
        return rows.shifted(index_shift(schema, numbering, rows.width, count), count)
    if rows.width != count:
        raise InputError(
            f"the sparse rows have {rows.width:,} inputs, but the model needs {count:,}; "
            "code them as the training rows were coded"
        )
    return rows


def index_shift(schema: Schema, numbering: Numbering, width: int, count: int) -> int:
    """How far to the right a file's `width` inputs belong among the model's `count`."""
    ours, shift = schema.layout.first_index if schema.layout else None, 0
    if not numbering.index_is_stated:
        bases = ours, numbering.first_index
        if bases == (1, 0):
            raise InputError(
                "the indices start at 0, but the training file's at 1; "
                "set index_base=0 if index 0 is the first input",
                field="index_base",
            )
        if bases == (None, 1) and width < count:
            raise InputError(
                "no index is 0 and none is the last, so the first input may be index 0 or 1; "
                "set index_base=0 or index_base=1",
                field="index_base",
            )
        shift = int(bases == (0, 1))
    # Beyond a sparse training file's last index every input was zero, and so has no weight.
    if width > count and ours is None:
        raise InputError(
            f"the rows have {width:,} inputs, but the model needs {count:,}; drop the rest"
        )
    return shift
