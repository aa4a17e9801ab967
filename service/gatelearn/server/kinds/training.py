"""Training jobs over HTTP and on the dashboard."""

from __future__ import annotations

from typing import Annotated, Any, Literal

import numpy as np
from fastapi import APIRouter, Query, Request, Response
from fastapi.responses import StreamingResponse

from gatelearn import figures
from gatelearn.client.direct import Direct
from gatelearn.figures.sweeps import sweeps
from gatelearn.protocol import MOST_HISTORIES, MOST_RUNS_IN_A_PAGE
from gatelearn.results.summary import groupings
from gatelearn.server.api import answers, submissions
from gatelearn.server.api.answers import FAILURES, Json
from gatelearn.server.api.jobs import CREATES, Wait, submitted
from gatelearn.server.api.models import Run
from gatelearn.server.api.queries import Position
from gatelearn.server.dashboard import reports
from gatelearn.server.dashboard.contract import ROWS_IN_A_LIST, Pages
from gatelearn.server.dashboard.rendering import render
from gatelearn.server.service import JobId, Service, TheService
from gatelearn_core.errors import LimitError
from gatelearn_core.jobs import JobInfo
from gatelearn_core.kinds import TRAINING
from gatelearn_core.training.runs import GROUPINGS, MEASURES
from gatelearn_core.training.settings import Settings
from gatelearn_store.results.training import StoredRuns

router = APIRouter(prefix="/v1", tags=["Training"], responses=FAILURES)


class TrainingRequest(Settings, submissions.Submission):
    """A dataset and the settings to train with."""


@router.post("/jobs", openapi_extra=submissions.description(TrainingRequest), **CREATES)
async def submit(request: Request, service: TheService, wait: Wait = 0) -> Json:
    """Submit a training job."""
    return await submitted(request, service, TRAINING, wait)


class Csv(StreamingResponse):
    media_type = "text/csv"


@router.get("/jobs/{id}/runs", response_model=answers.Runs)
def runs(
    request: Request,
    service: TheService,
    job_id: JobId,
    first_run: Position = 0,
    skip: Position = 0,
    limit: Annotated[int, Query(ge=1, le=MOST_RUNS_IN_A_PAGE)] = 100,
) -> Json:
    """The runs that have begun, in order: from the number `first_run`, less the first `skip`."""
    rows = _runs(service, job_id).rows(first_run=first_run, skip=skip, limit=limit + 1)
    after = {"first_run": rows[limit - 1].run + 1, "skip": 0} if rows[limit:] else None
    return answers.page(request, "runs", [row._asdict() for row in rows[:limit]], after)


@router.get("/jobs/{id}/runs/count", response_model=answers.Count)
def count_runs(service: TheService, job_id: JobId) -> Json:
    """How many runs have begun."""
    return Json({"count": _runs(service, job_id).count()})


@router.get("/jobs/{id}/runs/best", response_model=answers.Runs)
def best_runs(request: Request, service: TheService, job_id: JobId) -> Json:
    """The runs that make the model with the highest training accuracy."""
    rows = _runs(service, job_id).best_rows()
    return answers.page(request, "runs", [row._asdict() for row in rows], None)


@router.get("/jobs/{id}/histories", response_model=answers.Histories)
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
    found = _runs(service, job_id).histories(first_run, last_run)
    fields = [name for name in answers.History.model_fields if name != "run"]
    written = [
        {"run": run} | {name: _writable(getattr(history, name)) for name in fields}
        for run, history in found.items()
    ]
    return Json({"histories": written})


def _writable(array: Any) -> Any:
    return None if array is None else np.ascontiguousarray(array)


@router.get("/jobs/{id}/summary", response_model=answers.Summary)
def summary(
    service: TheService,
    job_id: JobId,
    by: Annotated[str, Query(description=f"With commas, any of {', '.join(GROUPINGS)}.")] = "",
) -> Json:
    """Runs, how many converged and in how many epochs, and mean accuracy, for each group."""
    groups = _runs(service, job_id).summary(fields := groupings(by or None))
    return Json(
        {"groups": [{name: each[name] for name in (*fields, *MEASURES)} for each in groups]}
    )


@router.get("/jobs/{id}/runs.csv", response_class=Csv, status_code=200)
def runs_csv(service: TheService, job_id: JobId) -> Response:
    """Every run, as CSV."""
    return _csv(service, job_id, "runs")


@router.get("/jobs/{id}/history.csv", response_class=Csv, status_code=200)
def history_csv(service: TheService, job_id: JobId) -> Response:
    """Every epoch of every run, as CSV."""
    return _csv(service, job_id, "history")


def _csv(service: Service, job_id: int, what: Literal["runs", "history"]) -> Response:
    download = {"Content-Disposition": f'attachment; filename="job-{job_id}-{what}.csv"'}
    return Csv(service.job(job_id).csv(what), headers=download)


@router.get("/jobs/{id}/accuracy", response_model=answers.Accuracy)
def accuracy(service: TheService, job_id: JobId) -> Json:
    """The model's accuracy on the rows that it was trained on, and on those held out."""
    job = service.job(job_id)
    return Json({"accuracy": job.accuracy(), "holdout_accuracy": job.holdout_accuracy()})


@router.get("/jobs/{id}/evaluation", response_model=answers.Evaluation)
def evaluation(
    service: TheService,
    job_id: JobId,
    rows: Annotated[
        Literal["training", "held-out"] | None,
        Query(description="By default held-out, if any are."),
    ] = None,
    run: Run = None,
) -> Json:
    """How the model does beside the majority guess, with the confusion matrix."""
    return Json(service.job(job_id).evaluation(rows, run=run).to_json())


def _runs(service: Service, job_id: int) -> StoredRuns:
    return StoredRuns(service.backend.database, job_id)


def _results_part(backend: Direct, job: JobInfo, run: int | None, first: int) -> Response:
    report = reports.report_on(backend, job)
    if not report.best:
        return render("nothing_yet.html", job=job)
    row = report.run(run)
    return render(
        "training.html",
        job=job,
        first=first,
        report=report,
        run=row,
        rule=report.formula(row),
        answers=report.answers(row),
        sweep_figures=list(sweeps(report)),
        run_figures=list(figures.of_run(report, row)),
        runs=report.source.rows(first_run=first, limit=ROWS_IN_A_LIST),
    )


PAGES = Pages(
    TRAINING,
    route="jobs",
    verb="Train",
    purpose="Several activations, rates or seeds, with commas between, make a sweep.",
    noun="settings",
    fields_in_view=4,
    downloads={"runs.csv": "runs.csv", "history.csv": "history.csv", "model.json": "model"},
    results=_results_part,
    verdict=reports.quick_verdict,
    advice=reports.advice,
)
