"""How well a model does on some rows, beside what guessing would get."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gatelearn_core.data.dataset import Dataset
from gatelearn_core.data.labels import Bits, Label
from gatelearn_core.data.schema import Schema

_CELLS_A_BLOCK = 2**22


@dataclass(frozen=True, eq=False)
class Evaluation:
    """With nothing to count, nothing is wrong: the accuracies are then 1."""

    rows: str  # which rows it is about: "training", "held-out" or "given"
    count: int  # of answers: a circuit gives one for each output
    accuracy: float
    majority_accuracy: float  # of always answering the most frequent label
    balanced_accuracy: float  # the mean recall of the classes that occur
    labels: tuple[Label, ...]
    precision: dict[Label, float | None]  # None for a class that is never predicted
    recall: dict[Label, float | None]  # None for a class that does not occur
    confusion: NDArray[np.int64]  # true labels by predicted labels

    @classmethod
    def of(cls, rows: str, labels: tuple[Label, ...], confusions: NDArray[np.int64]) -> Evaluation:
        """From a confusion matrix for each output of a circuit, or from a classifier's one."""
        confusion = confusions.sum(axis=0)
        count, right = int(confusion.sum()), confusion.diagonal().tolist()
        precision, recall = (
            {
                label: hits / total if total else None
                for label, hits, total in zip(
                    labels, right, confusion.sum(axis=axis).tolist(), strict=True
                )
            }
            for axis in (0, 1)
        )
        recalls = [share for share in recall.values() if share is not None]
        guessed = int(confusions.sum(axis=2).max(axis=1).sum())
        accuracies = (
            (sum(right) / count, guessed / count, sum(recalls) / len(recalls))
            if count
            else (1.0, 1.0, 1.0)
        )
        return cls(rows, count, *accuracies, labels, precision, recall, confusion)

    @property
    def majority_label(self) -> Label:
        return self.labels[int(self.confusion.sum(axis=1).argmax())]

    def to_json(self) -> dict[str, Any]:
        """Plain values. Each class's figures are lists, in the order of `labels`."""
        by_class = {name: list(getattr(self, name).values()) for name in ("precision", "recall")}
        return (
            vars(self)
            | by_class
            | {"labels": list(self.labels), "confusion": self.confusion.tolist()}
        )


def evaluate(
    schema: Schema,
    choose: Callable[[Any], NDArray[Any]],
    dataset: Dataset,
    mask: Bits | None = None,
    rows: str = "given",
) -> Evaluation:
    """Judge a model or a network, which `choose`s the position of a label for coded rows.

    A circuit gives an answer for each output, and don't-cares do not count.
    """
    size, outputs = len(schema.labels.values), schema.output_count
    by_class = schema.labels.kind == "classes"
    confusions = np.zeros((1 if by_class else outputs, size, size), np.int64)
    step = max(1, _CELLS_A_BLOCK // outputs)
    for start in range(0, len(dataset.matrix), step):
        block = slice(start, start + step)
        truth, counts = dataset.targets[block].astype(np.intp), dataset.cares[block]
        if by_class:
            truth, counts = truth.argmax(axis=1)[:, None], np.any(counts, axis=1)[:, None]
        choices = choose(dataset.matrix[block]).reshape(truth.shape)
        cells = (np.arange(len(confusions)) * size + truth) * size + choices
        counted_cells = cells[counts if mask is None else counts & mask[block, None]]
        confusions += np.bincount(counted_cells, minlength=confusions.size).reshape(
            confusions.shape
        )
    return Evaluation.of(rows, schema.labels.values, confusions)
