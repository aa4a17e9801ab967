"""`gatelearn synthesize`."""

from __future__ import annotations

from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any

import orjson
import typer

from gatelearn.cli.exporting_job import run_and_export
from gatelearn.cli.models import Module
from gatelearn.cli.network_report import report_network
from gatelearn.cli.options import (
    AsJson,
    DatasetArgument,
    FileOptions,
    Given,
    Key,
    TableOptions,
    reader_options,
    with_options,
)
from gatelearn.cli.report import Reporter
from gatelearn.client.job import Job
from gatelearn_core.errors import Conflict
from gatelearn_core.export.equations import MEASURES, measured
from gatelearn_core.jobs import State
from gatelearn_core.kinds import SYNTHESIS
from gatelearn_core.reading.loading import load
from gatelearn_core.synthesis.options import SynthesisOptions
from gatelearn_workers.addresses import Addresses


@with_options(options=SynthesisOptions, table=TableOptions, file=FileOptions, service=Addresses)
def synthesize(
    dataset: DatasetArgument,
    options: Given,
    table: Given,
    file: Given,
    service: Given,
    network: Annotated[
        Path | None,
        typer.Option("--network", "--output", "-o", help="Write the network file, which is JSON."),
    ] = None,
    verilog: Annotated[Path | None, typer.Option(help="Write the gates as Verilog.")] = None,
    testbench: Annotated[Path | None, typer.Option(help="Write a self-checking testbench.")] = None,
    blif: Annotated[Path | None, typer.Option(help="Write the gates as BLIF.")] = None,
    th: Annotated[Path | None, typer.Option(help="Write the gates as a .th gate list.")] = None,
    module: Module = "gate",
    key: Key = None,
    as_json: AsJson = False,
) -> None:
    """Every input must be 0 or 1. The network is checked on every row."""
    files = {"network": network, "verilog": verilog, "testbench": testbench, "blif": blif, "th": th}
    request = SYNTHESIS.request(load(dataset, **table, **reader_options(file)), options)
    run_and_export(request, service, key, REPORTER, as_json, files, module)


def _report(job: Job) -> None:
    heading = f"Job {job.id}: " if job.last_seen.state is State.DONE else "Best so far: "
    with suppress(Conflict):  # it has none
        report_network(job.network(), heading)


def _as_json(job: Job) -> dict[str, Any]:
    try:
        network = job.network()
    except Conflict:
        return dict.fromkeys([*MEASURES, "network"])
    return measured(network) | {"network": orjson.loads(network.to_json())}


REPORTER = Reporter(_report, _as_json)
