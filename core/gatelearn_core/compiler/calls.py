"""Functions of a large kernel, which are compiled once and called rather than inlined.

Left alone, numba optimizes each function together with all that it calls and makes machine code of
it, at every level of the calls. For a few dozen functions that takes many minutes. These are only
translated, and `machine_code` optimizes the whole kernel once.
"""

from types import SimpleNamespace
from typing import Any

import numba
from numba import types
from numba.core import compiler, typed_passes, untyped_passes
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler_machinery import PassManager
from numba.extending import models, register_jitable, register_model

from gatelearn_core.compiler.jit import OPTIONS, Function
from gatelearn_core.compiler.pointers import record

# numba's other passes serve arrays, closures and exceptions, of which these functions have none.
_PASSES = (
    untyped_passes.TranslateByteCode,
    untyped_passes.FixupArgs,
    untyped_passes.IRProcessing,
    typed_passes.NopythonTypeInference,
    typed_passes.IRLegalization,
    typed_passes.AnnotateTypes,
    typed_passes.NativeLowering,
    typed_passes.NoPythonBackend,
)
_called: set[object] = set()


def called(function: Function) -> Function:
    _called.add(function)
    wrappers = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True}
    register_jitable(pipeline_class=_Translator, **wrappers, **OPTIONS)(function)
    return function


def is_called(kernel: object) -> bool:
    return kernel in _called


def entry_of(kernel: Any, fields: dict[str, Any]) -> Any:
    """The kernel as a C function. Its fields stay in memory, so a call passes just one address."""
    layout = [(name, {"type": fields[name], "offset": 8 * at}) for at, name in enumerate(fields)]
    signature = types.int64(types.CPointer(_Fields(layout, 8 * len(fields), aligned=True)))
    cfunc = numba.cfunc(signature, pipeline_class=_Translator, **OPTIONS)
    return cfunc(lambda work: kernel(record(work, 0)))


class _Fields(types.Record):
    """A record that may hold pointers, for which numpy has no type."""

    @property
    def dtype(self) -> Any:
        return SimpleNamespace(itemsize=self.size)


register_model(_Fields)(models.RecordModel)


class _Translator(compiler.CompilerBase):
    def define_pipelines(self) -> list[PassManager]:
        pipeline = PassManager("translation")
        for each in _PASSES:
            pipeline.add_pass(each)
        pipeline.finalize()
        return [pipeline]

    def compile_extra(self, function: Any) -> Any:
        self.state.library = _Unoptimized(self.state.targetctx.codegen(), function.__qualname__)
        return super().compile_extra(function)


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
