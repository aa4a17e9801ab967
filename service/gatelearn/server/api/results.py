"""Reading what a job was given and what it has stored."""

from __future__ import annotations

from typing import Annotated, Any, Literal

import numpy as np
from fastapi import APIRouter, Query, Request, Response
from fastapi.responses import StreamingResponse

from gatelearn.client.job import MOST_VERDICTS_IN_A_PAGE
from gatelearn.client.remote import ENCODED, MOST_HISTORIES
from gatelearn.results.run_pages import MOST_RUNS_IN_A_PAGE
from gatelearn.results.training import groupings
from gatelearn.server.api import answers
from gatelearn.server.api.answers import FAILURES, Json
from gatelearn.server.service import JobId, Service, TheService
from gatelearn_core.data import dataset_bytes
from gatelearn_core.data.schema import Schema
from gatelearn_core.errors import LimitError
from gatelearn_core.proofs import explanation
from gatelearn_core.training.runs import GROUPINGS, MEASURES

router = APIRouter(prefix="/v1/jobs/{id}", tags=["Results"], responses=FAILURES)

Position = Annotated[int, Query(ge=0, le=2**62, description="Counts from 0.")]


class Csv(StreamingResponse):
    media_type = "text/csv"


class Encoded(StreamingResponse):
    media_type = ENCODED


@router.get("/runs", response_model=answers.Runs)
def runs(
    request: Request,
    service: TheService,
    job_id: JobId,
    first_run: Position = 0,
    skip: Position = 0,
    limit: Annotated[int, Query(ge=1, le=MOST_RUNS_IN_A_PAGE)] = 100,
) -> Json:
    """The runs that have begun, in order: from the number `first_run`, less the first `skip`."""
    rows = service.backend.source(job_id).rows(first_run=first_run, skip=skip, limit=limit + 1)
    after = {"first_run": rows[limit - 1].run + 1, "skip": 0} if rows[limit:] else None
    return answers.page(request, "runs", [row._asdict() for row in rows[:limit]], after)


@router.get("/runs/count", response_model=answers.Count)
def count_runs(service: TheService, job_id: JobId) -> Json:
    """How many runs have begun."""
    return Json({"count": service.backend.source(job_id).count()})


@router.get("/runs/best", response_model=answers.Runs)
def best_runs(request: Request, service: TheService, job_id: JobId) -> Json:
    """For each output, the run with the highest training accuracy."""
    rows = service.backend.source(job_id).best_rows()
    return answers.page(request, "runs", [row._asdict() for row in rows], None)


@router.get("/histories", response_model=answers.Histories)
def histories(
    service: TheService,
    job_id: JobId,
    first_run: Position = 0,
    last_run: Annotated[int | None, Query(ge=0, description="By default first_run.")] = None,
) -> Json:
    """Each epoch's errors, loss and weights, for the runs from `first_run` to `last_run`."""
    last_run = first_run if last_run is None else last_run
    if last_run - first_run >= MOST_HISTORIES:
        message = f"that is over {MOST_HISTORIES:,} runs; ask for fewer, or for history.csv"
        raise LimitError(message, field="last_run")
    found = service.backend.source(job_id).histories(first_run, last_run)
    fields = [name for name in answers.History.model_fields if name != "run"]
    written = [
        {"run": run} | {name: _writable(getattr(history, name)) for name in fields}
        for run, history in found.items()
    ]
    return Json({"histories": written})


def _writable(array: Any) -> Any:
    return None if array is None else np.ascontiguousarray(array)


@router.get("/summary", response_model=answers.Summary)
def summary(
    service: TheService,
    job_id: JobId,
    by: Annotated[str, Query(description=f"With commas, any of {', '.join(GROUPINGS)}.")] = "",
) -> Json:
    """Runs, how many converged and in how many epochs, and mean accuracy, for each group."""
    groups = service.backend.source(job_id).summary(fields := groupings(by or None))
    return Json(
        {"groups": [{name: each[name] for name in (*fields, *MEASURES)} for each in groups]}
    )


@router.get("/verdicts", response_model=answers.Verdicts)
def verdicts(
    request: Request,
    service: TheService,
    job_id: JobId,
    first: Position = 0,
    limit: Annotated[int, Query(ge=1, le=MOST_VERDICTS_IN_A_PAGE)] = 100,
    explain: Annotated[bool, Query(description="Add each proof in words.")] = False,
) -> Json:
    """An analysis's verdicts so far, from the output at position `first`."""
    source = service.backend.source(job_id)
    found = list(source.verdicts(first, limit + 1).items())
    dataset = source.dataset() if explain and found else None
    written = [
        {"position": position, **verdict.to_json()}
        | ({"explanation": explanation.explain(verdict, dataset)} if dataset else {})
        for position, verdict in found[:limit]
    ]
    after = {"first": found[limit - 1][0] + 1} if found[limit:] else None
    return answers.page(request, "verdicts", written, after)


@router.get("/runs.csv", response_class=Csv, status_code=200)
def runs_csv(service: TheService, job_id: JobId) -> Response:
    """Every run, as CSV."""
    return _csv(service, job_id, "runs")


@router.get("/history.csv", response_class=Csv, status_code=200)
def history_csv(service: TheService, job_id: JobId) -> Response:
    """Every epoch of every run, as CSV."""
    return _csv(service, job_id, "history")


def _csv(service: Service, job_id: int, what: Literal["runs", "history"]) -> Response:
    download = {"Content-Disposition": f'attachment; filename="job-{job_id}-{what}.csv"'}
    return Csv(service.job(job_id).csv(what), headers=download)


@router.get("/settings", response_model=dict[str, Any])
def settings(service: TheService, job_id: JobId) -> Json:
    """The settings or options, with their defaults. They can be submitted again."""
    return Json(service.backend.source(job_id).settings())


@router.get("/schema", response_model=Schema)
def schema(service: TheService, job_id: JobId) -> Response:
    """The dataset's names and labels, and how its columns were coded."""
    return Response(service.backend.source(job_id).schema().to_json(), media_type=Json.media_type)


@router.get("/dataset", response_class=Encoded, status_code=200)
def dataset(service: TheService, job_id: JobId) -> Response:
    """The dataset, in its encoded form."""
    return Encoded(dataset_bytes.encode(service.backend.source(job_id).dataset()))
