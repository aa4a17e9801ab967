"""`gatelearn plugins`."""

from __future__ import annotations

from typing import Annotated

import typer

from gatelearn.cli import screen
from gatelearn.cli.options import AsJson
from gatelearn.plugin_list import plugin_list


def plugins(
    compile_all: Annotated[
        bool,
        typer.Option(
            "--compile", help="Compile every activation and the search now; fail if a plugin does."
        ),
    ] = False,
    as_json: AsJson = False,
) -> int:
    found = plugin_list(compile_all=compile_all)
    if as_json:
        screen.print_json(found)
    else:
        header = ["kind", "usage", "package", "version", "description"]
        rows = (
            [each.kind, each.usage, each.package, each.version, each.error or each.description]
            for each in found
        )
        screen.table(header, rows, text=header)
    return int(compile_all and any(each.error for each in found))
