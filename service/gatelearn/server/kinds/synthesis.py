"""Syntheses over HTTP and on the dashboard."""

from __future__ import annotations

from typing import Any

import orjson
from fastapi import APIRouter, Request, Response

from gatelearn.client.direct import Direct
from gatelearn.figures.network import network_figure
from gatelearn.server.api import submissions
from gatelearn.server.api.answers import FAILURES, Json
from gatelearn.server.api.jobs import CREATES, Wait, submitted
from gatelearn.server.dashboard.contract import Pages
from gatelearn.server.dashboard.rendering import render
from gatelearn.server.service import JobId, TheService
from gatelearn_core.export.equations import gate_equation, measured, output_equations
from gatelearn_core.jobs import JobInfo
from gatelearn_core.kinds import SYNTHESIS
from gatelearn_core.synthesis.options import SynthesisOptions
from gatelearn_store.results.synthesis import StoredNetwork

router = APIRouter(prefix="/v1", tags=["Syntheses"], responses=FAILURES)

_MOST_GATES_IN_A_PAGE = 200


class SynthesisRequest(SynthesisOptions, submissions.Submission):
    """A dataset of 0 and 1, and the options of its synthesis."""


@router.post("/syntheses", openapi_extra=submissions.description(SynthesisRequest), **CREATES)
async def synthesize(request: Request, service: TheService, wait: Wait = 0) -> Json:
    """Submit a job that finds a small network of threshold gates for all outputs."""
    return await submitted(request, service, SYNTHESIS, wait)


@router.get("/jobs/{id}/network", response_model=dict[str, Any])
def network(service: TheService, job_id: JobId) -> Json:
    """A synthesis's best network so far, as a network file with its measures."""
    found = service.job(job_id).network()
    return Json(measured(found) | orjson.loads(found.to_json()))


def _results_part(backend: Direct, job: JobInfo, chosen: int | None, first: int) -> Response:
    if not (found := StoredNetwork(backend.database, job.id).network()):
        return render("nothing_yet.html", job=job)
    return render(
        "synthesis.html",
        job=job,
        network=found,
        figure=network_figure(found),
        gates=[gate_equation(gate) for gate in found.gates[:_MOST_GATES_IN_A_PAGE]],
        outputs=output_equations(found),
    )


PAGES = Pages(
    SYNTHESIS,
    route="syntheses",
    verb="Synthesize",
    purpose="Finds a small network of threshold gates for inputs of 0 and 1, checked on every row.",
    noun="limits",
    fields_in_view=4,
    downloads={
        "network.json": "network",
        "verilog.v": "verilog",
        "testbench.v": "verilog?testbench=true",
        "circuit.blif": "blif",
        "gates.th": "th",
    },
    results=_results_part,
)
