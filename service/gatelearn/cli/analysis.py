"""`gatelearn analyze`."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from gatelearn.cli.models import Module, export_to
from gatelearn.cli.options import (
    AsJson,
    DatasetArgument,
    FileOptions,
    Given,
    Key,
    TableOptions,
    connected,
    reader_options,
    with_options,
)
from gatelearn.cli.report import raise_unless_well, report
from gatelearn.cli.waiting import wait_for
from gatelearn_core.errors import InputError
from gatelearn_core.proofs.options import AnalysisOptions, check_options
from gatelearn_core.reading.loading import load
from gatelearn_core.validation import validated
from gatelearn_workers.addresses import Addresses


@with_options(options=AnalysisOptions, table=TableOptions, file=FileOptions, service=Addresses)
def analyze(
    dataset: DatasetArgument,
    options: Given,
    table: Given,
    file: Given,
    service: Given,
    verilog: Annotated[Path | None, typer.Option(help="Write the gates as Verilog.")] = None,
    testbench: Annotated[Path | None, typer.Option(help="Write a self-checking testbench.")] = None,
    model: Annotated[Path | None, typer.Option(help="Write the weights as a model file.")] = None,
    module: Module = "gate",
    key: Key = None,
    as_json: AsJson = False,
) -> None:
    files = [path.resolve() for path in (verilog, testbench, model) if path and str(path) != "-"]
    if len(set(files)) < len(files):
        raise InputError("two exports would go to one file; give each its own")
    loaded = load(dataset, **table, **reader_options(file))
    check_options(loaded, validated(AnalysisOptions, options))
    with connected(service) as client:
        job = client.analyze(loaded, key=key, **options)
        wait_for(job)
        raise_unless_well(job)
        report(job, as_json)
        for what, path in (("verilog", verilog), ("testbench", testbench), ("model", model)):
            if path:
                export_to(path, job, what, module)
