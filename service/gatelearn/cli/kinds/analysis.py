"""`gatelearn analyze`, and verdicts for people."""

from __future__ import annotations

from collections import Counter
from pathlib import Path
from typing import Annotated, Any

import typer

from gatelearn.cli import screen
from gatelearn.cli.exporting_job import run_and_export
from gatelearn.cli.models import Module
from gatelearn.cli.network_report import point_to_synthesis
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
from gatelearn_core.data.dataset import Dataset
from gatelearn_core.kinds import ANALYSIS
from gatelearn_core.proofs.directions import both_directions
from gatelearn_core.proofs.explanation import explain, rule, witness_lines
from gatelearn_core.proofs.options import AnalysisOptions
from gatelearn_core.proofs.verdict import Verdict
from gatelearn_core.reading.loading import load
from gatelearn_workers.addresses import Addresses

_MOST_EXPLAINED = 4
_MOST_LISTED = 64
_WORDS = {True: "separable", False: "not separable", None: "undecided"}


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
    files = {"verilog": verilog, "testbench": testbench, "model": model}
    request = ANALYSIS.request(load(dataset, **table, **reader_options(file)), options)
    run_and_export(request, service, key, REPORTER, as_json, files, module)


def _report(job: Job) -> None:
    verdicts, dataset = job.verdicts, job.dataset
    if len(verdicts) <= _MOST_EXPLAINED:
        for verdict in verdicts:
            screen.say("\n", explain(verdict, dataset))
    else:
        _table(verdicts, dataset)
    point_to_synthesis(dataset, verdicts)


def _table(verdicts: list[Verdict], dataset: Dataset) -> None:
    screen.say()
    header = ["output", "verdict", "yield", "proof"]
    screen.table(header, (_row(each, dataset) for each in verdicts[:_MOST_LISTED]), text=header)
    counts = Counter(verdict.separable for verdict in verdicts)
    tally = ", ".join(f"{counts[kind]:,} {word}" for kind, word in _WORDS.items() if counts[kind])
    screen.say(f"\n{len(verdicts):,} outputs: {tally}. --json gives every proof in full.")


def _row(verdict: Verdict, dataset: Dataset) -> list[object]:
    proof = ""
    if verdict.weights is not None:
        proof = (
            f"{rule(dataset.features, verdict.weights)} >= {rule([], [], verdict.threshold or 0)}"
        )
        proof += " (minimal)" if verdict.minimal else ""
    elif verdict.witness:
        rows, word = list(verdict.witness), "row"
        if dataset.is_binary and len(dataset.features) <= 32:  # a designer knows a row by its bits
            shown = ["".join(str(int(bit)) for bit in dataset.inputs[row]) for row in rows[:6]]
        else:
            shown, word = [str(dataset.row_number(row)) for row in rows[:6]], dataset.row_word
        proof = f"{word}s {', '.join(shown)}{'...' if rows[6:] else ''} conflict"
        if found := both_directions(dataset, verdict.position(dataset), rows):
            proof += f"; {dataset.features[found.input]} acts in both directions"
    return [verdict.output, _WORDS[verdict.separable], screen.share(verdict.noise_yield), proof]


def _as_json(job: Job) -> dict[str, Any]:
    verdicts = job.verdicts
    dataset = job.dataset if any(each.witness for each in verdicts) else None
    written = (
        each.to_json() | (witness_lines(each, dataset) if dataset else {}) for each in verdicts
    )
    return {"verdicts": list(written)}


REPORTER = Reporter(_report, _as_json)
