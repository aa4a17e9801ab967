"""The defaults that depend on the dataset: the textbook's for logic, and others for tables."""

from __future__ import annotations

from typing import Any

import numpy as np

from gatelearn_core.data.dataset import Dataset
from gatelearn_core.training.settings import TEXTBOOK_EPOCHS, Settings

MOST_ROWS_OF_AN_EXERCISE = 50
_ROWS_TO_AVERAGE_OVER = 20_000
_FEWEST_EPOCHS, _MOST_EPOCHS = 10, 100


def with_defaults(dataset: Dataset, given: Settings) -> Settings:
    """The settings with these defaults written out, so that no later version changes a job."""
    by_hand = given.weights is not None or given.bias is not None
    rows = len(dataset.inputs)
    keep, standardize, shuffle = given.keep, given.standardize, given.shuffle
    if None in (keep, standardize, shuffle):  # or else the rows need no look
        whole = is_whole_truth_table(dataset)
        as_it_stands = whole or (by_hand and rows <= MOST_ROWS_OF_AN_EXERCISE)
        textbook = whole or is_listed_logic(dataset) or by_hand or given.start is not None
        keep = keep or ("best" if textbook else "average")
        if standardize is None:
            standardize = not (as_it_stands or dataset.is_binary)
        if shuffle is None:
            shuffle = not as_it_stands
    epochs = TEXTBOOK_EPOCHS
    if keep == "average":
        trained = max(1, rows - round(given.holdout * rows))
        epochs = min(max(_ROWS_TO_AVERAGE_OVER // trained, _FEWEST_EPOCHS), _MOST_EPOCHS)
    settled = {"keep": keep, "standardize": standardize, "shuffle": shuffle}
    return given.model_copy(update=settled | {"epochs": given.epochs or epochs})


def is_table(dataset: Dataset) -> bool:
    """Whether the rows are a sample, from which a model should carry over to other rows."""
    return not (is_whole_truth_table(dataset) or is_listed_logic(dataset))


def is_listed_logic(dataset: Dataset) -> bool:
    """Whether these are the rows that a circuit must get right, though not all there could be."""
    is_circuit = dataset.labels.kind == "circuit" or dataset.has_dont_cares
    return dataset.schema.is_logic or (is_circuit and dataset.is_binary)


def is_whole_truth_table(dataset: Dataset) -> bool:
    """In any coding with two values for each column, such as -1 and 1, constant columns aside."""
    inputs, rows = dataset.inputs, len(dataset.inputs)
    if rows & (rows - 1):
        return False
    if dataset.is_truth_table:
        return True
    if not _is_two_valued(inputs[:16]):  # which spares a large table the full look
        return False
    bits = inputs != inputs[0]
    varying = bits.any(axis=0)
    if rows != 2 ** int(varying.sum()) or rows == 1 or not _is_two_valued(inputs):
        return False
    return Dataset(bits[:, varying], np.arange(rows) == 0).is_truth_table


def _is_two_valued(inputs: Any) -> bool:
    return bool(((inputs == inputs.min(axis=0)) | (inputs == inputs.max(axis=0))).all())
