"""The compiled kernels as Python callables. A call releases the GIL."""

from __future__ import annotations

import ctypes
import struct
import threading
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gatelearn_core import registry
from gatelearn_core.arrays import INPUT_TYPES
from gatelearn_core.errors import PluginError, cause_of
from gatelearn_core.training import machine_code
from gatelearn_core.training.fingerprint import fingerprint
from gatelearn_core.training.layout import Response, Survey, Training

Kernel = Callable[[tuple[Any, ...]], int]

_compiling = threading.Lock()
_word_at = ctypes.c_size_t.from_address
_HEADER_BYTES = object.__basicsize__


@cache
def kernel(layout: type, dtype: np.dtype[Any], activation: str | None = None) -> Kernel:
    """The kernel that takes a `layout`, compiled for one input type and one activation."""
    function = registry.activation(activation).function if activation else None

    def compile_to_ir() -> tuple[str, str]:
        from gatelearn_core.training.compiled import entry

        try:
            return entry.compile_to_ir(layout, dtype, function)
        except Exception as error:
            if activation is None:
                raise
            raise registry.find("activation", activation).fault(
                f"cannot be compiled ({_numba_cause(error)}); "
                "use only arithmetic, math and numba.njit helpers in it"
            ) from error

    with _compiling:
        source = fingerprint(function)
        key = source and f"{layout.__name__} {dtype} {source}"
        entry_address = machine_code.address_of(key, compile_to_ir)
    call = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_char_p)(entry_address)
    fields = layout.__annotations__.values()
    pack = struct.Struct("".join("d" if field is float else "q" for field in fields)).pack
    return lambda work: call(pack(*work))


def compile_every_kernel(activation: str) -> None:
    """Fill the cache, so that no job with this activation waits for the compiler."""
    for dtype in INPUT_TYPES:
        kernel(Survey, dtype)
        kernel(Training, dtype, activation)
        kernel(Response, dtype, activation)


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


def raised_by(activation: str, z: float) -> PluginError:
    """The error for an activation that raised in compiled code. Python can tell what it was."""
    try:
        registry.activation(activation).function(z)
        cause = "an exception"
    except (Exception, SystemExit) as error:
        cause = cause_of(error)
    return registry.find("activation", activation).fault(
        f"raised {cause} at z = {z!r}; repair it, or choose another activation"
    )


def _numba_cause(error: Exception) -> str:
    lines = [line for line in str(error).splitlines() if line.strip() and "pipeline" not in line]
    return (lines[0] if lines else type(error).__name__)[:200]
