"""Functions of a large kernel, which are compiled once and called rather than inlined."""

from types import SimpleNamespace
from typing import Any

import numba
from numba import types
from numba.extending import models, register_jitable, register_model

from gatelearn_core.compiler.jit import OPTIONS, Function
from gatelearn_core.compiler.pointers import record

_called: set[object] = set()


def called(function: Function) -> Function:
    _called.add(function)
    register_jitable(no_cfunc_wrapper=True, **OPTIONS)(function)
    return function


def is_called(kernel: object) -> bool:
    return kernel in _called


def entry_of(kernel: Any, fields: dict[str, Any]) -> Any:
    """The kernel as a C function. Its fields stay in memory, so a call passes just one address."""
    layout = [(name, {"type": fields[name], "offset": 8 * at}) for at, name in enumerate(fields)]
    signature = types.int64(types.CPointer(_Fields(layout, 8 * len(fields), aligned=True)))
    return numba.cfunc(signature, **OPTIONS)(lambda work: kernel(record(work, 0)))


class _Fields(types.Record):
    """A record that may hold pointers, for which numpy has no type."""

    @property
    def dtype(self) -> Any:
        return SimpleNamespace(itemsize=self.size)


register_model(_Fields)(models.RecordModel)
