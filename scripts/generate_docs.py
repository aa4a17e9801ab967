"""Fills the generated blocks of the manual from the code: `make docs`."""

from __future__ import annotations

import inspect
import re
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import typer
from pydantic import BaseModel

import gatelearn
from gatelearn import cli, proofs, testing
from gatelearn.plugin_list import plugin_list
from gatelearn.results.contract import Results
from gatelearn.server.app import openapi
from gatelearn.server.body_limits import BodyLimits
from gatelearn_core.compiler.cache import CacheFolder
from gatelearn_core.limits import Limits
from gatelearn_core.proofs.options import AnalysisOptions
from gatelearn_core.synthesis.options import SynthesisOptions
from gatelearn_core.training.settings import Settings
from gatelearn_workers.addresses import Addresses
from gatelearn_workers.broker import QueueName
from gatelearn_workers.logs import Logging
from gatelearn_workers.policy import Policy

DOCS = Path(__file__).parents[1] / "docs"
BLOCK = re.compile(r"(<!-- generated: (.*?) -->\n).*?(<!-- end -->)", re.DOTALL)


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    cells = ([" ".join(cell.split()).replace("|", r"\|") for cell in line] for line in lines)
    return "\n".join(f"| {' | '.join(line)} |" for line in cells)


def fields(what: str, *declarations: type[BaseModel], spell: Callable[[str], str] = str) -> str:
    def default(value: Any) -> str:
        value = value[0] if isinstance(value, tuple) else value
        if type(value) in (int, float):
            return f"{value:,}".removesuffix(".0")
        return f"`{value}`" if isinstance(value, str | bool) else ""

    rows = (
        [f"`{spell(name)}`", default(field.default), field.description or ""]
        for declaration in declarations
        for name, field in declaration.model_fields.items()
    )
    return table([what, "default", "meaning"], rows)


def variables(*declarations: type[BaseModel]) -> str:
    return fields("variable", *declarations, spell=lambda name: f"GATELEARN_{name.upper()}")


def plugins(kind: str) -> str:
    found = (each for each in plugin_list() if (each.kind, each.package) == (kind, "gatelearn"))
    return table([kind, "what it is"], ([f"`{each.usage}`", each.description] for each in found))


def routes() -> str:
    rows = (
        [f"`{method.upper()} {path}`", operation["description"]]
        for path, operations in openapi()["paths"].items()
        for method, operation in operations.items()
    )
    return table(["route", "what it does"], rows)


def commands() -> str:
    root: Any = typer.main.get_command(cli.application([path.split()[0] for path in cli.COMMANDS]))
    sections, explained = [], set()
    for path in cli.COMMANDS:
        command = root
        for word in path.split():
            command = command.commands[word]
        rows, repeated, usage = [], [], f"gatelearn {path}"
        for parameter in command.params:
            name = " / ".join([*parameter.opts, *parameter.secondary_opts])
            if parameter.param_type_name == "argument":
                name = parameter.metavar
                usage += f" {name}"
            if (name, parameter.help) in explained and name.startswith("-"):
                repeated.append(f"`{parameter.opts[0]}`")
            else:
                rows.append([f"`{name}`", parameter.help])
            explained.add((name, parameter.help))
        parts = [f"### `{usage}`", " ".join(command.help.split())]
        parts += [table(["argument", "meaning"], rows)] if rows else []
        parts += [f"As above: {', '.join(repeated)}."] if repeated else []
        sections.append("\n\n".join(parts))
    return "\n\n".join(sections)


def call(name: str, function: Any) -> list[str]:
    if isinstance(function, property | cached_property):
        return [f"`{name}`", inspect.getdoc(function) or ""]
    parameters = inspect.signature(function).parameters.values()
    plain = [each.replace(annotation=each.empty) for each in parameters if each.name != "self"]
    return [f"`{name}{inspect.Signature(plain)}`", inspect.getdoc(function) or ""]


def members(owner: type) -> str:
    public = (name for name in vars(owner) if not name.startswith("_"))
    found = ((name, getattr(owner, name)) for name in public)
    rows = (
        call(name, member)
        for name, member in found
        if getattr(member, "__doc__", None) and not isinstance(member, str | bool | tuple | dict)
    )
    return table(["name", "what it does"], rows)


def functions(module: Any, names: Iterable[str]) -> str:
    return table(["name", "what it does"], (call(name, getattr(module, name)) for name in names))


BLOCKS: dict[str, Callable[[], str]] = {
    "settings": lambda: fields("setting", Settings),
    "analysis options": lambda: fields("option", AnalysisOptions),
    "synthesis options": lambda: fields("option", SynthesisOptions),
    "addresses": lambda: variables(Addresses, QueueName, CacheFolder, Logging),
    "limits": lambda: variables(Limits, BodyLimits),
    "policy": lambda: variables(Policy),
    "activations": lambda: plugins("activation"),
    "datasets": lambda: plugins("dataset"),
    "routes": routes,
    "commands": commands,
    "functions": lambda: functions(
        gatelearn, ["connect", "fit", "trace", "analyze", "synthesize", "load", "Dataset"]
    ),
    "Client": lambda: members(gatelearn.Client),
    "Job": lambda: members(gatelearn.Job),
    "Results": lambda: members(Results),
    "proofs": lambda: functions(proofs, proofs.__all__),
    "checks": lambda: functions(testing, testing.__all__),
}


def filled(text: str) -> str:
    return BLOCK.sub(lambda block: f"{block[1]}{BLOCKS[block[2]]()}\n{block[3]}", text)


if __name__ == "__main__":
    for page in DOCS.glob("*.md"):
        page.write_text(filled(page.read_text()))
