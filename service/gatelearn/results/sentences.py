"""What the command line and the dashboard both say about training."""

from __future__ import annotations

from collections.abc import Iterable

from gatelearn_core.data.dataset import Dataset
from gatelearn_core.models.evaluation import Evaluation
from gatelearn_core.training.admission import is_shuffled, is_standardized
from gatelearn_core.training.preparation.defaults import MOST_ROWS_OF_AN_EXERCISE, is_table
from gatelearn_core.training.runs import Outcome, RunRow
from gatelearn_core.training.settings import Settings
from gatelearn_core.wording import brief, counted, percent

_HARDLY = 0.05  # of the guess's errors


def outcome_of(run: RunRow, settings: Settings) -> str | None:
    """An average is meant to use its whole budget, so that is no shortfall."""
    is_whole_average = settings.keep == "average" and run.outcome is Outcome.EXHAUSTED
    return "averaged" if is_whole_average else run.outcome


def needs_verdict(run: RunRow, settings: Settings) -> bool:
    """Whether the run fell short of what it set out to do."""
    return outcome_of(run, settings) in (Outcome.EXHAUSTED, Outcome.DIVERGED)


def accuracies(trained: float, held: float | None) -> str:
    on_held_out = "" if held is None else f", {percent(held)} on held-out rows"
    return f"accuracy {percent(trained)} on training rows{on_held_out}"


def preparation(dataset: Dataset, settings: Settings) -> str | None:
    """What training did that a calculation by hand would not."""
    steps = [
        *["standardized the inputs"] * is_standardized(dataset, settings),
        *["shuffled the rows"] * is_shuffled(dataset, settings),
    ]
    return f"Training {' and '.join(steps)}." if steps else None


def beside_the_guess(found: Evaluation, is_circuit: bool = False) -> str:
    answer = "the more frequent value" if is_circuit else brief(found.majority_label)
    count = counted(found.count, f"{found.rows} {'answer' if is_circuit else 'row'}")
    return (
        f"On the {count}, the accuracy is {percent(found.accuracy)}, and the balanced accuracy "
        f"{percent(found.balanced_accuracy)}. The majority guess, always {answer}, gets "
        f"{percent(found.majority_accuracy)}."
    )


def warning(found: Evaluation, settings: Settings, runs: Iterable[RunRow]) -> str | None:
    """Says so if the model is no better than the majority guess, or hardly, and what to try."""
    gain, room = found.accuracy - found.majority_accuracy, 1 - found.majority_accuracy
    if not room or gain > _HARDLY * room:
        return None
    classes = sum(recall is not None for recall in found.recall.values())
    if settings.class_weight and (found.balanced_accuracy - 1 / classes) > _HARDLY * (
        1 - 1 / classes
    ):
        return (
            "The class weights give up accuracy to find the rare classes, so judge this model by "
            f"its balanced accuracy, where the guess gets {percent(1 / classes)}."
        )
    remedy = "Try inputs that say more about the label, or combinations of them."
    if any(run.outcome is Outcome.DIVERGED for run in runs):
        remedy = "Training diverged, so lower the learning rate."
    elif not settings.class_weight and found.majority_accuracy > 1.3 / classes:
        remedy = 'To find more of the rare classes, train with class_weight="balanced".'
    elif settings.keep != "average":
        remedy = 'Train with keep="average", or try inputs that say more about the label.'
    return f"The model is {'hardly' if gain > 0 else 'no'} better than the majority guess. {remedy}"


def may_fit_noise(dataset: Dataset) -> bool:
    """Whether weights that get every row right are no goal, as they are for logic and exercises."""
    return len(dataset.inputs) > MOST_ROWS_OF_AN_EXERCISE and is_table(dataset)


def remedy_if_separable(run: RunRow, dataset: Dataset, settings: Settings) -> str:
    """For a run that fell short, although some weights get all its training rows right."""
    if run.outcome is Outcome.DIVERGED:
        return DIVERGED
    if not settings.learn_bias:  # the verdict is about a free bias
        return "It may need another bias, so train with learn_bias=True."
    if may_fit_noise(dataset):
        return (
            "Weights that get every training row right may fit the noise in those rows, and do "
            'worse on new ones. Train with keep="average", and compare on held-out rows.'
        )
    return "It has not converged yet, so give it more epochs."


DIVERGED = "Its weights grew without bound, so lower the learning rate."
