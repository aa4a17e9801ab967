"""Submitting, finding and steering jobs."""

from __future__ import annotations

from contextlib import suppress
from typing import Annotated, Any

from fastapi import APIRouter, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from pydantic import BeforeValidator

from gatelearn.plugin_list import plugin_list
from gatelearn.protocol import MOST_JOBS_IN_A_PAGE, MOST_WAIT_SECONDS
from gatelearn.server.api import answers, submissions
from gatelearn.server.api.answers import FAILURES, Json
from gatelearn.server.api.bodies import body_of
from gatelearn.server.service import JobId, Service, TheService
from gatelearn_core.conversions import LARGEST_INTEGER
from gatelearn_core.errors import Unavailable
from gatelearn_core.jobs import JobInfo, State, check_key
from gatelearn_core.kinds.contract import Kind

router = APIRouter(prefix="/v1", tags=["Jobs"], responses=FAILURES)

Wait = Annotated[
    float,
    Query(ge=0, le=MOST_WAIT_SECONDS, description="Seconds to wait for the job to end."),
]
StateFilter = Annotated[
    State | None, Query(description="Only jobs in this state."), BeforeValidator(State.named)
]
Before = Annotated[
    int | None,
    Query(ge=-LARGEST_INTEGER, le=LARGEST_INTEGER, description="Only jobs with a smaller id."),
]


CREATES: dict[str, Any] = {"status_code": 201, "response_model": JobInfo}


async def submitted(request: Request, service: Service, kind: Kind[Any], wait: float) -> Json:
    async with body_of(request) as body:
        job = await run_in_threadpool(submissions.submit, service.backend, kind, body)
    if wait:
        with suppress(Unavailable):  # the job is stored, so the caller must learn its id
            job = await service.wait(job.id, wait)
    return Json(job, 201, {"Location": f"/v1/jobs/{job.id}"})


@router.get("/jobs", response_model=answers.Jobs, responses={"4XX": {"model": answers.Failure}})
def list_jobs(
    request: Request,
    service: TheService,
    state: StateFilter = None,
    key: Annotated[str | None, Query(description="Only the job that has this key.")] = None,
    before: Before = None,
    limit: Annotated[int, Query(ge=1, le=MOST_JOBS_IN_A_PAGE)] = 100,
) -> Json:
    """The jobs, newest first."""
    check_key(key)
    jobs = service.backend.newest(state, before, limit + 1, key)
    after = {"before": jobs[limit - 1].id} if jobs[limit:] else None
    return answers.page(request, "jobs", jobs[:limit], after)


@router.get("/jobs/{id}", response_model=JobInfo)
async def get_job(service: TheService, job_id: JobId, wait: Wait = 0) -> Json:
    """A job's state and progress. With `wait`, the answer comes as soon as the job ends."""
    if wait:
        return Json(await service.wait(job_id, wait))
    return Json(await run_in_threadpool(service.backend.info, job_id))


@router.post("/jobs/{id}/cancel", response_model=JobInfo)
def cancel(service: TheService, job_id: JobId) -> Json:
    """Stop a job, and keep what it has stored. A job that has ended stays as it is."""
    return Json(service.backend.cancel(job_id))


@router.post("/jobs/{id}/retry", response_model=JobInfo)
def retry(service: TheService, job_id: JobId) -> Json:
    """Queue a failed or cancelled job again. It goes on where it stopped."""
    return Json(service.backend.retry(job_id))


@router.delete("/jobs/{id}", status_code=204)
def delete(service: TheService, job_id: JobId) -> Response:
    """Remove a job and its results, and its dataset unless another job uses it."""
    service.backend.delete(job_id)
    return Response(status_code=204)


@router.get("/plugins", response_model=dict[str, list[dict[str, str | None]]])
def plugins() -> Json:
    """The server's activations, datasets and file readers."""
    return Json({"plugins": plugin_list()})
