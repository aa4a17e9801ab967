"""A linear or integer program in HiGHS that gains rows between solves, and can be stopped."""

from __future__ import annotations

import threading
from concurrent.futures import ThreadPoolExecutor, wait
from typing import Any

import highspy
import numpy as np

from gatelearn_core.proofs.solving.clock import Poll
from gatelearn_core.proofs.solving.space import Floats

Status = highspy.HighsModelStatus

_POLL_EVERY = 0.02
_WORTH_STOPPING = 20_000  # nonzeros: a smaller program ends before a stop would matter
_STEPS_PER_LINE = 100  # far more simplex steps than a sound solve takes


class Program:
    """Minimizes `costs · x` for `lower <= x <= upper`, under the rows added so far.

    HiGHS runs in a thread of its own. The caller's thread stays free for its poll and for Ctrl-C,
    and a host application's own use of HiGHS, whose thread count is fixed per thread, is untouched.
    """

    def __init__(self, costs: Floats, lower: Floats, upper: Floats, *, integer: bool) -> None:
        self.incumbents: list[Floats] = []
        """Each solution that an integer solve has improved to, also if it was stopped."""
        self._highs: Any = highspy.Highs()  # type: ignore[no-untyped-call]
        self._thread = ThreadPoolExecutor(1, "gatelearn-highs")
        self._stop, self._polling = threading.Event(), threading.Lock()
        self._set(output_flag=False, threads=1)
        count = len(costs)
        columns = np.arange(count, dtype=np.int32)
        self._highs.addVars(count, lower, upper)
        self._highs.changeColsCost(count, columns, costs)
        if integer:
            self._highs.changeColsIntegrality(count, columns, np.ones(count, np.uint8))
            self._set(mip_rel_gap=0.0, mip_heuristic_run_feasibility_jump=False)
            self._highs.cbMipInterrupt.subscribe(_heed, (self._stop, self._polling))
            self._highs.cbMipImprovingSolution.subscribe(_keep_solution, self.incumbents)
        else:
            self._set(presolve="off", solver="simplex")
            # The rows come scaled, and Devex pricing has nothing to recompute when more arrive.
            self._set(simplex_scale_strategy=0, simplex_dual_edge_weight_strategy=1)
            self._set(primal_feasibility_tolerance=1e-9, dual_feasibility_tolerance=1e-9)

    def __enter__(self) -> Program:
        return self

    def __exit__(self, *_: object) -> None:
        self._stop.set()
        self._thread.shutdown(wait=False)

    def require(self, matrix: Floats, least: Floats | float) -> None:
        """Add the rows `matrix @ x >= least`."""
        count = len(matrix)
        rows, columns = np.nonzero(matrix)
        starts = np.searchsorted(rows, np.arange(count))
        bounds = np.full(count, least, float), np.full(count, np.inf)
        self._highs.addRows(count, *bounds, len(rows), starts, columns, matrix[rows, columns])

    def solve(self, poll: Poll) -> Status:
        highs = self._highs
        self._set(simplex_iteration_limit=_STEPS_PER_LINE * (highs.getNumRow() + highs.getNumCol()))
        # This callback takes the GIL at every simplex step, which would slow small programs.
        if highs.getNumNz() > _WORTH_STOPPING and not highs.cbSimplexInterrupt.callbacks:
            highs.cbSimplexInterrupt.subscribe(_heed, (self._stop, self._polling))
        solving = self._thread.submit(highs.run)
        while not wait([solving], _POLL_EVERY).done:
            with self._polling:
                poll()
        solving.result()
        status: Status = highs.getModelStatus()
        return status

    def solution(self) -> tuple[Floats, Floats]:
        """The value of each variable, and the dual value of each row."""
        solution = self._highs.getSolution()
        return np.array(solution.col_value), np.array(solution.row_dual)

    def _set(self, **options: object) -> None:
        for name, value in options.items():
            self._highs.setOptionValue(name, value)


def _heed(event: Any) -> None:
    stop, polling = event.user_data
    with polling:  # a poll that pauses the analysis pauses the solver too
        if stop.is_set():
            event.interrupt()


def _keep_solution(event: Any) -> None:
    event.user_data.append(np.array(event.data_out.mip_solution))
