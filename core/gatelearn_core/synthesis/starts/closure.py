"""Places every target that is one gate over what is placed, level by level.

Where that stalls, the nearest target is placed as if it were right. The annealing starts from that.
"""

from __future__ import annotations

from collections.abc import Generator

from gatelearn_core.synthesis.arguments import ANNEAL
from gatelearn_core.synthesis.circuit import literal
from gatelearn_core.synthesis.draft import Draft, DraftGate, Round, work_on
from gatelearn_core.synthesis.table import Table

_STEPS_A_CALL = 20_000_000
_STEPS_ON_WRONG_GATES = 100_000_000


def steps_to_fit(table: Table, gates: int) -> int:
    """Roughly the work of fitting one gate that may read so many others."""
    signals = table.width + gates
    return signals * (table.height + signals * (40 + table.height // 64 + signals // 2)) // 2


def closure(table: Table, given: Round) -> Generator[None, None, Draft]:
    """A gate for each target. Those before the first that has a cost are right."""
    placed: Draft = ()
    waiting = [DraftGate(cost=1.0, carries=(literal(at),)) for at in range(len(table.targets))]
    level = wasted = 0
    while waiting:
        level += 1
        round_ = given._replace(task=ANNEAL, budget=0, max_depth=level)
        batch = 1 + _STEPS_A_CALL // steps_to_fit(table, len(placed))
        tried: list[DraftGate] = []
        for start in range(0, len(waiting), batch):
            gates = (gate._replace(level=level) for gate in waiting[start : start + batch])
            outcome = work_on(table, (*placed, *gates), round_, 0)
            placed = outcome.draft[: len(placed)]
            tried += outcome.draft[len(placed) :]
            wasted += outcome.steps * any(gate.cost for gate in placed)
            yield
        tried.sort(key=lambda gate: gate.cost)
        count = sum(not gate.cost for gate in tried)
        stalls = not count and (
            level + len(tried) > given.max_depth or wasted > _STEPS_ON_WRONG_GATES
        )
        if level == given.max_depth or stalls:
            last = min(given.max_depth, level + len(tried))
            return (*placed, *(gate._replace(level=last) for gate in tried))
        placed, waiting = (*placed, *tried[: count or 1]), tried[count or 1 :]
    return placed
