"""An analysis, and its verdicts behind a server."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, ClassVar

from gatelearn.client.job import Job
from gatelearn.client.kinds.contract import ClientKind, RemoteSource
from gatelearn.protocol import MOST_VERDICTS_IN_A_PAGE
from gatelearn_core.errors import Conflict
from gatelearn_core.export.circuits import SUFFIXES, WRITERS
from gatelearn_core.models.model import Model
from gatelearn_core.proofs.gate_model import gate_model
from gatelearn_core.proofs.verdict import Verdict, VerdictSource


class AnalysisJob(Job):
    kind = "analysis"
    formats: ClassVar = {"model": ".json", **SUFFIXES}
    source: VerdictSource

    @property
    def verdicts(self) -> list[Verdict]:
        found: dict[int, Verdict] = {}
        while page := self.source.verdicts(max(found, default=-1) + 1, MOST_VERDICTS_IN_A_PAGE):
            found |= page
            if len(page) < MOST_VERDICTS_IN_A_PAGE:
                break
        return list(found.values())

    def model(self, run: int | None = None) -> Model:
        if run is not None:
            raise self._lacks("runs")
        if len(verdicts := self.verdicts) < self.last_seen.runs:
            raise Conflict("some outputs have no verdict yet; wait for the job, or retry it")
        return gate_model(self.dataset, verdicts)

    def plot(self, figure: str | None = None, *, run: int | None = None) -> Any:
        from gatelearn.figures import plot_analysis

        return plot_analysis(self.source, figure, run)

    def left_out(self) -> list[str]:
        kept = {verdict.output for verdict in self.verdicts if verdict.separable}
        return [output for output in self.source.schema().outputs if output not in kept]

    def _exported(self, format: str, module: str) -> Iterable[bytes]:
        if format == "model":
            return [self.model().to_json()]
        return [WRITERS[format](self.dataset, self.verdicts, module=module).encode()]


class RemoteVerdicts(RemoteSource):
    """A VerdictSource."""

    def verdicts(self, first: int, limit: int) -> dict[int, Verdict]:
        page = self._get("verdicts", first=first, limit=limit)
        return {each["position"]: Verdict.from_json(each) for each in page["verdicts"]}


ANALYSIS = ClientKind(AnalysisJob, "analyses", RemoteVerdicts)
