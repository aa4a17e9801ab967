"""Which rows are kept out of training, and how a model does on them and on the others."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from gatelearn_core.data.dataset import Dataset
from gatelearn_core.errors import InputError
from gatelearn_core.models.evaluation import Evaluation
from gatelearn_core.models.model import Model
from gatelearn_core.randomness import splitmix
from gatelearn_core.training.settings import Settings
from gatelearn_core.wording import brief


def held_out_rows(dataset: Dataset, settings: Settings) -> NDArray[np.bool_]:
    """A mask of rows, drawn so that each class gives its share."""
    rows = len(dataset.inputs)
    held = np.zeros(rows, bool)
    if not settings.holdout:
        return held
    count = round(settings.holdout * rows)
    if not 0 < count < rows:
        raise InputError(
            f"holdout={settings.holdout} of {rows} rows leaves none to "
            f"{'train on' if count else 'score'}; change the share, or give more rows",
            field="holdout",
        )
    draws = splitmix(np.array([settings.holdout_seed], np.uint64), np.arange(rows, dtype=np.uint64))
    targets = dataset.targets
    classes = np.where(targets.any(axis=1), targets.argmax(axis=1), -1)
    by_class = np.lexsort((draws, classes))
    held[by_class[(2 * np.arange(count) + 1) * rows // (2 * count)]] = True
    return held


def evaluated(
    model: Model, dataset: Dataset, settings: Settings, rows: str | None = None
) -> Evaluation:
    """On the "training" or the "held-out" rows: by default the latter, if there are any."""
    rows = rows or ("held-out" if settings.holdout else "training")
    if rows not in ("training", "held-out"):
        raise InputError(f"rows is {brief(rows)}; choose 'training' or 'held-out'", field="rows")
    if rows == "held-out" and not settings.holdout:
        raise InputError("no rows were held out; train with holdout=0.2", field="rows")
    return model.evaluate_coded(
        dataset, held_out_rows(dataset, settings) == (rows == "held-out"), rows
    )
