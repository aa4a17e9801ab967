"""Compiles one kernel, for one input type and one activation, to LLVM's IR."""

import math
import pkgutil
from collections.abc import Callable
from typing import Any, get_args

import llvmlite.binding
import numba
import numpy as np
from numba import types
from numba.extending import register_jitable

from gatelearn_core.compiler.arguments import INPUT
from gatelearn_core.compiler.calls import entry_of, is_called
from gatelearn_core.compiler.jit import OPTIONS, Activate, Pointer
from gatelearn_core.compiler.pointers import record
from gatelearn_core.errors import CompilerError


class RefusedActivation(Exception):
    """numba works, but not on the plugin's function."""


def compile_to_ir(
    kernel_name: str,
    arguments: Any,
    annotations: list[Any],
    dtype: np.dtype[Any] | None,
    function: Callable[[float], float] | None,
) -> tuple[str, str]:
    """The IR, and the name of its C function, which takes the address of its `arguments`."""
    if numba.config.DISABLE_JIT:
        raise CompilerError(
            "NUMBA_DISABLE_JIT is set, but gatelearn's loops must be compiled; unset it"
        )
    llvmlite.binding.initialize_native_asmparser()  # for keep_branch
    kernel = pkgutil.resolve_name(kernel_name)
    activate = _guarded(function) if function else None
    fields = [_field_type(annotation, dtype) for annotation in annotations]
    if is_called(kernel):
        entry = entry_of(kernel, dict(zip(arguments._fields, fields, strict=True)))
    else:
        signature = types.int64(types.CPointer(types.NamedTuple(fields, arguments)))
        cfunc = numba.cfunc(signature, forceinline=True, **OPTIONS)
        entry = cfunc(lambda work: kernel(work[0], activate))
    return entry.inspect_llvm(), entry.native_name


def _guarded(function: Callable[[float], float]) -> Activate:
    """Left alone, numba would print a plugin's exception and go on with 0.0."""
    jit = numba.njit(types.float64(types.float64), no_cpython_wrapper=True)
    try:
        compiled = jit(function)
    except Exception as error:
        jit(lambda z: z)  # if this fails too, the plugin is not to blame
        lines = (
            line for line in str(error).splitlines() if line.strip() and "pipeline" not in line
        )
        raise RefusedActivation(next(lines, type(error).__name__)[:200]) from error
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


def _field_type(annotation: Any, dtype: np.dtype[Any] | None) -> Any:
    if annotation in (int, float):
        return types.float64 if annotation is float else types.int64
    element = get_args(annotation)[1]
    return types.CPointer(numba.from_dtype(dtype if element is INPUT else element))
