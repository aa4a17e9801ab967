"""Describes the installed plugins. A broken one gets its error, and the others work on."""

from __future__ import annotations

import inspect
from dataclasses import dataclass

from gatelearn_core import references, registry
from gatelearn_core.errors import PluginError
from gatelearn_core.readers import Reader
from gatelearn_core.training.kernels import compile_every_kernel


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
    return [
        _described(plugin, compile_all)
        for kind in registry.KINDS
        for claims in registry.installed(kind).values()
        for plugin in claims
    ]


def _described(plugin: registry.Plugin, compile_all: bool) -> PluginInfo:
    kind, name = plugin.kind, plugin.name
    usage, description, error = name, "", None
    try:
        if kind == "activation":
            function: object = registry.activation(name).function
            if compile_all:
                compile_every_kernel(name)
        elif kind == "dataset":
            function, usage = references.dataset_plugin(name)[0], references.usage(name)
        else:
            reader: Reader = registry.find(kind, name).load(Reader)
            options = [f"[{option}]" for option in reader.options if option != "expected"]
            function, usage = reader.read, " ".join([name, *reader.suffixes, *options])
        description = (inspect.getdoc(function) or "").partition("\n")[0]
    except PluginError as fault:
        error = str(fault)
    return PluginInfo(kind, name, usage, description, plugin.package, plugin.version, error)
