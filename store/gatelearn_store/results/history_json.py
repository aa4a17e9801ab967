"""Histories as stored JSON: a list for each run and slice, which holds a list for each epoch."""

from __future__ import annotations

from itertools import pairwise
from typing import Any

import numpy as np
import orjson
from numpy.typing import NDArray

from gatelearn_core.training.runs import History

_NO_BRACKETS = str.maketrans("", "", "[]")


def as_json(array: NDArray[Any]) -> str:
    return orjson.dumps(np.ascontiguousarray(array), option=orjson.OPT_SERIALIZE_NUMPY).decode()


def split(text: str, ends: NDArray[Any]) -> list[str]:
    """A JSON list of lists as several, cut after each of the `ends`. One dump serves all runs."""
    if len(ends) < 2:
        return [text] * len(ends)
    closings = np.flatnonzero(np.frombuffer(text.encode(), np.uint8) == ord("]"))
    cuts = [0, *(closings[ends - 1] + 1).tolist()]
    return [f"[{text[start + 1 : stop]}]" for start, stop in pairwise(cuts)]


def joined(points: tuple[str, ...], snapshots: tuple[str, ...]) -> tuple[list[int], History]:
    """How many epochs each stored slice has, and all of them as one history."""
    lengths = [text.count("[") - 1 for text in points]
    errors, loss = _as_array(points, sum(lengths)).T
    vectors = _as_array(snapshots, sum(lengths)) if snapshots[0] else None
    return lengths, History.of(errors, loss.copy(), vectors)


def _as_array(slices: tuple[str, ...], rows: int) -> Any:
    """Several JSON lists of rows as one array, without a Python list for each row."""
    step = max(1, 10_000 * len(slices) // rows)
    texts = (",".join(slices[at : at + step]) for at in range(0, len(slices), step))
    parts = [np.array(orjson.loads(f"[{text.translate(_NO_BRACKETS)}]"), float) for text in texts]
    return np.concatenate(parts).reshape(rows, -1)
