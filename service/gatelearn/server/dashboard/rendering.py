"""Renders the templates. Every value is escaped, so users' text stays text."""

from __future__ import annotations

from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any

import jinja2
from starlette.responses import HTMLResponse

from gatelearn.results import sentences
from gatelearn.server.dashboard.assets import address_of
from gatelearn.server.dashboard.contract import ROWS_IN_A_LIST
from gatelearn_core.jobs import JobInfo
from gatelearn_core.kinds import KINDS
from gatelearn_core.wording import counted, percent


def render(
    template: str, code: int = 200, headers: Mapping[str, str] | None = None, /, **values: Any
) -> HTMLResponse:
    return HTMLResponse(_TEMPLATES.get_template(template).render(values), code, headers)


def _span(seconds: float) -> str:
    for unit, size in (("d", 86_400), ("h", 3600), ("min", 60), ("s", 1)):
        if seconds >= size:
            return f"{seconds // size:,.0f} {unit}"
    return f"{1000 * max(seconds, 0):.0f} ms"


def _ago(moment: datetime) -> str:
    seconds = (datetime.now(UTC) - moment).total_seconds()
    return "just now" if seconds < 60 else f"{_span(seconds)} ago"


def _took(job: JobInfo) -> str:
    end = job.ended_at or datetime.now(UTC)
    return _span((end - job.started_at).total_seconds()) if job.started_at else ""


_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader(__package__),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.globals.update(
    asset=address_of, kinds_by_name=KINDS, page_size=ROWS_IN_A_LIST, sentences=sentences
)
_TEMPLATES.filters.update(
    percent=percent, ago=_ago, took=_took, counted=counted, grouped="{:,}".format
)
