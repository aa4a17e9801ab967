"""Builds directly the functions that depend only on how many of their inputs are true.

A fold subtracts a constant from the count where it is high, so that two stretches with the same
values lie on each other. It costs a gate, and halves the changes of parity. What is left takes
one gate, and one more for each true stretch that ends (Minnick's construction).
"""

from __future__ import annotations

from collections.abc import Generator
from itertools import pairwise

import numpy as np

from gatelearn_core.synthesis.circuit import Builder, Circuit, Literal, literal
from gatelearn_core.synthesis.table import Table, Target

Values = dict[int, bool]  # for each sum that matters, the function's value


def symmetric(table: Table, max_depth: int) -> Generator[None, None, Circuit | None]:
    """The circuit, if every target is symmetric. It may break any limit."""
    builder, roots = Builder(table.width), []
    for target in table.targets:
        inputs = table.needed_inputs(target) if table.is_complete else [*range(table.width)]
        values = _by_count(table, target, inputs)
        if values is None:
            return None
        terms = dict.fromkeys(map(literal, inputs), 1)
        for _ in range(max_depth - 2):
            yield
            if not (fold := _best_fold(values)):
                break
            start, shift, values = fold
            terms[builder.gate(terms, terms.values(), start)] = -shift
        roots.append(_by_stretches(builder, terms, values))
        yield
    return builder.circuit(roots)


def _by_count(table: Table, target: Target, inputs: list[int]) -> Values | None:
    counts = table.rows[:, inputs].sum(axis=1)
    true, false = (
        np.flatnonzero(np.bincount(counts[table.bits(rows)])).tolist() for rows in target
    )
    if not set(true).isdisjoint(false):
        return None
    return dict.fromkeys(true, True) | dict.fromkeys(false, False)


def _changes(values: Values) -> list[int]:
    """The sums at which the function takes the other value."""
    return [high for low, high in pairwise(sorted(values)) if values[low] != values[high]]


def _best_fold(values: Values) -> tuple[int, int, Values] | None:
    """Where to fold, by how much, and the values after it. It must save more than its own gate."""
    changes = _changes(values)
    best, fewest = None, len(changes) // 2 * 2 - 2
    middle = len(changes) // 2  # a fold far from the middle saves little
    for shift in range(1, max(values) - min(values) + 1):
        for start in changes[max(middle - 1, 0) : middle + 2]:
            folded = {total: value for total, value in values.items() if total < start}
            upper = ((total - shift, value) for total, value in values.items() if total >= start)
            fits = all(folded.setdefault(total, value) == value for total, value in upper)
            if fits and len(_changes(folded)) < fewest:
                best, fewest = (start, shift, folded), len(_changes(folded))
    return best


def _by_stretches(builder: Builder, terms: dict[Literal, int], values: Values) -> Literal:
    """After each true stretch, a gate pushes the sum back so far that the next one starts anew."""
    changes = _changes(values)
    starts, ends = [*changes[::2], max(values) + 1], changes[1::2]
    hidden = [builder.gate(terms, terms.values(), end) for end in ends]
    pushes = [start - following for start, following in pairwise(starts)][: len(ends)]
    root = builder.gate([*terms, *hidden], [*terms.values(), *pushes], starts[0])
    return root ^ values[min(values)]
