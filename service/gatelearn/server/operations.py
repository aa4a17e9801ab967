"""The routes for load balancers and monitoring."""

from __future__ import annotations

from fastapi import APIRouter, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import PlainTextResponse

from gatelearn.server.api.answers import FAILURES, Json
from gatelearn.server.service import TheService

router = APIRouter(tags=["Operations"])


@router.get("/healthz", response_model=dict[str, bool], openapi_extra={"security": []})
async def health() -> Json:
    """Whether the server runs. It needs no token."""
    return Json({"server": True})


@router.get(
    "/readyz",
    response_model=dict[str, bool],
    responses={503: {"model": dict[str, bool], "description": "A part does not answer."}},
    openapi_extra={"security": []},
)
async def readiness(service: TheService) -> Json:
    """Whether the database and the broker answer: 503 if not. It needs no token."""
    async with service.probing:  # callers without a token must not take up every thread
        parts = await run_in_threadpool(service.readiness)
    return Json(parts, 200 if all(parts.values()) else 503)


@router.get("/metrics", response_class=PlainTextResponse, responses=FAILURES)
def metrics(request: Request) -> Response:
    """Metrics for Prometheus."""
    return Response(request.app.state.metrics.exposition(), media_type="text/plain; version=0.0.4")
