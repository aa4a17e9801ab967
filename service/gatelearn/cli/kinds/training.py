"""`gatelearn train` and `gatelearn submit`."""

from __future__ import annotations

from typing import Annotated

import typer

from gatelearn.cli import screen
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
from gatelearn.cli.report import Reporter, info_as_json, raise_unless_well, report
from gatelearn.cli.training_report import report_trace, report_training, training_as_json
from gatelearn.cli.waiting import wait_for
from gatelearn_core.kinds import TRAINING
from gatelearn_core.reading.loading import load
from gatelearn_core.training.settings import Settings
from gatelearn_core.training.trace import check_traceable
from gatelearn_core.training.trace import trace as trace_steps
from gatelearn_workers.addresses import Addresses

REPORTER = Reporter(report_training, training_as_json)

_with_job_options = with_options(
    settings=Settings, table=TableOptions, file=FileOptions, service=Addresses
)


@_with_job_options
def train(
    dataset: DatasetArgument,
    settings: Given,
    table: Given,
    file: Given,
    service: Given,
    key: Key = None,
    trace: Annotated[bool, typer.Option("--trace", help="Show a small run row by row.")] = False,
    as_json: AsJson = False,
) -> None:
    """Activation, learning rate and seed take lists, which make a sweep:
    --seed 0..999 --learning-rate 0.01,0.1"""
    # Everything is checked before a database is so much as created.
    request = TRAINING.request(load(dataset, **table, **reader_options(file)), settings)
    admitted = request.dataset, request.options
    if trace:
        check_traceable(*admitted)
    with connected(service) as client:
        job = client.store(request, key)
        wait_for(job)
        raise_unless_well(job)
        steps = trace_steps(*admitted) if trace else []
        report(
            job,
            REPORTER,
            as_json,
            **({"trace": [step._asdict() for step in steps]} if trace else {}),
        )
        if trace and not as_json:
            report_trace(steps, request.dataset, job.runs[0].epochs)


@_with_job_options
def submit(
    dataset: DatasetArgument,
    settings: Given,
    table: Given,
    file: Given,
    service: Given,
    key: Key = None,
    as_json: AsJson = False,
) -> None:
    """A worker does the job, or `gatelearn show JOB --wait` where there is no broker or server."""
    request = TRAINING.request(load(dataset, **table, **reader_options(file)), settings)
    with connected(service, work_here=False) as client:
        info = client.store(request, key).info()
        if as_json:
            screen.print_json(info_as_json(info))
            return
        screen.aside(info.description)
        if info.note:
            screen.aside(f"job {info.id} waits: {info.note}")
        screen.say(info.id)
