"""Turns errors into answers: JSON for programs, a page for browsers."""

from __future__ import annotations

from urllib.parse import urlencode

from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import RedirectResponse, Response

from gatelearn.server.api.answers import Json
from gatelearn.server.dashboard.rendering import render
from gatelearn_core.errors import (
    Conflict,
    GatelearnError,
    InputError,
    JobNotFound,
    LimitError,
    ServiceError,
)
from gatelearn_core.validation import first_problem

HANDLED = (GatelearnError, HTTPException, RequestValidationError, ClientDisconnect, Exception)

_STATUSES = {JobNotFound: 404, Conflict: 409, InputError: 422, GatelearnError: 503}
_ROUTING = {
    404: "there is nothing at this address; /openapi.json lists the routes",
    405: "this route does not take that method; /openapi.json lists the routes",
}


def failure_response(request: Request, cause: Exception) -> Response:
    status, error = _understood(cause)
    headers = dict(getattr(cause, "headers", None) or {})
    if status == 503:
        headers["Retry-After"] = "2"
    path = request.scope["path"]
    if path.startswith("/v1/") or "text/html" not in request.headers.get("accept", ""):
        field = getattr(error, "field", None)
        described = {"type": type(error).__name__, "message": str(error), "field": field}
        return Json({"error": described}, status, headers)
    if status == 401:
        query = f"?{urlencode({'next': path})}" if path != "/" else ""
        return RedirectResponse(f"/login{query}", 303)
    return render("failure.html", status, headers, status=status, message=str(error))


def _understood(cause: Exception) -> tuple[int, GatelearnError]:
    if isinstance(cause, RequestValidationError):
        problem = first_problem(cause)
        cause = problem.error(problem.place[-1])
    if isinstance(cause, GatelearnError):
        return next(code for kind, code in _STATUSES.items() if isinstance(cause, kind)), cause
    if isinstance(cause, HTTPException):
        status = cause.status_code
        kind = LimitError if status == 413 else InputError
        return status, kind(_ROUTING.get(status, cause.detail))
    if isinstance(cause, ClientDisconnect):
        return 400, InputError("the request broke off; send it again")
    return 500, ServiceError("the server met a fault of its own; its log has the cause")
