"""Analyses over HTTP and on the dashboard."""

from __future__ import annotations

from typing import Annotated

from fastapi import APIRouter, Query, Request, Response

from gatelearn.client.direct import Direct
from gatelearn.protocol import MOST_VERDICTS_IN_A_PAGE
from gatelearn.server.api import answers, submissions
from gatelearn.server.api.answers import FAILURES, Json
from gatelearn.server.api.jobs import CREATES, Wait, submitted
from gatelearn.server.api.queries import Position
from gatelearn.server.dashboard.contract import ROWS_IN_A_LIST, Pages
from gatelearn.server.dashboard.rendering import render
from gatelearn.server.service import JobId, TheService
from gatelearn_core.jobs import JobInfo
from gatelearn_core.kinds import ANALYSIS
from gatelearn_core.proofs import explanation
from gatelearn_core.proofs.options import AnalysisOptions
from gatelearn_core.proofs.verdict import Verdict
from gatelearn_store.results.analysis import StoredVerdicts

router = APIRouter(prefix="/v1", tags=["Analyses"], responses=FAILURES)


class AnalysisRequest(AnalysisOptions, submissions.Submission):
    """A dataset and the options of its analysis."""


@router.post("/analyses", openapi_extra=submissions.description(AnalysisRequest), **CREATES)
async def analyze(request: Request, service: TheService, wait: Wait = 0) -> Json:
    """Submit a job that proves, for each output, whether one neuron can compute it."""
    return await submitted(request, service, ANALYSIS, wait)


@router.get("/jobs/{id}/verdicts", response_model=answers.Verdicts)
def verdicts(
    request: Request,
    service: TheService,
    job_id: JobId,
    first: Position = 0,
    limit: Annotated[int, Query(ge=1, le=MOST_VERDICTS_IN_A_PAGE)] = 100,
    explain: Annotated[bool, Query(description="Add each proof in words, and its lines.")] = False,
) -> Json:
    """An analysis's verdicts so far, from the output at position `first`."""
    source = StoredVerdicts(service.backend.database, job_id)
    found = list(source.verdicts(first, limit + 1).items())
    dataset = source.dataset() if explain and found else None
    written = [
        {"position": position, **verdict.to_json()}
        | ({"explanation": explanation.explain(verdict, dataset)} if dataset else {})
        | (explanation.witness_lines(verdict, dataset) if dataset else {})
        for position, verdict in found[:limit]
    ]
    after = {"first": found[limit - 1][0] + 1} if found[limit:] else None
    return answers.page(request, "verdicts", written, after)


def _results_part(backend: Direct, job: JobInfo, chosen: int | None, first: int) -> Response:
    found = StoredVerdicts(backend.database, job.id).verdicts(first, ROWS_IN_A_LIST)
    chosen = next(iter(found), None) if chosen is None else chosen
    return render("analysis.html", job=job, first=first, verdicts=found, chosen=chosen)


def _verdict(backend: Direct, job_id: int, output: int) -> Verdict | None:
    return StoredVerdicts(backend.database, job_id).verdicts(output, 1).get(output)


PAGES = Pages(
    ANALYSIS,
    route="analyses",
    verb="Prove",
    purpose="Decides whether one neuron can compute each output, with an exact proof.",
    noun="options",
    fields_in_view=2,
    downloads={"verilog.v": "verilog", "model.json": "model"},
    results=_results_part,
    verdict=_verdict,
)
