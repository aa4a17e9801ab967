"""Query parameters: one that many routes share, and the refusal of those that a route lacks."""

from __future__ import annotations

from typing import Annotated

from fastapi import Query, Request

from gatelearn_core.errors import InputError
from gatelearn_core.wording import brief, suggestion

Position = Annotated[int, Query(ge=0, le=2**62, description="Counts from 0.")]


async def refuse_unknown(request: Request) -> None:
    """A misspelt filter would list every job, and a script might then delete them."""
    if not request.query_params:
        return
    route = request.scope["route"]
    operation = request.app.openapi()["paths"][route.path_format][request.method.lower()]
    known = [each["name"] for each in operation.get("parameters", ()) if each["in"] == "query"]
    for name in request.query_params.keys() - known:
        remedy = suggestion(name, known) if known else "this route takes none"
        raise InputError(f"unknown parameter {brief(name)}; {remedy}", field=name)
