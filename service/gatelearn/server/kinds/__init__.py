"""Each kind of job in the server: its routes, the body of its submission, and its pages."""

from typing import NamedTuple

from fastapi import APIRouter
from pydantic import BaseModel

from gatelearn.server.dashboard.contract import Pages
from gatelearn.server.kinds import analysis, synthesis, training


class Served(NamedTuple):
    router: APIRouter
    body: type[BaseModel]
    pages: Pages


SERVED = {
    "training": Served(training.router, training.TrainingRequest, training.PAGES),
    "analysis": Served(analysis.router, analysis.AnalysisRequest, analysis.PAGES),
    "synthesis": Served(synthesis.router, synthesis.SynthesisRequest, synthesis.PAGES),
}
