"""What every request passes before any route sees it, so that a new route is closed too."""

from __future__ import annotations

import logging
import time
from dataclasses import dataclass

from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from gatelearn.server.access import PUBLIC_PATHS, Access
from gatelearn.server.body_limits import limited
from gatelearn.server.failures import failure_response
from gatelearn.server.metrics import Metrics

log = logging.getLogger("gatelearn.server")

_HEADERS = {
    # Plotly sets styles inline, and saves a picture through a blob.
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; connect-src 'self'; "
    "style-src 'self' 'unsafe-inline'; img-src 'self' data: blob:; form-action 'self'; "
    "base-uri 'none'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


@dataclass
class Guard:
    app: ASGIApp
    access: Access
    metrics: Metrics

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request, started, status = Request(scope), time.perf_counter(), 500

        async def answer(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status, headers = message["status"], MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        app = self.app
        try:
            if trusted := scope["path"] not in PUBLIC_PATHS:
                self.access.check(request)
            receive = limited(receive, request.headers, trusted=trusted)
        except HTTPException as refusal:
            app = failure_response(request, refusal)
        try:
            await app(scope, receive, answer)
        finally:
            seconds = time.perf_counter() - started
            self.metrics.count(scope, status, seconds)
            # Never the query or a header: a caller may have put the token there.
            level = logging.DEBUG if request.method == "GET" and status < 400 else logging.INFO
            path = scope["raw_path"][:200].decode("ascii", "replace")
            log.log(level, "%s %s %d %.0f ms", request.method, path, status, 1000 * seconds)
