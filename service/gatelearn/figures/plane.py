"""The figures of two inputs: the decision line epoch by epoch, and a verdict's picture."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import combinations, pairwise
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from gatelearn.figures.excerpt import Curve
from gatelearn.figures.figure import BLUE, GREY, ORANGE, RED, Figure, Trace, axis, label
from gatelearn_core.data.dataset import Dataset
from gatelearn_core.models.neurons import Neurons
from gatelearn_core.plugins import registry
from gatelearn_core.training.runs import RunRow

if TYPE_CHECKING:
    from gatelearn_core.proofs.verdict import Verdict

_MOST_ROWS = 600
_MOST_FRAMES = 100
_UNLISTED = {"hoverinfo": "skip", "showlegend": False, "mode": "lines"}


def boundary(
    dataset: Dataset, output: int, run: RunRow, curve: Curve, exact: bool
) -> Iterator[Figure]:
    if not (turn := registry.activation(run.activation).turning_point):
        return
    level, sign = turn
    plane, (epochs, history) = _Plane(dataset, output), curve
    names, vectors = [], []
    if history.weights is not None and history.bias is not None:
        for at in _spread(len(epochs)):
            names.append(f"epoch {epochs[at]:,}")
            vectors.append([*history.weights[at], history.bias[at]])
    if not vectors or vectors[-1] != [*run.weights, run.bias]:
        names.append("as kept")
        vectors.append([*run.weights, run.bias])
    table = np.array(vectors)
    neurons = Neurons(
        [run.activation] * len(table), table[:, :2], table[:, 2], [exact] * len(table)
    )
    wrong = neurons.respond(plane.inputs)[1] != plane.targets[:, None]
    frames: list[dict[str, Any]] = [
        {
            "name": name,
            "data": [*plane.sides(sign * (vector - [0, 0, level])), plane.rings(misses)],
        }
        for name, vector, misses in zip(names, table, wrong.T, strict=True)
    ]
    caption = f"The shaded side predicts true.{plane.note}"
    data = [*frames[-1]["data"], *plane.points()]
    moving = frames if frames[1:] else []
    yield Figure("boundary", "Decision line", caption, data, plane.layout, moving, height=19)


def proof(dataset: Dataset, verdict: Verdict) -> Iterator[Figure]:
    if dataset.schema.feature_count != 2 or verdict.separable is None:
        return
    output = verdict.position(dataset)
    plane = _Plane(dataset, output)
    if verdict.separable:
        exact: list[Any] = [*(verdict.weights or ()), -(verdict.midpoint or verdict.threshold or 0)]
        largest = max(map(abs, exact)) or 1  # the integers may be too large for a float
        caption = "This line has every true row on its shaded side, and no false one."
        marks = plane.sides(np.array([float(each / largest) for each in exact]))
    else:
        caption = "No line parts two shapes that meet."
        marks = []
        for side, colour in ((True, BLUE), (False, ORANGE)):
            rows = [row for row in verdict.witness or () if dataset.targets[row, output] == side]
            ends = dataset.inputs[[row for pair in combinations(rows, 2) for row in pair] or rows]
            marks.append(_at(ends, **_UNLISTED, line={"color": colour, "width": 3, "dash": "dash"}))
    data = [*marks, *plane.points()]
    yield Figure(
        "proof", "The proof in a picture", caption + plane.note, data, plane.layout, height=14
    )


class _Plane:
    """The rows that count for one output, in a box around them."""

    def __init__(self, dataset: Dataset, output: int) -> None:
        rows = np.flatnonzero(dataset.cares[:, output])
        self.note = (
            f" {_MOST_ROWS} of {len(rows):,} rows are shown." if rows[_MOST_ROWS:].size else ""
        )
        if self.note:
            rows = np.random.default_rng(0).choice(rows, _MOST_ROWS, replace=False)
        self.inputs, self.targets = dataset.inputs[rows], dataset.targets[rows, output]
        self._size = 22 if len(rows) <= 16 else 8
        low, high = (np.array(edge(dataset.inputs, axis=0), float) for edge in (np.min, np.max))
        with np.errstate(over="ignore"):  # inputs may be as large as a float can be
            margin = np.where(high > low, high - low, 1) * (0.4 if dataset.is_binary else 0.08)
            (left, bottom), (right, top) = (low - margin).tolist(), (high + margin).tolist()
        self._box = np.array([[left, bottom], [right, bottom], [right, top], [left, top]])
        ticks = {"zeroline": False} | ({"tickvals": [0, 1]} if dataset.is_binary else {})
        self.layout = {
            "xaxis": axis(label(dataset.features[0]), range=[left, right], **ticks),
            "yaxis": axis(label(dataset.features[1]), range=[bottom, top], **ticks),
            "showlegend": True,
        }

    def points(self) -> list[Trace]:
        """Shape as well as colour tells the two sides apart."""
        return [
            _at(
                self.inputs[self.targets == side],
                name=str(side).lower(),
                mode="markers",
                marker={"color": colour, "symbol": symbol, "size": self._size},
            )
            for side, colour, symbol in ((True, BLUE, "circle"), (False, ORANGE, "square"))
        ]

    def rings(self, wrong: NDArray[np.bool_]) -> Trace:
        ring = {"color": RED, "symbol": "circle-open", "size": 2 * self._size, "line": {"width": 3}}
        return _at(self.inputs[wrong], name="wrong", mode="markers", marker=ring, hoverinfo="skip")

    def sides(self, vector: NDArray[np.float64]) -> list[Trace]:
        """The part of the box where w·x + b > 0, and the line that bounds it."""
        region, line = [], []
        with np.errstate(all="ignore"):  # a diverged run's weights are huge
            corners = list(zip(self._box, self._box @ vector[:2] + vector[2], strict=True))
            for (here, height), (there, next_height) in pairwise([*corners, corners[0]]):
                if height > 0:
                    region.append(here)
                if (height > 0) != (next_height > 0):
                    line.append(here + (there - here) * height / (height - next_height))
                    region.append(line[-1])
        return [
            _at(region, **_UNLISTED, fill="toself", fillcolor=f"{BLUE}24", line={"width": 0}),
            _at(line, **_UNLISTED, line={"color": GREY, "width": 4}),
        ]


def _at(points: Any, **style: Any) -> Trace:
    x, y = np.reshape(points, (-1, 2)).T
    return {"x": x, "y": y, **style}


def _spread(count: int) -> list[int]:
    """Every early epoch, when the line moves most, and ever fewer of the later ones."""
    if count <= _MOST_FRAMES:
        return list(range(count))
    early = _MOST_FRAMES // 2
    return sorted({*range(early), *(round(at) - 1 for at in np.geomspace(early, count, early))})
