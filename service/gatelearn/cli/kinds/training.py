"""`gatelearn train` and `gatelearn submit`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Annotated

import typer

from gatelearn.cli import screen
from gatelearn.cli.models import model_named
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
from gatelearn.cli.training_report import TrainingReport
from gatelearn.cli.waiting import wait_for
from gatelearn_core.kinds import TRAINING
from gatelearn_core.kinds.contract import Request
from gatelearn_core.reading.loading import load
from gatelearn_core.training.settings import Settings
from gatelearn_core.training.trace import Step, check_traceable
from gatelearn_core.training.trace import trace as trace_steps
from gatelearn_workers.addresses import Addresses

REPORTER = Reporter(
    lambda job: TrainingReport(job).show(), lambda job: TrainingReport(job).as_json()
)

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
    --seed 0..999 --learning-rate 0.01,0.1. --start takes a job's id or a model file."""
    # Everything is checked before a database is so much as created.
    request = _request(dataset, settings, table | reader_options(file), service)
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
            _report_trace(steps, request, job.runs[0].epochs)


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
    request = _request(dataset, settings, table | reader_options(file), service)
    with connected(service, work_here=False) as client:
        info = client.store(request, key).info()
        if as_json:
            screen.print_json(info_as_json(info))
            return
        screen.aside(info.description)
        if info.note:
            screen.aside(f"job {info.id} waits: {info.note}")
        screen.say(info.id)


def _request(dataset: str, settings: Given, options: Given, service: Given) -> Request[Settings]:
    if "start" in settings:
        settings = settings | {"start": model_named(settings["start"], service)}
    # Without options of its own, a file is read as that of a start model was.
    return TRAINING.request(load(dataset, **options) if options else dataset, settings)


def _report_trace(steps: Sequence[Step], request: Request[Settings], epochs: int) -> None:
    features = request.dataset.features
    header = ["epoch", *features, "sum", "output", "error", *(f"w[{name}]" for name in features)]
    rows = (
        [step.epoch, *step.inputs, step.sum, step.output, step.error, *step.weights, step.bias]
        for step in steps
    )
    screen.say()
    digits = "{:.15g}".format if request.options.exact else "{:.6g}".format
    screen.table([*header, "bias"], ([digits(cell + 0.0) for cell in row] for row in rows))
    if request.options.standardize:
        screen.say("Inputs, weights and bias are shown standardized, as training saw them.")
    if not request.options.exact and any(0 < abs(step.sum) < 1e-12 for step in steps):
        screen.say("A tiny sum may be 0 on paper. Give a start and a rate in short decimals.")
    if steps and steps[-1].epoch < epochs:
        screen.say(f"The trace shows the first {steps[-1].epoch:,} of {epochs:,} epochs.")
