"""The figures of many runs."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from gatelearn.figures.curves import epoch_axis
from gatelearn.figures.figure import GREEN, ORANGE, PALETTE, RED, Figure, Trace, axis, label
from gatelearn.figures.subject import Subject
from gatelearn_core.runs import Outcome, RunRow

_SHARE = {"tickformat": ".0%", "range": [0, 1.03]}
_COLOURS = {"converged": GREEN, "exhausted": ORANGE, "diverged": RED}


def sweeps(subject: Subject) -> Iterator[Figure]:
    if subject.run_count > 1 and subject.groups:
        yield _convergence(subject) if subject.by else _outcomes(subject.groups)
        yield from _speed(subject)


def _convergence(subject: Subject) -> Figure:
    groups = subject.groups
    names = [_name(group, subject.by) for group in groups]
    shares = [group["converged_share"] for group in groups]
    texts = [f"{group['converged']:,} of {group['runs']:,}" for group in groups]
    caption = f"The share of runs that converged, by {_listed(subject.by)}."
    return _bars(caption, names, shares, texts, GREEN)


def _outcomes(groups: list[dict[str, Any]]) -> Figure:
    counts = dict.fromkeys(_COLOURS, 0) | {str(each["outcome"]): each["runs"] for each in groups}
    shares = [count / sum(counts.values()) for count in counts.values()]
    texts = [f"{count:,}" for count in counts.values()]
    return _bars("How the runs ended.", list(counts), shares, texts, list(_COLOURS.values()))


def _bars(
    caption: str, names: list[str], shares: list[float], texts: list[str], colour: Any
) -> Figure:
    places = list(range(len(names)))  # as categories, two names that shorten alike would merge
    bars = {"type": "bar", "orientation": "h", "x": shares, "y": places, "text": texts}
    style = {"marker": {"color": colour}, "hoverinfo": "x+y", "insidetextfont": {"color": "white"}}
    layout = {
        "xaxis": axis("share of runs", **_SHARE),
        "yaxis": {"tickvals": places, "ticktext": names, "autorange": "reversed"}
        | {"showgrid": False, "zeroline": False},
        "bargap": 0.3,
    }
    return Figure("convergence", "Convergence", caption, [bars | style], layout)


def _speed(subject: Subject) -> Iterator[Figure]:
    ended = [row for row in subject.sample if row.outcome]
    if not (last := max((row.epochs for row in ended if _converged(row)), default=0)):
        return
    by = subject.by
    while by and len({_name(group, by) for group in subject.groups}) > len(PALETTE):
        by = by[:-1]
    groups: dict[str, list[RunRow]] = defaultdict(list)
    for row in ended:
        groups[_name(row._asdict(), by)].append(row)
    lines = [
        _converged_by_epoch(name, rows, last, colour)
        for (name, rows), colour in zip(groups.items(), PALETTE, strict=False)
    ]
    caption = "The share of runs that had converged by each epoch."
    if len(ended) < sum(group["runs"] for group in subject.groups):
        caption += f" From a sample of {len(ended):,} runs."
    layout = {
        "xaxis": epoch_axis(last),
        "yaxis": axis("converged", **_SHARE),
        "showlegend": bool(by),
    }
    yield Figure("speed", "Speed", caption, lines, layout)


def _converged_by_epoch(name: str, rows: list[RunRow], last: int, colour: str) -> Trace:
    taken = sorted(row.epochs for row in rows if _converged(row))
    epochs = np.unique([1, *taken, last])
    return {
        "name": name,
        "x": epochs,
        "y": np.searchsorted(taken, epochs, side="right") / len(rows),
        "mode": "lines" if last > 1 else "markers",
        "line": {"color": colour, "width": 3, "shape": "hv"},
    }


def _converged(row: RunRow) -> bool:
    return row.outcome is Outcome.CONVERGED


def _name(values: Mapping[str, Any], by: Sequence[str]) -> str:
    return " · ".join(label(values[name]) for name in by) or "all runs"


def _listed(by: Sequence[str]) -> str:
    return " and ".join(by).replace("_", " ")
