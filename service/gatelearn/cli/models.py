"""The commands that take results elsewhere: predict, export and plot."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Literal

import typer

from gatelearn.cli import screen
from gatelearn.cli.evaluation_report import show_evaluation
from gatelearn.cli.options import (
    AsJson,
    FileOptions,
    Given,
    JobArgument,
    connected,
    reader_options,
    with_options,
)
from gatelearn.client.job import Job
from gatelearn.client.kinds import KINDS
from gatelearn.results.network import Network, load_predictor
from gatelearn_core.errors import Conflict, InputError
from gatelearn_core.models.model import Model
from gatelearn_core.wording import counted, listing
from gatelearn_core.writing import write_file
from gatelearn_workers.addresses import Addresses

Output = Annotated[Path | None, typer.Option("--output", "-o", help="A file to write to.")]
Run = Annotated[int | None, typer.Option(help="Take the model of this run, and not the best.")]
Module = Annotated[str, typer.Option(help="The name of the module in a circuit file.")]

_FORMATS = ", ".join({name: None for kind in KINDS.values() for name in kind.job.formats})


@with_options(file=FileOptions, service=Addresses)
def predict(
    model: Annotated[
        str, typer.Argument(metavar="MODEL", help="A job's id, or a model or network file.")
    ],
    file: Given,
    service: Given,
    rows: Annotated[
        str | None, typer.Argument(metavar="[ROWS]", help="A file or a reference.")
    ] = None,
    row: Annotated[
        list[str] | None, typer.Option(help="One row, as in 1,0,1. May be repeated.")
    ] = None,
    score: Annotated[
        bool, typer.Option("--score", help="Print how many are right instead.")
    ] = False,
    evaluate: Annotated[
        bool,
        typer.Option(
            "--evaluate", help="Like --score, with the majority guess and the confusion matrix."
        ),
    ] = False,
    probabilities: Annotated[
        bool, typer.Option("--probabilities", help="Print each class's probability instead.")
    ] = False,
    run: Run = None,
    target: Annotated[str | None, typer.Option(help="For scoring: the label column.")] = None,
    unknown: Annotated[
        Literal["error", "ignore"], typer.Option(help="What to do about a word new to the model.")
    ] = "error",
    output: Output = None,
    as_json: AsJson = False,
) -> None:
    """Prints CSV, with a line for each row."""
    if bool(rows) == bool(row) or ((score or evaluate) and row):
        raise InputError("give the rows once: as a file or reference or, to predict, by --row")
    loaded, options = model_named(model, service, run), reader_options(file) | {"unknown": unknown}
    if score or evaluate:
        found = loaded.evaluate(rows, target=target, **options)
        if as_json:
            screen.print_json(found.to_json() if evaluate else {"accuracy": found.accuracy})
        elif evaluate:
            show_evaluation(found, loaded.schema.labels.kind == "circuit")
        else:
            screen.say(f"accuracy {found.accuracy:g}")
        return
    ask = loaded.probabilities if probabilities else loaded.predict
    answers = ask(rows or [line.split(",") for line in row or ()], **options)
    header = list(loaded.schema.outputs) if answers.ndim == 2 else ["prediction"]
    if probabilities and loaded.schema.labels.kind != "circuit":
        header = list(map(str, loaded.schema.labels.values))
    if as_json or (output and output.suffix.lower() == ".json"):
        named = {"columns": header, "probabilities": answers}
        _write(output, [screen.as_json(named if probabilities else {"predictions": answers})])
        return
    from gatelearn_core.export.csv import write_csv

    _write(output, write_csv(header, [list(answers.reshape(len(answers), len(header)).T)]))


def model_named(text: str, service: Given, run: int | None = None) -> Model | Network:
    if not text.isdecimal():
        if run is not None:
            raise InputError("a model file has no runs; give a job's id, or leave out --run")
        return load_predictor(text)
    with connected(service) as client:
        return _finished(client.job(text)).predictor(run)


def _finished(job: Job) -> Job:
    if not job.last_seen.state.has_ended:
        raise Conflict(
            f"job {job.id} is {job.last_seen.state}; first `gatelearn show {job.id} --wait`"
        )
    return job


@with_options(service=Addresses)
def export(
    job: JobArgument,
    service: Given,
    what: Annotated[
        str | None,
        typer.Option(
            "--format", help=f"One of {_FORMATS}. By default the output's suffix decides."
        ),
    ] = None,
    output: Output = None,
    module: Module = "gate",
    run: Run = None,
    as_json: Annotated[
        bool, typer.Option("--json", help="The model or network, which is JSON.")
    ] = False,
) -> None:
    """Runs and history are CSV. Verilog, BLIF and th come from an analysis or a synthesis."""
    with connected(service) as client:
        found = client.job(job)
        chosen = what or _format_for(found, output)
        if as_json and found.formats.get(chosen) != ".json":
            raise InputError(f"the format {chosen} is not JSON; leave out --json")
        if run is None:
            export_to(output, found, chosen, module)
        elif chosen == "model":
            _write(output, [_finished(found).model(run).to_json()])
        else:
            raise InputError(f"--run chooses a model, not {chosen}; leave it out")


def export_to(path: Path | None, job: Job, what: str, module: str) -> None:
    if job.formats.get(what, ".csv") != ".csv":  # a table may be written as far as it has got
        _finished(job)
    _write(path, job.export(what, module=module))
    if left_out := job.left_out():
        screen.aside(
            f"the {what} leaves out {counted(len(left_out), 'output')} with no single gate "
            f"({listing(left_out)}); for all outputs, use `gatelearn synthesize`"
        )


def _format_for(job: Job, path: Path | None) -> str:
    """The first format that has the path's suffix: of this job's, or else of any kind's."""
    suffix = path.suffix.lower().replace(".sv", ".v") if path else ""
    offers = [job.formats, *(kind.job.formats for kind in KINDS.values())]
    fitting = (name for formats in offers for name, usual in formats.items() if usual == suffix)
    return next(fitting, next(iter(job.formats)))


@with_options(service=Addresses)
def plot(
    job: JobArgument,
    service: Given,
    output: Output = None,
    figure: Annotated[str | None, typer.Option(help="One figure, by name.")] = None,
    run: Annotated[int | None, typer.Option(help="The run to show, if not the best.")] = None,
    as_json: AsJson = False,
) -> None:
    """The page needs no network. Without --output it is job-JOB.html."""
    with connected(service) as client:
        found = client.job(job)
        path = output or Path(f"job-{found.id}.html")
        if path.suffix.lower() not in (".html", ".htm"):
            raise InputError(f"a plot is an HTML page; write to {path.stem}.html")
        found.plot(figure, run=run).write_html(path)
    screen.print_json({"path": str(path)}) if as_json else screen.say(f"Wrote {path}")


def _write(path: Path | None, chunks: Iterable[bytes]) -> None:
    if path is None or str(path) == "-":
        screen.print_bytes(chunks)
    elif path.suffix.lower() in (".parquet", ".xlsx"):
        raise InputError(f"gatelearn writes no {path.suffix} files; write to {path.stem}.csv")
    else:
        write_file(path, chunks)
        screen.aside(f"wrote {path}")
