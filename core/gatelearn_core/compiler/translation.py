"""A numba pipeline that only translates a function to LLVM's IR.

Left alone, numba optimizes each function together with all that it calls and makes machine code of
it, at every level of the calls. That is most of the time of compiling, and `machine_code` optimizes
the whole kernel once anyway.
"""

from types import SimpleNamespace
from typing import Any

from numba.core import compiler, typed_passes, untyped_passes
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler_machinery import PassManager

# numba's other passes serve arrays, closures and exceptions, of which kernels have none.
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


class Translator(compiler.CompilerBase):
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
        """Inline only what asks for it. LLVM's own choices would triple its time."""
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
