"""Each kind of job as a client sees it."""

from gatelearn.client.backend import Backend
from gatelearn.client.job import Job
from gatelearn.client.kinds import analysis, synthesis, training
from gatelearn_core.jobs import JobInfo

KINDS = {
    "training": training.TRAINING,
    "analysis": analysis.ANALYSIS,
    "synthesis": synthesis.SYNTHESIS,
}


def job_of(backend: Backend, info: JobInfo) -> Job:
    return KINDS[info.kind].job(backend, info)
