"""Jobs for the fault tests."""

from functools import cache

import gatelearn
from tests.sameness import same_runs
from tests.servers import eventually

LONG = {"seed": [1, 2], "epochs": 1200, "shuffle": True, "record_weights": True}


@cache
def _undisturbed():
    return gatelearn.fit("xor:15", **LONG)


def under_way(client):
    """A job of dozens of slices, once its first is stored."""
    _undisturbed()  # compiles, so that workers need not
    job = client.submit("xor:15", **LONG)
    eventually(lambda: job.progress > 0)
    return job


def ends_undisturbed(job):
    return job.wait(90).progress == 1 and same_runs(job, _undisturbed())
