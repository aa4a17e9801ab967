"""Turns numba's IR into machine code, and loads such code without importing numba."""

from __future__ import annotations

import functools
import hashlib
import logging
import os
from collections.abc import Callable, Iterable
from importlib.metadata import version
from pathlib import Path

import llvmlite
import llvmlite.binding as llvm

from gatelearn_core.compiler import cache

log = logging.getLogger("gatelearn.compiler")

_ENTRY = "gatelearn_kernel"
_engines: list[llvm.ExecutionEngine] = []  # an engine owns the memory of its code


def address_of(
    key: str | None, sources: Iterable[Path], compile_to_ir: Callable[[], tuple[str, str]]
) -> int:
    """The address of the C function that `compile_to_ir` makes, kept under `key`, if any."""
    source = hashlib.sha256(b"".join(map(Path.read_bytes, sources))).hexdigest()
    path = cache.path_for(f"{key} {source} {_toolchain()}")
    code = cache.read(path)
    if code is None:
        log.info("compiling for this CPU; it takes a few seconds, once")
        code, stands_alone = _machine_code(*compile_to_ir())
        if key and stands_alone:
            cache.write(path, code)
    engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), _target_machine())
    engine.add_object_file(llvm.ObjectFileRef.from_data(code))
    engine.finalize_object()
    _engines.append(engine)
    return int(engine.get_function_address(_ENTRY))


def _machine_code(ir: str, entry: str) -> tuple[bytes, bool]:
    """The object file, and whether another process can run it without numba's runtime."""
    module = llvm.parse_assembly(ir, llvm.create_context())
    for symbol in [*module.functions, *module.global_variables]:
        if symbol.name == entry:
            symbol.name = _ENTRY
        elif not symbol.is_declaration and not symbol.name.startswith("llvm."):
            symbol.linkage = "internal"
    machine = _target_machine()
    passes = llvm.create_pass_builder(machine, llvm.create_pipeline_tuning_options(speed_level=2))
    passes.getModulePassManager().run(module, passes)
    stands_alone = "numba.dynamic.globals" not in ir and all(
        symbol.name.startswith("llvm.") or symbol.name in _C_MATH
        for symbol in [*module.functions, *module.global_variables]
        if symbol.is_declaration
    )
    return machine.emit_object(module), stands_alone


_C_MATH = frozenset(
    {"exp", "exp2", "expm1", "log", "log2", "log10", "log1p", "pow", "sqrt", "cbrt", "hypot"}
    | {"fmod", "sin", "cos", "tan", "asin", "acos", "atan", "atan2", "erf", "erfc"}
    | {"sinh", "cosh", "tanh", "asinh", "acosh", "atanh"}
)


def _target_machine() -> llvm.TargetMachine:
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    target = llvm.Target.from_triple(llvm.get_process_triple())
    cpu, features = _cpu()
    relocation = "static" if target.name.startswith("x86") else "default"
    return target.create_target_machine(
        cpu, features, opt=3, reloc=relocation, codemodel="jitdefault", jit=True
    )


def _cpu() -> tuple[str, str]:
    """This CPU, unless numba's variables name another."""
    if name := os.environ.get("NUMBA_CPU_NAME"):
        return name, os.environ.get("NUMBA_CPU_FEATURES", "")
    return llvm.get_host_cpu_name(), llvm.get_host_cpu_features().flatten()


@functools.cache
def _toolchain() -> tuple[object, ...]:
    return version("numba"), llvmlite.__version__, llvm.get_process_triple(), _cpu()
