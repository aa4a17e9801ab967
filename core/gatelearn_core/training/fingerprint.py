"""Everything that an activation's compiled code depends on, so that an edit is never missed."""

from __future__ import annotations

import hashlib
import inspect
import sys
from collections.abc import Iterator
from types import CodeType, FunctionType, ModuleType

import numpy as np


def fingerprint(function: object) -> str:
    """A hash of the function's code, and of the constants and functions that it reaches."""
    digest = hashlib.sha256(sys.version.encode())
    for part in _parts(function, (), set()):
        digest.update(repr(part).encode())
    return digest.hexdigest()


def _parts(value: object, names: tuple[str, ...], seen: set[object]) -> Iterator[object]:
    """numba freezes globals, closures and module attributes into the code. `names` are in use."""
    value = getattr(value, "py_func", value)  # a helper that numba.njit decorates
    if isinstance(value, FunctionType | ModuleType):
        visit = (value, names if isinstance(value, ModuleType) else None)
        if visit in seen:
            yield value.__name__
            return
        seen.add(visit)
    if isinstance(value, FunctionType):
        names = tuple(name for code in _codes(value.__code__) for name in code.co_names)
        for code in _codes(value.__code__):
            constants = [each for each in code.co_consts if not inspect.iscode(each)]
            yield code.co_code, code.co_exceptiontable, code.co_names, constants
        cells = [cell.cell_contents for cell in value.__closure__ or ()]
        used = [value.__globals__.get(name) for name in names]
        yield from _parts((value.__defaults__, *cells, *used), names, seen)
    elif isinstance(value, ModuleType):
        yield value.__name__
        yield from _parts(tuple(vars(value).get(name) for name in names), names, seen)
    elif isinstance(value, tuple):
        yield getattr(value, "_fields", len(value))
        for item in value:
            yield from _parts(item, names, seen)
    elif isinstance(value, np.ndarray):
        yield value.dtype, value.shape, hashlib.sha256(value.tobytes()).digest()
    else:
        yield value  # a repr that holds an address only costs a new compilation


def _codes(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if inspect.iscode(constant):
            yield from _codes(constant)
