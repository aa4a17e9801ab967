"""Kernels as Python callables. A call releases the GIL."""

from __future__ import annotations

import ctypes
import struct
import threading
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, get_type_hints

import numpy as np

from gatelearn_core.compiler.fingerprint import fingerprint
from gatelearn_core.errors import CompilerError, GatelearnError, PluginError, cause_of
from gatelearn_core.plugins import registry

Compiled = Callable[[tuple[Any, ...]], int]

_CORE = Path(__file__).parents[1]
_compiling = threading.Lock()


@dataclass(frozen=True)
class Kernel:
    """A function of one named tuple of `arguments` and an activation, which returns an integer.

    One that is marked as `called` takes no activation.

    It is named as "module:function", since importing it means importing numba. That module is
    called `compiled`, or lies in a folder of that name with the other code that it calls.
    """

    arguments: type
    function: str

    @property
    def fields(self) -> list[Any]:
        """The annotation of each argument."""
        return list(get_type_hints(self.arguments, include_extras=True).values())

    @property
    def sources(self) -> list[Path]:
        """The files that its machine code is made of."""
        own, declared = (
            _CORE.parent.joinpath(*module.split("."))
            for module in (self.function.partition(":")[0], self.arguments.__module__)
        )
        beside = own.parent.glob("*.py") if own.parent.name == "compiled" else ()
        named = (path.with_suffix(".py") for path in (own, declared, _CORE / "randomness"))
        return sorted({*named, *beside, *(_CORE / "compiler").glob("*.py")})


@cache
def compiled(
    kernel: Kernel, dtype: np.dtype[Any] | None = None, activation: str | None = None
) -> Compiled:
    """The kernel for one type of inputs and one activation. The first time may take seconds."""
    from gatelearn_core.compiler import machine_code  # LLVM is slow to import

    function = registry.activation(activation).function if activation else None

    def compile_to_ir() -> tuple[str, str]:
        from gatelearn_core.compiler import entry

        try:
            return entry.compile_to_ir(
                kernel.function, kernel.arguments, kernel.fields, dtype, function
            )
        except entry.RefusedActivation as refusal:
            raise registry.find("activation", str(activation)).fault(
                f"cannot be compiled ({refusal}); "
                "use only arithmetic, math and numba.njit helpers in it"
            ) from refusal.__cause__

    with _compiling:
        plugin = fingerprint(function)
        key = plugin and f"{kernel.function} {dtype} {plugin}"
        try:
            entry_address = machine_code.address_of(key, kernel.sources, compile_to_ir)
        except GatelearnError:
            raise
        except Exception as error:
            raise CompilerError(
                f"the compiler failed ({cause_of(error)}); unset any NUMBA_ variables, and install "
                "the versions of numba and llvmlite that gatelearn asks for"
            ) from error
    call = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_char_p)(entry_address)
    pack = struct.Struct("".join("d" if field is float else "q" for field in kernel.fields)).pack
    return lambda work: call(pack(*work))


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
