"""The weight of each row, by its class."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from gatelearn_core.data.dataset import Dataset
from gatelearn_core.data.labels import positions_among
from gatelearn_core.errors import InputError
from gatelearn_core.training.holdout import held_out_rows
from gatelearn_core.training.settings import Settings
from gatelearn_core.wording import brief, listing


def row_weights(dataset: Dataset, settings: Settings) -> NDArray[np.float64] | None:
    """One list of rows for all outputs, or for a circuit a list for each of its outputs."""
    if settings.class_weight is None:
        return None
    labels, trained = dataset.labels, dataset.cares & ~held_out_rows(dataset, settings)[:, None]
    classes = dataset.targets.T.astype(np.intp, order="C")
    if labels.kind == "classes":
        classes, trained = classes.argmax(axis=0)[None], np.any(trained, axis=1)[:, None]
    if isinstance(settings.class_weight, dict):
        return _by_label(dataset, settings.class_weight)[classes]
    weights = np.empty(classes.shape)
    for of_rows, codes, counted in zip(weights, classes, trained.T, strict=True):
        counts = np.bincount(codes[counted], minlength=len(labels.values))
        of_rows[:] = (counts.sum() / np.maximum(np.count_nonzero(counts) * counts, 1))[codes]
    return weights


def _by_label(dataset: Dataset, given: dict[str, float]) -> NDArray[np.float64]:
    labels, weights = dataset.labels.values, np.ones(len(dataset.labels.values))
    for (label, weight), at in zip(
        given.items(), positions_among(labels, list(given)), strict=True
    ):
        if at is None:
            raise InputError(
                f"class_weight names {brief(label)}, which is no label of the dataset; "
                f"choose from {listing(labels)}",
                field="class_weight",
            )
        weights[at] = weight
    if not weights.any():
        raise InputError("class_weight is 0 for every class; raise one", field="class_weight")
    return weights
