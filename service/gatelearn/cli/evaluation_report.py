"""An evaluation for people: the accuracies beside the majority guess, and the confusion matrix."""

from __future__ import annotations

from gatelearn.cli import screen
from gatelearn.results import sentences
from gatelearn_core.models.evaluation import Evaluation

_MOST_CLASSES = 30


def show_evaluation(found: Evaluation, is_circuit: bool) -> None:
    screen.say(sentences.beside_the_guess(found, is_circuit), "\n")
    if len(found.labels) > _MOST_CLASSES:
        screen.say(
            f"The confusion matrix of {len(found.labels):,} classes is in the output of --json."
        )
        return
    rows = (
        [
            label,
            *(f"{count:,}" for count in counts),
            screen.share(found.recall[label]),
            screen.share(found.precision[label]),
        ]
        for label, counts in zip(found.labels, found.confusion.tolist(), strict=True)
    )
    corner = "true \\ predicted"
    screen.table([corner, *map(str, found.labels), "recall", "precision"], rows, text=[corner])
