"""The memory that Python and compiled code share.

A kernel's argument is a named tuple. Every field is eight bytes: an integer, a float, or the
address of an array whose element type the annotation gives.
"""

import ctypes
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray

# Another thread may read `beats` and set `stop` while the loop runs.
CONTROL = np.dtype(
    [
        ("raised", "i8"),  # whether the activation raised
        ("raised_at", "f8"),
        ("cursor", "i8"),  # how far the kernel has got
        ("beats", "i8"),  # grows with every step of the work
        ("stop", "i8"),  # PAUSE or ABANDON
    ]
)
PAUSE = 1  # return where the work can go on later
ABANDON = 2  # return at once, leaving results that mean nothing

INPUT = "the dataset's own type"
Inputs = Annotated[Any, INPUT]
Floats = Annotated[Any, np.dtype("f8")]
Starts = Annotated[Any, np.dtype("i8")]
Columns = Annotated[Any, np.dtype("i4")]
Bytes = Annotated[Any, np.dtype("u1")]
Control = Annotated[Any, CONTROL]

_word_at = ctypes.c_size_t.from_address
_HEADER_BYTES = object.__basicsize__


def padded(width: int) -> int:
    """The kernels read weights sixteen at a time, so zeros must follow the last."""
    return (width + 15) & -16


def address(array: NDArray[Any] | None) -> int:
    """Where an array starts. The caller keeps the array alive."""
    # numpy's C API fixes `data` as the first field after the object's header. Going through
    # `array.ctypes` for every argument would cost a quarter of a small fit.
    return 0 if array is None else _word_at(id(array) + _HEADER_BYTES).value


def aligned_zeros(size: int) -> NDArray[np.float64]:
    """Zeros that start on a cache line: a load that straddles two costs twice as much."""
    spare = np.zeros(size + 8)
    start = -address(spare) % 64 // 8
    return spare[start : start + size]
