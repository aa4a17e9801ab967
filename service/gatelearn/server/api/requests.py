"""Reading what a job of any kind was given."""

from __future__ import annotations

from typing import Any

from fastapi import APIRouter, Response
from fastapi.responses import StreamingResponse

from gatelearn.protocol import ENCODED
from gatelearn.server.api.answers import FAILURES, Json
from gatelearn.server.service import JobId, TheService
from gatelearn_core.data import dataset_bytes
from gatelearn_core.data.schema import Schema

router = APIRouter(prefix="/v1/jobs/{id}", tags=["Jobs"], responses=FAILURES)


class Encoded(StreamingResponse):
    media_type = ENCODED


@router.get("/settings", response_model=dict[str, Any])
def settings(service: TheService, job_id: JobId) -> Json:
    """The settings or options, with their defaults. They can be submitted again."""
    return Json(service.source(job_id).settings())


@router.get("/schema", response_model=Schema)
def schema(service: TheService, job_id: JobId) -> Response:
    """The dataset's names and labels, and how its columns were coded."""
    return Response(service.source(job_id).schema().to_json(), media_type=Json.media_type)


@router.get("/dataset", response_class=Encoded, status_code=200)
def dataset(service: TheService, job_id: JobId) -> Response:
    """The dataset, in its encoded form."""
    return Encoded(dataset_bytes.encode(service.source(job_id).dataset()))
