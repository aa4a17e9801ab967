"""The figures of one run over its epochs."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gatelearn.figures.excerpt import Curve
from gatelearn.figures.figure import BLUE, GREY, PALETTE, VIOLET, Figure, Trace, axis, label

_MOST_POINTS = 1200  # past this, epochs are thinned and their axis is logarithmic
_MOST_MARKERS = 24


def curves(curve: Curve, features: Sequence[str]) -> Iterator[Figure]:
    epochs, history = curve
    if not len(epochs):
        return
    note = ""
    if len(epochs) < epochs[-1]:
        note = f" Drawn from {len(epochs):,} of {epochs[-1]:,} epochs."
    elif len(epochs) > _MOST_POINTS:
        note = " Thinned to its highs and lows."
    along: dict[str, Any] = {"xaxis": epoch_axis(int(epochs[-1]))}
    for name, values, colour, caption in (
        ("errors", history.errors, BLUE, "Rows that were wrong as each epoch met them."),
        ("loss", history.loss, VIOLET, "Mean squared difference of target and output."),
    ):
        area = {"fill": "tozeroy", "fillcolor": f"{colour}1f"}
        ticks = {"dtick": 1} if name == "errors" and values.max() <= 8 else {}
        top = 1.1 * float(values.max()) or 1
        layout = along | {"yaxis": axis(name, range=[-0.03 * top, top], **ticks)}
        trace = _line(name, epochs, values, colour) | area
        yield Figure(name, name.title(), caption + note, [trace], layout)
    if history.weights is not None and history.bias is not None:
        largest = np.argsort(-np.abs(history.weights[-1]), kind="stable")[: len(PALETTE)]
        lines = [
            _line(label(features[at]), epochs, history.weights[:, at], colour)
            for at, colour in zip(sorted(largest), PALETTE, strict=False)
        ]
        bias = _line("bias", epochs, history.bias, GREY)
        bias["line"]["dash"] = "dot"
        which = (
            f"The {len(lines)} largest of {len(features):,}, at" if features[len(lines) :] else "At"
        )
        caption = f"{which} the end of each epoch.{note}"
        layout = along | {"yaxis": axis("weight"), "showlegend": True}
        yield Figure(
            "weights", "Weights", caption, [*lines, bias], layout, height=16 + len(lines) // 2
        )


def epoch_axis(last: int) -> dict[str, Any]:
    if last > _MOST_POINTS:
        return axis("epoch", type="log", dtick=1)
    return axis("epoch", **({"dtick": 1} if last <= 12 else {}))


def thinned(epochs: NDArray[np.int64], values: NDArray[Any]) -> NDArray[np.intp]:
    """The positions to draw: the ends, and the least and greatest value of each stretch."""
    if len(epochs) <= _MOST_POINTS:
        return np.arange(len(epochs))
    edges = np.searchsorted(epochs, np.geomspace(1, epochs[-1], _MOST_POINTS // 2))
    kept = [0, len(epochs) - 1]
    for start, stop in pairwise(np.unique(edges)):
        kept += [start + values[start:stop].argmin(), start + values[start:stop].argmax()]
    return np.unique(kept)


def _line(name: str, epochs: NDArray[np.int64], values: NDArray[Any], colour: str) -> Trace:
    kept = thinned(epochs, values)
    few = len(kept) <= _MOST_MARKERS
    return {
        "name": name,
        "x": epochs[kept],
        "y": values[kept],
        "mode": "lines+markers" if few else "lines",
        "line": {"color": colour, "width": 3 if len(kept) <= 100 else 1.5},
        "marker": {"size": 8},
        "cliponaxis": False,
        "hovertemplate": f"epoch %{{x:,}}<br>{name}: %{{y:.6~g}}<extra></extra>",
    }
