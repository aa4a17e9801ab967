"""A training job's results, for people and as JSON."""

from __future__ import annotations

from functools import cached_property
from typing import Any

from gatelearn.cli import screen
from gatelearn.cli.evaluation_report import show_evaluation
from gatelearn.cli.network_report import point_to_synthesis
from gatelearn.cli.screen import say, share
from gatelearn.cli.spelling import as_options
from gatelearn.client.job import Job
from gatelearn.results import sentences
from gatelearn.results.formula import formula
from gatelearn_core.models.evaluation import Evaluation
from gatelearn_core.models.model import Model
from gatelearn_core.proofs.explanation import explain, rule
from gatelearn_core.proofs.verdict import Verdict
from gatelearn_core.training.holdout import evaluated
from gatelearn_core.training.preparation.defaults import is_table
from gatelearn_core.training.runs import Outcome, Run
from gatelearn_core.training.selection import model_of
from gatelearn_core.training.settings import Settings
from gatelearn_core.training.verdicts import VERDICT_SECONDS, is_too_sparse, quick_verdicts
from gatelearn_core.wording import counted

MOST_RUNS_AS_JSON = 100
_MOST_EPOCHS_AS_JSON = 1_000_000
_MOST_LINES = 32
_MOST_EXPLAINED = 2
_MOST_TERMS = 12


class TrainingReport:
    def __init__(self, job: Job) -> None:
        self.job, self.dataset, self.best = job, job.dataset, job.best_runs()
        self.settings = Settings(**job.settings)
        self.is_whole = len(self.best) == self.dataset.schema.output_count
        self.is_sweep = self.settings.runs_per_output > 1

    def as_json(self) -> dict[str, Any]:
        runs = self.job.runs[:MOST_RUNS_AS_JSON]
        with_history = sum(run.epochs for run in runs) <= _MOST_EPOCHS_AS_JSON
        trained, held = self._accuracies if self.is_whole else (None, None)
        return {
            "accuracy": trained,
            "holdout_accuracy": held,
            "evaluation": self._evaluations[-1].to_json() if self.is_whole else None,
            "summary": self.job.summary(),
            "runs": [
                run._asdict() | {"history": run.history if with_history else None} for run in runs
            ],
            "verdicts": [verdict.to_json() for _, verdict in self._verdicts()],
        }

    def show(self) -> None:
        if not self.best:
            return
        if self.is_sweep:
            self._show_sweep()
        if self.dataset.schema.output_count == 1:
            self._show_run(self.best[0])
        else:
            self._show_outputs()
        if self.is_whole and is_table(self.dataset):
            say()
            show_evaluation(self._evaluations[-1], self.dataset.labels.kind == "circuit")
            if warning := sentences.warning(self._evaluations[-1], self.settings, self.best):
                say("\n", as_options(warning))
        verdicts = self._verdicts()
        for run, verdict in verdicts:
            say("\n", self._advice(run, verdict, in_full=len(verdicts) <= _MOST_EXPLAINED))
        point_to_synthesis(self.dataset, (verdict for _, verdict in verdicts))

    @cached_property
    def _model(self) -> Model:
        source: Any = self.job.source
        return model_of(source, self.best)

    @cached_property
    def _evaluations(self) -> list[Evaluation]:
        parts = ["training", "held-out"] if self.settings.holdout else ["training"]
        return [evaluated(self._model, self.dataset, self.settings, rows) for rows in parts]

    @property
    def _accuracies(self) -> tuple[float, float | None]:
        trained, *held = self._evaluations
        return trained.accuracy, held[0].accuracy if held else None

    def _formula(self, run: Run, most: int) -> str:
        return formula(run, self.dataset.features, self.dataset, self.settings, most)

    def _show_heading(self, outcome: str) -> None:
        name, run = f"Job {self.job.id}", self.best[0]
        if self.is_sweep and (len(self.best) == 1 or self.dataset.labels.kind == "classes"):
            name = "Best run" if len(self.best) == 1 else "Best model"
            name += f" ({run.activation}, learning rate {run.learning_rate:g}, seed {run.seed})"
        trained, held = self._accuracies
        accuracy = sentences.accuracies(trained, held)
        if held is None and not is_table(self.dataset):  # logic has no other rows
            accuracy = f"accuracy {share(trained)}"
        say(f"{name}: {outcome}, {accuracy}")
        if preparation := sentences.preparation(self.dataset, self.settings):
            say(preparation)

    def _show_run(self, run: Run) -> None:
        outcome = sentences.outcome_of(run, self.settings) or "so far"
        span = "over" if outcome == "averaged" else "after"
        self._show_heading(f"{outcome} {span} {counted(run.epochs, 'epoch')}")
        say(f"\n{run.output} = {self._formula(run, _MOST_TERMS)}\n")
        rows, width = self.dataset.matrix.shape
        is_small = rows <= _MOST_LINES and width <= _MOST_TERMS
        is_logic = self.dataset.is_binary or not is_table(self.dataset)
        if is_small and is_logic and not self.is_sweep:
            self._show_truth_table()
        if len(errors := run.history.errors):
            say(f"errors by epoch  {screen.curve(errors)}  {errors[0]:,} → {errors[-1]:,}")

    def _show_truth_table(self) -> None:
        dataset, rows = self.dataset, []
        labels, predictions = dataset.labels.values, self._model.predict(dataset).tolist()
        for index, (inputs, predicted) in enumerate(
            zip(dataset.inputs.tolist(), predictions, strict=True)
        ):
            target = labels[int(dataset.targets[index, 0])] if dataset.cares[index, 0] else None
            rows.append(
                [*inputs, target, predicted, "" if target in (None, predicted) else "wrong"]
            )
        screen.table([*dataset.features, "target", "predicted", ""], rows)
        say()

    def _show_outputs(self) -> None:
        best, by_class = self.best, self.dataset.labels.kind == "classes"
        if self.is_whole and self.settings.keep == "average":
            self._show_heading(counted(len(best), "averaged neuron"))
        elif self.is_whole:
            converged = sum(run.outcome == Outcome.CONVERGED for run in best)
            self._show_heading(
                f"{converged:,} of {len(best):,} {'neurons' if by_class else 'outputs'} converged"
            )
        say()
        # One class against the rest says little about a classifier, so that accuracy is left out.
        rows = (
            [
                *(run.output, sentences.outcome_of(run, self.settings), f"{run.epochs:,}"),
                *([] if by_class else [share(run.accuracy)]),
                self._formula(run, most=5),
            ]
            for run in best[:_MOST_LINES]
        )
        header = (
            ["class", "outcome", "epochs"]
            if by_class
            else ["output", "outcome", "epochs", "accuracy"]
        )
        screen.table([*header, "rule"], rows, text=["class", "output", "outcome", "rule"])
        self._say_more(len(best), "outputs")

    def _show_sweep(self) -> None:
        settings = self.settings
        by = [
            name
            for name in ("activation", "learning_rate")
            if len(getattr(settings, name) or ()) > 1
        ]
        columns: dict[str, Any] = {
            name.replace("_", " "): lambda group, name=name: group[name] for name in by
        }
        columns["runs"] = lambda group: f"{group['runs']:,}"
        if settings.keep != "average":
            columns["converged"] = lambda group: share(group["converged_share"])
            columns["epochs to converge"] = lambda group: (
                group["epochs_to_converge"] and f"{group['epochs_to_converge']:,.1f}"
            )
        trained = "training accuracy" if settings.holdout or is_table(self.dataset) else "accuracy"
        columns[trained] = lambda group: share(group["accuracy"])
        if settings.holdout:
            columns["held-out accuracy"] = lambda group: share(group["holdout_accuracy"])
        groups = self.job.summary(by)
        say(f"Job {self.job.id}: {self.job.last_seen.runs:,} runs\n")
        rows = ([cell(group) for cell in columns.values()] for group in groups[:_MOST_LINES])
        screen.table(list(columns), rows, text=["activation"])
        self._say_more(len(groups), "groups")
        say()

    def _say_more(self, count: int, what: str) -> None:
        if count > _MOST_LINES:
            more = f"... and {count - _MOST_LINES:,} more {what}"
            say(f"{more}; `gatelearn export {self.job.id} --format runs` has them all")

    def _verdicts(self) -> list[tuple[Run, Verdict]]:
        """A run that did not converge proves nothing, so say what can be proved in a moment."""
        if is_too_sparse(self.dataset):
            return []
        stuck = [
            run for run in self.best[:_MOST_LINES] if sentences.needs_verdict(run, self.settings)
        ]
        outputs = [self.dataset.outputs.index(run.output) for run in stuck]
        verdicts = quick_verdicts(self.dataset, self.settings, outputs) if stuck else []
        return list(zip(stuck, verdicts, strict=True))

    def _advice(self, run: Run, verdict: Verdict, in_full: bool) -> str:
        diverged = f"{run.output} diverged. {sentences.DIVERGED}\n" * (
            run.outcome == Outcome.DIVERGED
        )
        if run.accuracy == 1 and run.outcome == Outcome.EXHAUSTED:
            return f"{run.output} has every row right; the budget ended before a clean epoch."
        if verdict.separable is None:
            remedy = "`gatelearn analyze` takes longer"
            return f"{diverged}{run.output}: no verdict in {VERDICT_SECONDS} s; {remedy}."
        if verdict.weights is None and in_full:
            return diverged + explain(verdict, self.dataset)
        if verdict.weights is None:
            rows = counted(len(verdict.witness or ()), "row")
            return f"{diverged}{run.output} is not linearly separable, because {rows} conflict."
        remedy = sentences.remedy_if_separable(run, self.dataset, self.settings)
        text = f"{run.output} is separable. {as_options(remedy)}"
        if sentences.may_fit_noise(self.dataset):
            return text
        weights = rule(self.dataset.features, verdict.weights, most=_MOST_TERMS)
        text += f" Or take these weights:\n  {weights} >= {rule([], [], verdict.threshold or 0)}"
        if len(verdict.weights) > _MOST_TERMS:
            text += "\n  (`gatelearn analyze --model FILE` saves them all)"
        return text
