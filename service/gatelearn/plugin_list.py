"""Describes the installed plugins. A broken one gets its error, and the others work on."""

from __future__ import annotations

import inspect
from dataclasses import dataclass

from gatelearn_core.compiler.kernels import compiled
from gatelearn_core.data.inputs import INPUT_TYPES
from gatelearn_core.errors import PluginError
from gatelearn_core.models.neurons import RESPOND
from gatelearn_core.plugins import datasets, registry
from gatelearn_core.plugins.readers import Reader
from gatelearn_core.synthesis.arguments import SEARCH_KERNEL
from gatelearn_core.training.arguments import MEASURE, TRAIN


@dataclass(frozen=True)
class PluginInfo:
    kind: registry.Kind
    name: str
    usage: str  # the name with its arguments
    description: str
    package: str
    version: str
    error: str | None


def plugin_list(*, compile_all: bool = False) -> list[PluginInfo]:
    if compile_all:
        compiled(SEARCH_KERNEL)
    return [
        _described(plugin, compile_all)
        for kind in registry.KINDS
        for claims in registry.installed(kind).values()
        for plugin in claims
    ]


def _compile(activation: str) -> None:
    """Fill the cache, so that no job with this activation waits for the compiler."""
    for dtype in INPUT_TYPES:
        compiled(MEASURE, dtype)
        compiled(TRAIN, dtype, activation)
        compiled(RESPOND, dtype, activation)


def _described(plugin: registry.Plugin, compile_all: bool) -> PluginInfo:
    kind, name = plugin.kind, plugin.name
    usage, description, error = name, "", None
    try:
        if kind == "activation":
            function: object = registry.activation(name).function
            if compile_all:
                _compile(name)
        elif kind == "dataset":
            function, usage = datasets.dataset_plugin(name)[0], datasets.usage(name)
        else:
            reader: Reader = registry.find(kind, name).load(Reader)
            options = [f"[{option}]" for option in reader.options if option != "expected"]
            function, usage = reader.read, " ".join([name, *reader.suffixes, *options])
        description = (inspect.getdoc(function) or "").partition("\n")[0]
    except PluginError as fault:
        error = str(fault)
    return PluginInfo(kind, name, usage, description, plugin.package, plugin.version, error)
