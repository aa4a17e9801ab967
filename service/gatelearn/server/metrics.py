"""The figures that Prometheus scrapes."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

from prometheus_client import CollectorRegistry, Histogram, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector
from starlette.types import Scope

from gatelearn.server.service import Service
from gatelearn_core.errors import ServiceError
from gatelearn_core.jobs import State
from gatelearn_store.queue import fleet

_GAUGES = {
    "waiting_jobs": "Jobs with a batch that waits for a worker.",
    "waiting_batches": "Batches that wait for a worker.",
    "oldest_wait_seconds": "How long the first job in the queue has waited.",
    "live_workers": "Workers that have checked in lately.",
}
_COUNTERS = {
    "runs_done": "Runs that have been trained.",
    "recoveries": "Batches that were taken back from a lost worker.",
}


class Metrics(Collector):
    """The fleet's figures come from the database, so every server reports the same."""

    def __init__(self, service: Service) -> None:
        self._service, self._registry = service, CollectorRegistry()
        self._registry.register(self)
        self._requests = Histogram(
            "gatelearn_request_seconds",
            "How long this server took to answer, with any wait that was asked for.",
            ["route", "status"],
            buckets=(0.005, 0.025, 0.1, 0.5, 2.5, 10, 60),
            registry=self._registry,
        )

    def count(self, scope: Scope, status: int, seconds: float) -> None:
        # By the route's name: callers choose paths, and could make labels without end.
        route = getattr(scope.get("route"), "name", "none")
        self._requests.labels(route, status).observe(seconds)

    def exposition(self) -> bytes:
        return generate_latest(self._registry)

    def collect(self) -> Iterator[Metric]:
        parts = self._service.readiness()
        up = GaugeMetricFamily("gatelearn_up", "Whether a part answers.", labels=["part"])
        for part, answers in parts.items():
            up.add_metric([part], answers)
        yield up
        if parts["database"]:
            with suppress(ServiceError):
                yield from _families(fleet.statistics(self._service.backend.database))


def _families(statistics: fleet.Statistics) -> Iterator[Metric]:
    jobs = GaugeMetricFamily("gatelearn_jobs", "Stored jobs.", labels=["state"])
    for state in State:
        jobs.add_metric([state.value], statistics.jobs_by_state.get(state.value, 0))
    yield jobs
    for family, meanings in ((GaugeMetricFamily, _GAUGES), (CounterMetricFamily, _COUNTERS)):
        for name, meaning in meanings.items():
            yield family(f"gatelearn_{name}", meaning, getattr(statistics, name))
