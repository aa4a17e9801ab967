"""A training job's results, for people and as JSON."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from gatelearn.cli import screen
from gatelearn.cli.screen import say, share
from gatelearn.client.job import Job
from gatelearn_core.data.dataset import Dataset
from gatelearn_core.proofs.explanation import explain, rule
from gatelearn_core.proofs.verdict import Verdict
from gatelearn_core.training.runs import Outcome, Run
from gatelearn_core.training.settings import Settings
from gatelearn_core.training.trace import Step
from gatelearn_core.training.verdicts import VERDICT_SECONDS, quick_verdicts
from gatelearn_core.wording import counted

MOST_RUNS_AS_JSON = 100
_MOST_EPOCHS_AS_JSON = 1_000_000
_MOST_LINES = 32
_MOST_EXPLAINED = 2
_MOST_TERMS = 12


def training_as_json(job: Job) -> dict[str, Any]:
    runs, best = job.runs[:MOST_RUNS_AS_JSON], job.best_runs()
    with_history = sum(run.epochs for run in runs) <= _MOST_EPOCHS_AS_JSON
    whole = len(best) == job.dataset.schema.output_count
    return {
        "accuracy": job.accuracy() if whole else None,
        "holdout_accuracy": job.holdout_accuracy() if whole else None,
        "summary": job.summary(),
        "runs": [
            run._asdict() | {"history": run.history if with_history else None} for run in runs
        ],
        "verdicts": [verdict.to_json() for _, verdict in _verdicts(job, best)],
    }


def report_training(job: Job) -> None:
    best, dataset, settings = job.best_runs(), job.dataset, Settings(**job.settings)
    if not best:
        return
    if settings.runs_per_output > 1:
        _report_sweep(job, settings)
    if dataset.schema.output_count == 1:
        _report_run(job, best[0], of_many=settings.runs_per_output > 1)
    else:
        _report_outputs(job, best)
    verdicts = _verdicts(job, best)
    for run, verdict in verdicts:
        say("\n", _advice(run, verdict, dataset, settings, len(verdicts) <= _MOST_EXPLAINED))


def _report_run(job: Job, run: Run, of_many: bool) -> None:
    name = f"Job {job.id}"
    if of_many:
        name = f"Best run ({run.activation}, learning rate {run.learning_rate:g}, seed {run.seed})"
    accuracy = _accuracy(run.accuracy, run.holdout_accuracy)
    say(f"{name}: ", run.outcome or "so far", f" after {counted(run.epochs, 'epoch')}, {accuracy}")
    formula = rule(job.dataset.features, run.weights.tolist(), run.bias, most=_MOST_TERMS)
    say(f"\n{run.output} = {run.activation}({formula})\n")
    rows, width = job.dataset.inputs.shape
    if not of_many and rows <= _MOST_LINES and width <= _MOST_TERMS and job.dataset.is_binary:
        _truth_table(job)
    if len(errors := run.history.errors):
        say(f"errors by epoch  {screen.curve(errors)}  {errors[0]:,} → {errors[-1]:,}")


def _truth_table(job: Job) -> None:
    dataset = job.dataset
    labels, predictions = dataset.labels.values, job.model().predict(dataset).tolist()
    rows = []
    for index, (inputs, predicted) in enumerate(
        zip(dataset.inputs.tolist(), predictions, strict=True)
    ):
        target = labels[int(dataset.targets[index, 0])] if dataset.cares[index, 0] else None
        rows.append([*inputs, target, predicted, "" if target in (None, predicted) else "wrong"])
    screen.table([*dataset.features, "target", "predicted", ""], rows)
    say()


def _report_outputs(job: Job, best: Sequence[Run]) -> None:
    features = job.dataset.features
    if len(best) == job.dataset.schema.output_count:
        converged = sum(run.outcome == Outcome.CONVERGED for run in best)
        accuracy = _accuracy(job.accuracy(), job.holdout_accuracy())
        say(f"Job {job.id}: {converged:,} of {len(best):,} outputs converged, {accuracy}")
    say()
    rows = (
        [
            run.output,
            run.outcome,
            f"{run.epochs:,}",
            share(run.accuracy),
            f"{run.activation}({rule(features, run.weights.tolist(), run.bias, most=5)})",
        ]
        for run in best[:_MOST_LINES]
    )
    header = ["output", "outcome", "epochs", "accuracy", "rule"]
    screen.table(header, rows, text=["output", "outcome", "rule"])
    _say_more(job, len(best), "outputs")


def _report_sweep(job: Job, settings: Settings) -> None:
    by = [
        name for name in ("activation", "learning_rate") if len(getattr(settings, name) or ()) > 1
    ]
    groups = job.summary(by)
    held = ["holdout_accuracy"] if settings.holdout else []
    rows = (
        [
            *(group[name] for name in by),
            f"{group['runs']:,}",
            share(group["converged_share"]),
            group["epochs_to_converge"] and f"{group['epochs_to_converge']:,.1f}",
            *(share(group[name]) for name in ["accuracy", *held]),
        ]
        for group in groups[:_MOST_LINES]
    )
    say(f"Job {job.id}: {job.last_seen.runs:,} runs\n")
    header = [*by, "runs", "converged", "epochs_to_converge", "accuracy", *held]
    screen.table([name.replace("_", " ") for name in header], rows, text=["activation"])
    _say_more(job, len(groups), "groups")
    say()


def _say_more(job: Job, count: int, what: str) -> None:
    if count > _MOST_LINES:
        more = f"... and {count - _MOST_LINES:,} more {what}"
        say(f"{more}; `gatelearn export {job.id} --format runs` has them all")


def _accuracy(trained: float, held: float | None) -> str:
    return f"accuracy {share(trained)}" + (
        "" if held is None else f", {share(held)} on held-out rows"
    )


def _verdicts(job: Job, best: Sequence[Run]) -> list[tuple[Run, Verdict]]:
    """A run that did not converge proves nothing, so say what can be proved in a moment."""
    stuck = [run for run in best[:_MOST_LINES] if run.outcome not in (None, Outcome.CONVERGED)]
    outputs = [job.dataset.outputs.index(run.output) for run in stuck]
    verdicts = quick_verdicts(job.dataset, Settings(**job.settings), outputs) if stuck else []
    return list(zip(stuck, verdicts, strict=True))


def _advice(run: Run, verdict: Verdict, dataset: Dataset, settings: Settings, in_full: bool) -> str:
    if run.accuracy == 1 and run.outcome == Outcome.EXHAUSTED:
        return f"{run.output} has every row right; the budget ended before a clean epoch showed it."
    if verdict.separable is None:
        return f"{run.output}: no verdict in {VERDICT_SECONDS} s; `gatelearn analyze` takes longer."
    if verdict.weights is None:
        if in_full:
            return explain(verdict, dataset)
        rows = counted(len(verdict.witness or ()), "row")
        return f"{run.output} is not linearly separable, because {rows} conflict."
    remedy = "lower --learning-rate" if run.outcome == Outcome.DIVERGED else "raise --epochs"
    if not settings.learn_bias:  # the verdict is about a free bias
        remedy = "it may need another bias, so use --learn-bias"
    weights = rule(dataset.features, verdict.weights, most=_MOST_TERMS)
    text = f"{run.output} is separable, but not yet converged: {remedy}, or take these weights:\n"
    text += f"  {weights} >= {rule([], [], verdict.threshold or 0)}"
    if len(verdict.weights) > _MOST_TERMS:
        text += "\n  (`gatelearn analyze --model FILE` saves them all)"
    return text


def report_trace(steps: Sequence[Step], dataset: Dataset, epochs: int) -> None:
    features = dataset.features
    header = ["epoch", *features, "sum", "output", "error", *(f"w[{name}]" for name in features)]
    rows = (
        [step.epoch, *step.inputs, step.sum, step.output, step.error, *step.weights, step.bias]
        for step in steps
    )
    say()
    screen.table([*header, "bias"], rows)
    if steps and steps[-1].inputs != dataset.inputs[steps[-1].row].tolist():
        say("Inputs, weights and bias are shown standardized, as training saw them.")
    if any(0 < abs(step.sum) < 1e-12 for step in steps):
        say("A tiny sum is a 0 on paper: floats round 0.1, so a tie may fall either way.")
        say("Whole numbers, halves and quarters are exact.")
    if steps and steps[-1].epoch < epochs:
        say(f"The trace shows the first {steps[-1].epoch:,} of {epochs:,} epochs.")
