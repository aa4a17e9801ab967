"""Compiles one kernel, for one input type and one activation, to LLVM's IR."""

import math
from collections.abc import Callable
from typing import Any, get_args

import llvmlite.binding
import numba
import numpy as np
from numba import types
from numba.extending import register_jitable

from gatelearn_core.training.compiled.jit import OPTIONS, Pointer
from gatelearn_core.training.compiled.loop import train
from gatelearn_core.training.compiled.pointers import record
from gatelearn_core.training.compiled.rule import Activate, respond
from gatelearn_core.training.compiled.survey import survey
from gatelearn_core.training.layout import INPUT, Response, Survey, Training

_KERNELS: dict[type, Any] = {Training: train, Response: respond, Survey: survey}


def compile_to_ir(
    layout: type, dtype: np.dtype[Any], function: Callable[[float], float] | None
) -> tuple[str, str]:
    """The IR, and the name of its C function, which takes the address of a `layout`."""
    llvmlite.binding.initialize_native_asmparser()  # for keep_branch
    kernel = _KERNELS[layout]
    activate = _guarded(function) if function else None
    fields = [_field_type(annotation, dtype) for annotation in layout.__annotations__.values()]

    @numba.cfunc(types.int64(types.CPointer(types.NamedTuple(fields, layout))), **OPTIONS)
    def entry(work: Pointer) -> Any:
        return kernel(work[0], activate)

    return entry.inspect_llvm(), entry.native_name


def _guarded(function: Callable[[float], float]) -> Activate:
    """Left alone, numba would print a plugin's exception and go on with 0.0."""
    compiled = numba.njit(types.float64(types.float64), no_cpython_wrapper=True)(function)
    if compiled.nopython_signatures[0].return_type == types.none:  # it can only raise
        raising = compiled
        compiled = numba.njit(lambda z: (raising(z), math.nan)[1])

    @register_jitable(forceinline=True)
    def activate(z: float, control: Pointer) -> float:
        try:
            return float(compiled(z))
        except Exception:
            report = record(control, 0)
            if not report.raised:
                report.raised, report.raised_at = 1, z
            return math.nan

    return activate  # type: ignore[no-any-return]


def _field_type(annotation: Any, dtype: np.dtype[Any]) -> Any:
    if annotation in (int, float):
        return types.float64 if annotation is float else types.int64
    element = get_args(annotation)[1]
    return types.CPointer(numba.from_dtype(dtype if element is INPUT else element))
