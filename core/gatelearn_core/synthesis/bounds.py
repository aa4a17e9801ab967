"""What can be proved about the size of any network for a table. No float decides anything here."""

from __future__ import annotations

from collections.abc import Generator, Sequence

import numpy as np

from gatelearn_core.data.dataset import Dataset
from gatelearn_core.data.labels import ZERO_ONE
from gatelearn_core.data.schema import Schema
from gatelearn_core.proofs.decision import confirmed_witness, decide
from gatelearn_core.proofs.solving.shortcuts import short_witnesses
from gatelearn_core.proofs.solving.space import Problem, Space
from gatelearn_core.synthesis.table import Table, Target
from gatelearn_core.wording import brief

# An exact witness over more signals takes too long to be found between two pauses.
_WIDEST_PROOF = 64


def distinct_outputs(table: Table) -> list[str]:
    """Outputs that each need a gate, and of which no two can share one."""
    chosen: list[str] = []
    for name in sorted(table.needs, key=lambda name: -table.needs[name].cares.bit_count()):
        senses = table.needs[name], table.needs[name].inverted_if(1)
        if not any(sense.agrees_with(table.needs[other]) for other in chosen for sense in senses):
            chosen.append(name)
    return chosen


def gates_to_read_inputs(table: Table, max_fanin: int) -> int:
    """A gate joins at most `max_fanin` signals into one, and an output joins all that it needs."""
    most = max(len(table.needed_inputs(need)) for need in table.needs.values())
    return -(-(most - 1) // (max_fanin - 1))


def gates_for_parity(table: Table) -> int:
    """An output that each of n inputs always flips takes floor(log2 n) + 1 gates.

    Fixing the heavier half of those inputs, the one way or the other, makes the first gate
    constant. What is left is the parity of the other half, and parity of 2 or 3 takes two gates.
    """
    counts = ([*table.flips(need)].count(table.height // 2) for need in table.needs.values())
    return max(counts).bit_length()


def needs_hidden_gate(
    table: Table, outputs: Sequence[str], easy: Sequence[str]
) -> Generator[None, None, bool]:
    """Whether it is proved that one gate for each of these distinct outputs is not enough.

    If it were, the first gate that carries no `easy` output would read only inputs and easy
    outputs. So a witness against that for every other output is a proof, whichever are called easy.
    """
    hard = [name for name in outputs if name not in easy]
    for name in hard:
        if not _is_refuted(table, table.needs[name], [table.needs[each] for each in easy]):
            return False
        yield
    return bool(hard)


def obstacle(table: Table, max_fanin: int, max_depth: int) -> Generator[None, None, str | None]:
    """Why no network can keep to the limits, if that can be proved."""
    reach = max_fanin ** min(max_depth, table.width)
    for name, need in table.needs.items():
        if (count := len(table.needed_inputs(need))) > reach:
            return f"{brief(name)} depends on {count} inputs, and such gates can join only {reach}"
        if max_depth == 1 and _is_refuted(table, need, []):
            return f"no single gate computes {brief(name)}"
        yield
    return None


def _is_refuted(table: Table, target: Target, given: list[Target]) -> bool:
    """Whether a checked witness shows that no gate on the inputs and `given` meets the target."""
    width, known = table.width + len(given), target.cares
    for each in given:
        known &= each.cares  # elsewhere, its gate may have either value
    if width > _WIDEST_PROOF or not known:
        return False
    rows = table.bits(known)
    signals = np.column_stack([table.rows, *(table.bits(each.on) for each in given)])
    dataset = Dataset.assembled(
        Schema(width, 1, ZERO_ONE),
        np.ascontiguousarray(signals[rows]).view(np.uint8),
        table.bits(target.on)[rows, None],
    )
    space = Space(dataset)
    for _, witness in short_witnesses(space, [0], _go_on):
        return bool(confirmed_witness(dataset, 0, witness))
    return isinstance(decide(Problem(space, 0), _go_on), dict)


def _go_on() -> None:
    """The proofs ask this whether to stop."""
