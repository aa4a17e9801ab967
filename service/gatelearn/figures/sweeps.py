"""The figures of many runs."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from gatelearn.figures.curves import epoch_axis
from gatelearn.figures.excerpt import Excerpt
from gatelearn.figures.figure import (
    BLUE,
    GREEN,
    GREY,
    ORANGE,
    PALETTE,
    RED,
    Figure,
    Trace,
    axis,
    label,
)
from gatelearn_core.training.runs import Outcome, RunRow
from gatelearn_core.wording import percent

_FEWEST_RUNS_IN_A_CURVE = 5
_SHARE = {"tickformat": ".0%", "range": [-0.01, 1.02]}
_COLOURS = {"converged": GREEN, "exhausted": ORANGE, "diverged": RED}


def sweeps(excerpt: Excerpt) -> Iterator[Figure]:
    averages = excerpt.settings.keep == "average"  # which is not meant to converge
    if excerpt.run_count == 1 or (
        averages and excerpt.is_classifier and excerpt.settings.runs_per_output == 1
    ):
        return
    if not (groups := excerpt.groups):
        return
    names, by = [_name(group, excerpt.by) for group in groups], _listed(excerpt.by)
    tall: dict[str, Any] = {"height": max(12, 4 + 3 * len(groups) // 2)}
    if not (averages or by):
        yield _outcomes(groups)
    elif not averages:
        shares = [group["converged_share"] for group in groups]
        texts = [f"{group['converged']:,} of {group['runs']:,}" for group in groups]
        bars = _bars("share of runs", names, shares, texts, GREEN)
        yield Figure(
            "convergence", "Convergence", f"The runs that converged, by {by}.", *bars, **tall
        )
    if by or averages:
        rows, measure = (
            ("held-out", "holdout_accuracy")
            if excerpt.settings.holdout
            else ("training", "accuracy")
        )
        shares = [group[measure] for group in groups]
        texts = ["–" if share is None else percent(share) for share in shares]
        caption = f"On the {rows} rows, by {by}." if by else f"On the {rows} rows."
        yield Figure(
            "accuracy",
            "Accuracy",
            caption,
            *_bars("rows right", names, shares, texts, BLUE),
            **tall,
        )
    if not averages and excerpt.run_count >= _FEWEST_RUNS_IN_A_CURVE * len(groups):
        yield from _speed(excerpt)


def _outcomes(groups: list[dict[str, Any]]) -> Figure:
    counts = dict.fromkeys(_COLOURS, 0) | {str(each["outcome"]): each["runs"] for each in groups}
    shares = [count / sum(counts.values()) for count in counts.values()]
    texts = [f"{count:,}" for count in counts.values()]
    bars = _bars("share of runs", list(counts), shares, texts, list(_COLOURS.values()))
    return Figure("convergence", "Convergence", "How the runs ended.", *bars)


def _bars(
    meaning: str, names: list[str], shares: list[float], texts: list[str], colour: Any
) -> tuple[list[Trace], dict[str, Any]]:
    """A bar on a track for each share, with its name to the left and its text to the right."""
    places = list(range(len(names)))  # as categories, two names that shorten alike would merge
    bar = {"type": "bar", "orientation": "h", "y": places, "hoverinfo": "skip"}
    track = {"x": [1] * len(places), "marker": {"color": f"{GREY}26"}, "yaxis": "y2"}
    rows = {"tickvals": places, "range": [len(places) - 0.5, -0.5], "fixedrange": True}
    rows |= {"showgrid": False, "zeroline": False, "automargin": True}
    layout = {
        "xaxis": axis(meaning, **_SHARE),
        "yaxis": rows | {"ticktext": names, "overlaying": "y2"},
        "yaxis2": rows | {"ticktext": texts, "side": "right"},
        "bargap": 0.35,
    }
    return [bar | track, bar | {"x": shares, "marker": {"color": colour}}], layout


def _speed(excerpt: Excerpt) -> Iterator[Figure]:
    ended = [row for row in excerpt.sample if row.outcome]
    if not (last := max((row.epochs for row in ended if _converged(row)), default=0)):
        return
    by = excerpt.by
    while by and len({_name(group, by) for group in excerpt.groups}) > len(PALETTE):
        by = by[:-1]
    groups: dict[str, list[RunRow]] = defaultdict(list)
    for row in ended:
        groups[_name(row._asdict(), by)].append(row)
    lines = [
        _converged_by_epoch(name, rows, last, colour)
        for (name, rows), colour in zip(groups.items(), PALETTE, strict=False)
    ]
    caption = "The share of runs that had converged by each epoch."
    if len(ended) < sum(group["runs"] for group in excerpt.groups):
        caption += f" From a sample of {len(ended):,} runs."
    layout = {
        "xaxis": epoch_axis(last),
        "yaxis": axis("converged", **_SHARE),
        "showlegend": bool(by),
    }
    yield Figure("speed", "Speed", caption, lines, layout, height=15 + len(lines))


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
