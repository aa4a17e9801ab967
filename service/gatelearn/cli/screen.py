"""Prints text, tables, curves and JSON. Users' text is never taken for markup or escapes."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import orjson
from rich.console import Console
from rich.table import Table
from rich.text import Text

from gatelearn_core.wording import percent

_BARS = "▁▂▃▄▅▆▇█"
_CURVE_WIDTH = 50
_STYLES = {
    "converged": "green",
    "done": "green",
    "exhausted": "yellow",
    "cancelled": "yellow",
    "diverged": "red",
    "failed": "red",
    "wrong": "red",
}


def console() -> Console:
    # A pipe gets whole lines, however long.
    return Console(width=None if sys.stdout.isatty() else 100_000, highlight=False)


def say(*parts: object) -> None:
    """One line, or several. Words such as an outcome get their colour."""
    console().print(Text.assemble(*map(_text, parts)), soft_wrap=True)


def aside(message: str) -> None:
    """A remark that is no part of the result."""
    print(f"gatelearn: {_text(message).plain}", file=sys.stderr)


def table(
    header: Sequence[str], rows: Iterable[Sequence[object]], text: Sequence[str] = ()
) -> None:
    """Columns are set flush right, but for those named in `text`."""
    grid = Table(box=None, header_style="bold", pad_edge=False)
    for name in header:
        grid.add_column(_text(name), justify="left" if name in text else "right", overflow="fold")
    for row in rows:
        grid.add_row(*map(_text, row))
    screen = console()
    for line in screen.render_lines(grid, pad=False):
        cells = Text.assemble(*((part.text, part.style or "") for part in line))
        cells.rstrip()
        screen.print(cells, soft_wrap=True)


def curve(values: Any) -> str:
    """One bar for each value or, for many, for the mean of each stretch."""
    means = np.array(
        [part.mean() for part in np.array_split(values, min(len(values), _CURVE_WIDTH))]
    )
    heights = np.ceil(means / (means.max() or 1) * (len(_BARS) - 1))
    return "".join(_BARS[int(height)] for height in heights)


def share(value: float | None) -> str:
    return "-" if value is None else percent(value)


def as_json(result: object) -> bytes:
    options = orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_UTC_Z | orjson.OPT_APPEND_NEWLINE
    return orjson.dumps(result, default=lambda array: array.tolist(), option=options)


def print_json(result: object) -> None:
    print_bytes([as_json(result)])


def print_bytes(chunks: Iterable[bytes]) -> None:
    sys.stdout.flush()
    sys.stdout.buffer.writelines(chunks)


def _text(value: object) -> Text:
    written = (
        "-" if value is None else f"{value + 0.0:.6g}" if isinstance(value, float) else str(value)
    )
    if not written.isprintable():
        written = "".join(each if each.isprintable() or each == "\n" else "?" for each in written)
    return Text(written, style=_STYLES.get(written, ""))
