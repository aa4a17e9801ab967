"""Refuses query parameters that a route does not have."""

from __future__ import annotations

from fastapi import Request

from gatelearn_core.errors import InputError
from gatelearn_core.wording import brief, suggestion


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
