"""One figure, as Plotly's JSON, and the markup that figures.js draws it into."""

from __future__ import annotations

import html
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import orjson
from markupsafe import Markup

Trace = dict[str, Any]

BLUE, ORANGE, RED, GREEN, VIOLET, GREY = (
    "#2f6fed",
    "#ec8413",
    "#e0364c",
    "#15a06e",
    "#8b5cf6",
    "#8590a3",
)
PALETTE = (BLUE, ORANGE, GREEN, VIOLET, RED, "#0ea5c4", "#d457a8", "#a08a12")

_WIDEST_LABEL = 32
_FIGURE = Markup(
    '<figure class="figure" id="figure-{name}" data-figure="{json}">'
    '<figcaption><button type="button" class="enlarge" title="Full screen" '
    'aria-label="{title}: full screen">⤢</button><b>{title}</b> <span>{caption}</span></figcaption>'
    '<div class="plot" style="min-height: {height}em{widths}" data-keep role="img" '
    'aria-label="{title}. {caption}"></div>{player}</figure>'
)
_PLAYER = Markup(
    '<div class="player" data-keep><button type="button">Play</button>'
    '<input type="range" aria-label="Epoch"><output></output></div>'
)


@dataclass(frozen=True)
class Figure:
    name: str
    title: str
    caption: str
    data: list[Trace]
    layout: dict[str, Any]
    frames: list[dict[str, Any]] = field(default_factory=list)  # each replaces the first traces
    height: int = 17  # the plot's least, in em
    widths: tuple[int, int] | None = None  # its least and most. A narrower page scrolls it

    def to_json(self) -> str:
        figure = {"data": self.data, "layout": self.layout, "frames": self.frames}
        return orjson.dumps(figure, default=np.ndarray.tolist).decode()

    def __html__(self) -> Markup:
        player = _PLAYER if self.frames else ""
        widths = "; min-width: {}em; max-width: {}em".format(*self.widths) if self.widths else ""
        return _FIGURE.format(**vars(self) | {"widths": widths}, json=self.to_json(), player=player)


def label(text: object, widest: int = _WIDEST_LABEL) -> str:
    """A user's text for Plotly, which would read tags, entities, $LaTeX$ and %{templates} in it."""
    whole = str(text)
    short = whole if len(whole) <= widest else f"{whole[: widest - 1]}…"
    return html.escape(short, quote=False).replace("%{", "&#37;{").replace("$", "&#36;")


def axis(title: str, **options: Any) -> dict[str, Any]:
    return {"title": {"text": title, "standoff": 8}, **options}
