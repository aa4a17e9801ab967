"""The routes for load balancers and monitoring."""

from __future__ import annotations

from fastapi import APIRouter, Request, Response
from fastapi.responses import PlainTextResponse
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4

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
def readiness(service: TheService) -> Json:
    """Whether the database and the broker answer: 503 if not. It needs no token."""
    parts = service.readiness()
    return Json(parts, 200 if all(parts.values()) else 503)


@router.get("/metrics", response_class=PlainTextResponse, responses=FAILURES)
def metrics(request: Request) -> Response:
    """Metrics for Prometheus."""
    return Response(request.app.state.metrics.exposition(), media_type=CONTENT_TYPE_PLAIN_0_0_4)
