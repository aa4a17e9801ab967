"""The figures of a job, written once for the dashboard, notebooks and `gatelearn plot`."""

from __future__ import annotations

import os
import uuid
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from importlib.resources import files
from typing import Any

import orjson
from markupsafe import Markup

from gatelearn.figures import plane
from gatelearn.figures.curves import curves
from gatelearn.figures.excerpt import Excerpt
from gatelearn.figures.figure import Figure
from gatelearn.figures.network import network_figure
from gatelearn.figures.sweeps import sweeps
from gatelearn_core.errors import InputError, UnknownPlugin
from gatelearn_core.proofs.verdict import VerdictSource
from gatelearn_core.synthesis.network import Network
from gatelearn_core.training.runs import RunRow, RunSource
from gatelearn_core.training.selection import exact_runs
from gatelearn_core.wording import brief, listing, suggestion
from gatelearn_core.writing import write_file

NEEDS = {
    "convergence": "a sweep with ended runs",
    "accuracy": "ended runs of a few activations, learning rates or outputs",
    "speed": "a sweep of many runs, of which some converged",
    "boundary": "a training job on two inputs",
    "errors": "a run with an epoch",
    "loss": "a run with an epoch",
    "weights": "a run trained with record_weights",
    "proof": "a verdict of an analysis on two inputs",
    "network": "a synthesis",
}

_FRAGMENT = Markup(
    '<style>{style}</style><div class="figures" id="{id}">{figures}</div>'
    "<script>{plotly}</script><script>{script}\n"
    'drawFigures(document.getElementById("{id}"));</script>'
)
_PAGE = Markup(
    '<!doctype html><html lang="en"><meta charset="utf-8"><title>gatelearn</title>'
    '<meta name="viewport" content="width=device-width, initial-scale=1">'
    '<body style="font-family: system-ui, sans-serif; margin: 2rem">{}</body></html>\n'
)


class Figures(Mapping[str, Any]):
    """Shows in a notebook with no network. By name, it gives Plotly figures to work on."""

    def __init__(self, figures: Iterable[Figure]) -> None:
        self._figures = {figure.name: figure for figure in figures}

    def __getitem__(self, name: str) -> Any:
        from plotly.graph_objects import Figure as PlotlyFigure

        figure = self._figures[name]
        return PlotlyFigure(orjson.loads(figure.to_json())).update_layout(title=figure.title)

    def __iter__(self) -> Iterator[str]:
        return iter(self._figures)

    def __len__(self) -> int:
        return len(self._figures)

    def __repr__(self) -> str:
        return f"<Figures: {', '.join(self)}>"

    def write_html(self, path: str | os.PathLike[str]) -> None:
        """Write one page that holds all that it needs."""
        write_file(path, [_PAGE.format(self._repr_html_()).encode()])

    def _repr_html_(self) -> str:
        names = {"style": "figures.css", "script": "figures.js", "plotly": "plotly.js"}
        return _FRAGMENT.format(
            **{part: Markup(asset(name)) for part, name in names.items()},
            id=f"figures-{uuid.uuid4().hex}",
            figures=Markup().join(self._figures.values()),
        )


def plot_training(source: RunSource, figure: str | None, run: int | None) -> Figures:
    excerpt = Excerpt(source)
    return chosen([*sweeps(excerpt), *of_run(excerpt, excerpt.run(run))], figure)


def plot_analysis(source: VerdictSource, figure: str | None, output: int | None) -> Figures:
    verdict = source.verdicts(output or 0, 1).get(output or 0)
    return chosen([*plane.proof(source.dataset(), verdict)] if verdict else [], figure)


def plot_network(network: Network, figure: str | None) -> Figures:
    return chosen([network_figure(network)], figure)


def chosen(drawn: Sequence[Figure], figure: str | None) -> Figures:
    """All the figures that apply, or the named one."""
    if figure is not None and figure not in list(NEEDS):
        remedy = suggestion(str(figure), NEEDS)
        raise InputError(f"unknown figure {brief(figure)}; {remedy}", field="figure")
    if named := [each for each in drawn if figure in (None, each.name)]:
        return Figures(named)
    others = [each.name for each in drawn]
    remedy = f"choose from {listing(others)}" if others else "plot another job"
    if figure is None:
        raise InputError("this job has no figure; plot training, or an analysis of two inputs")
    raise InputError(f"the figure {figure!r} needs {NEEDS[figure]}; {remedy}", field="figure")


def of_run(excerpt: Excerpt, run: RunRow) -> Iterator[Figure]:
    curve = excerpt.curve(run)
    if excerpt.schema.feature_count == 2 and excerpt.dataset:
        with suppress(UnknownPlugin):  # only the workers need have the activation
            (exact,) = exact_runs(excerpt.dataset, excerpt.settings, [run])
            yield from plane.boundary(excerpt.dataset, excerpt.output_of(run), run, curve, exact)
    yield from curves(curve, excerpt.schema.features)


def asset(name: str) -> str:
    """figures.css, figures.js, or plotly.js as the plotly package has it."""
    if name == "plotly.js":
        from plotly.offline import get_plotlyjs

        return str(get_plotlyjs())
    return files(__name__).joinpath(name).read_text(encoding="utf-8")
