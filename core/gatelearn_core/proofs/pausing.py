"""An analysis that can pause in the middle of a solve, whose state cannot be stored."""

from __future__ import annotations

import threading
from collections.abc import Mapping, Sequence
from contextlib import suppress

from gatelearn_core.data.dataset import Dataset
from gatelearn_core.proofs.analysis import Analysis
from gatelearn_core.proofs.options import AnalysisOptions
from gatelearn_core.proofs.solving.clock import Clock, Interrupted
from gatelearn_core.proofs.verdict import Verdict


class PausingAnalysis:
    """It works in a thread of its own, and only while a caller waits in `advance`."""

    def __init__(
        self,
        dataset: Dataset,
        options: AnalysisOptions,
        outputs: Sequence[int],
        drafts: Mapping[int, Verdict],
    ) -> None:
        self.beats, self.done = 0, False
        self.drafts = dict(drafts)  # proved, but not final
        self._final: dict[int, Verdict] = {}
        self._error: BaseException | None = None
        self._left = options.time_limit
        self._pausing = self._closed = False
        self._go_on, self._at_rest = threading.Semaphore(0), threading.Semaphore(0)
        self._clock = Clock(options.time_limit, self._pause_if_asked)
        job = dataset, options, outputs
        threading.Thread(target=self._run, args=job, name="analysis", daemon=True).start()

    def advance(self, seconds_left: float) -> dict[int, Verdict]:
        """Work until the end, or until `pause` is called. Gives the verdicts that became final."""
        self._left, self._pausing = seconds_left, False
        self._go_on.release()
        self._at_rest.acquire()
        if self._error:
            raise self._error
        final, self._final = self._final, {}
        return final

    def pause(self) -> None:
        self._pausing = True

    def close(self) -> None:
        """End the thread, and its solver."""
        self._closed = True
        self._go_on.release()

    def _run(self, dataset: Dataset, options: AnalysisOptions, outputs: Sequence[int]) -> None:
        try:
            self._rest()
            analysis = Analysis(dataset, options, self._clock)
            analysis.drafts = self.drafts
            with suppress(Interrupted):
                for output, verdict in analysis.verdicts(outputs):
                    self._final[output] = verdict
        except BaseException as error:
            self._error = error
        self.drafts, self.done = {}, True
        self._at_rest.release()

    def _pause_if_asked(self) -> bool:
        self.beats += 1
        if self._pausing and not self._closed:
            self._at_rest.release()
            self._rest()
        return self._closed

    def _rest(self) -> None:
        with self._clock.stopped():
            self._go_on.acquire()
        self._clock.wind_on(self._left)
