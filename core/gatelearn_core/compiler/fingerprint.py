"""Everything that an activation's compiled code depends on, so that an edit is never missed."""

from __future__ import annotations

import hashlib
import inspect
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from types import CodeType, FunctionType, ModuleType

import numpy as np

_PLAIN = (type(None), int, float, complex, str, bytes, np.generic, np.dtype)
_LIBRARIES = ("builtins", "cmath", "math", "numpy")


class _Opaque(Exception):
    """The code uses something that cannot be looked into."""


def fingerprint(function: object) -> str | None:
    """A hash of the function, and of the constants and functions that it reaches.

    None if that cannot be told in full. Such a function is compiled anew in each process.
    """
    digest = hashlib.sha256(sys.version.encode())
    try:
        for part in _parts(function, (), set()):
            digest.update(repr(part).encode())
    except _Opaque:
        return None
    return digest.hexdigest()


def _parts(value: object, names: tuple[str, ...], seen: set[object]) -> Iterator[object]:
    """numba freezes globals, closures and module attributes into the code. `names` are in use."""
    value = getattr(value, "py_func", value)  # a helper that numba.njit decorates
    if isinstance(value, _PLAIN):
        yield value
    elif isinstance(value, tuple):
        yield getattr(value, "_fields", len(value))
        for item in value:
            yield from _parts(item, names, seen)
    elif isinstance(value, np.ndarray):
        yield value.dtype, value.shape, hashlib.sha256(value.tobytes()).digest()
    elif _is_known_by_name(value):
        yield getattr(value, "__module__", None), value.__name__  # type: ignore[attr-defined]
    elif not isinstance(value, FunctionType | ModuleType):
        raise _Opaque
    elif (visit := (value, names if inspect.ismodule(value) else None)) in seen:
        yield value.__name__
    elif isinstance(value, ModuleType):
        seen.add(visit)
        yield value.__name__
        yield from _parts(tuple(vars(value).get(name) for name in names), names, seen)
    else:
        seen.add(visit)
        yield from _function_parts(value, seen)


def _function_parts(function: FunctionType, seen: set[object]) -> Iterator[object]:
    codes = list(_codes(function.__code__))
    for code in codes:
        constants = [each for each in code.co_consts if not inspect.iscode(each)]
        yield code.co_code, code.co_exceptiontable, code.co_names, constants
    with suppress(OSError):  # a decorator's options show only in the source
        yield Path(function.__code__.co_filename).read_bytes()
    names = tuple(name for code in codes for name in code.co_names)
    cells = [cell.cell_contents for cell in function.__closure__ or ()]
    used = [function.__globals__.get(name) for name in names]
    yield from _parts((function.__defaults__, *cells, *used), names, seen)


def _is_known_by_name(value: object) -> bool:
    """What numba implements itself, and exceptions, whose names are all that compiled code has."""
    library = str(getattr(value, "__module__", "")).partition(".")[0]
    is_exception = isinstance(value, type) and issubclass(value, BaseException)
    return hasattr(value, "__name__") and (is_exception or library in _LIBRARIES)


def _codes(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if inspect.iscode(constant):
            yield from _codes(constant)
