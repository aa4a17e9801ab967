"""How the kernels' functions are handed to numba."""

from collections.abc import Callable
from typing import Any, TypeVar

from numba.extending import register_jitable

from gatelearn_core.compiler.translation import Translator
from gatelearn_core.randomness import splitmix

Function = TypeVar("Function", bound=Callable[..., Any])

# numba's pointers, records and lanes have no Python types.
Lanes = Any
Pointer = Any
Record = Any
# Takes z, and the control record in which to report that the plugin raised.
Activate = Callable[[float, Pointer], float]

# The kernels allocate nothing and raise nothing, so they need none of numba's runtime.
OPTIONS = {"_nrt": False, "error_model": "numpy", "pipeline_class": Translator}


def inlined(function: Function) -> Function:
    register_jitable(forceinline=True, no_cfunc_wrapper=True, **OPTIONS)(function)
    return function


inlined(splitmix)  # its own module must not import numba
