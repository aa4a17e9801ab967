"""Functions of a large kernel, which are compiled once and called rather than inlined.

Left alone, numba optimizes each function together with all that it calls and makes machine code of
it, at every level of the calls. For a few dozen functions that takes many minutes. These are only
translated, and `machine_code` optimizes the whole kernel once.
"""

from types import SimpleNamespace
from typing import Any

from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.extending import register_jitable

from gatelearn_core.compiler.jit import OPTIONS, Function


class _Unoptimized(JITCodeLibrary):
    """IR to link into a caller. It is never run on its own."""

    codegen = SimpleNamespace(set_env=lambda *_: None)

    def add_ir_module(self, module: Any) -> None:
        for function in module.functions:
            if not function.is_declaration and "alwaysinline" not in function.attributes:
                function.attributes.add("noinline")
        super().add_ir_module(module)

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True

    def get_pointer_to_function(self, _: str) -> int:
        self._ensure_finalized()
        return 0


class _Translator(Compiler):
    def compile_extra(self, function: Any) -> Any:
        self.state.library = _Unoptimized(self.state.targetctx.codegen(), function.__qualname__)
        return super().compile_extra(function)


_called: set[object] = set()


def pipeline_for(kernel: object) -> type:
    """How numba is to compile the entry of this kernel."""
    return _Translator if kernel in _called else Compiler  # type: ignore[no-any-return]


def called(function: Function) -> Function:
    _called.add(function)
    wrappers = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True}
    register_jitable(pipeline_class=_Translator, **wrappers, **OPTIONS)(function)
    return function
