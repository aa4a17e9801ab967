"""A synthesis, and its network behind a server."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, ClassVar

import orjson

from gatelearn.client.job import Job
from gatelearn.client.kinds.contract import ClientKind, RemoteSource
from gatelearn.results.network import Network, NetworkSource
from gatelearn_core.errors import Conflict, InputError
from gatelearn_core.export.circuits import SUFFIXES, WRITERS


class SynthesisJob(Job):
    kind = "synthesis"
    formats: ClassVar = {"network": ".json", **SUFFIXES}
    source: NetworkSource

    def network(self) -> Network:
        if network := self.source.network():
            return Network.of(network)
        reason = self.error or "none is found yet; wait for the job, or retry it"
        raise Conflict(f"job {self.id} has no network: {reason}")

    def predictor(self, run: int | None = None) -> Network:
        if run is not None:
            raise InputError("a synthesis has one network, and no runs; leave out run", field="run")
        return self.network()

    def plot(self, figure: str | None = None, *, run: int | None = None) -> Any:
        return self.predictor(run).plot(figure)

    def _exported(self, format: str, module: str) -> Iterable[bytes]:
        if format == "network":
            return [self.network().to_json()]
        return [WRITERS[format](self.dataset, self.network(), module=module).encode()]


class RemoteNetwork(RemoteSource):
    """A NetworkSource."""

    def network(self) -> Network | None:
        try:
            return Network.from_json(orjson.dumps(self._get("network")))
        except Conflict:
            return None


SYNTHESIS = ClientKind(SynthesisJob, "syntheses", RemoteNetwork)
