"""Builds directly the functions that depend only on how many of their inputs are true.

| construction | depth | gates | weights |
| --- | --- | --- | --- |
| by steps (Muroga's) | 2 | one for each change of the function, and one more | all 1 |
| by stretches (Minnick's) | 2 | half as many | larger |
| folded | more | as few as the logarithm of that | larger still |

Parity is also built as a tree of smaller parities, for where the fan-in is limited.
"""

from __future__ import annotations

from collections.abc import Callable, Generator
from functools import partial
from itertools import pairwise, product

import numpy as np

from gatelearn_core.synthesis.circuit import Builder, Circuit, Literal, literal
from gatelearn_core.synthesis.table import Table, Target

Terms = dict[Literal, int]  # the weights of a sum
Values = dict[int, bool]  # for each sum that matters, the function's value
Construction = Callable[[Builder, Terms, Values], Literal]


def symmetric(table: Table, fanin: int, max_depth: int) -> Generator[None, None, list[Circuit]]:
    """Circuits, if every target is symmetric. Each may break any limit."""
    functions = []
    for target in table.targets:
        inputs = table.needed_inputs(target) if table.is_complete else [*range(table.width)]
        if (values := _by_count(table, target, inputs)) is None:
            return []
        functions.append(([*map(literal, inputs)], values))
        yield
    parities = [len(inputs) for inputs, values in functions if len(_changes(values)) == len(inputs)]
    groups = range(2, min(fanin, max(parities, default=2)) + 1)
    folded = partial(_folded, most_folds=max_depth - 2)
    constructions: list[Construction] = [_by_steps, _by_stretches, folded]
    circuits = []
    for construction, group in product(constructions, groups):
        builder = Builder(table.width)
        roots = [_built(builder, construction, group, *function) for function in functions]
        circuits.append(builder.circuit(roots))
        yield
    return circuits


def _built(
    builder: Builder, construction: Construction, group: int, inputs: list[Literal], values: Values
) -> Literal:
    def parity(part: list[Literal]) -> Literal:
        is_odd = {count: count % 2 == 1 for count in range(len(part) + 1)}
        return construction(builder, dict.fromkeys(part, 1), is_odd)

    if len(_changes(values)) == len(inputs):
        return builder.tree(inputs, group, parity) ^ values[0]
    return construction(builder, dict.fromkeys(inputs, 1), values)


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


def _folded(builder: Builder, terms: Terms, values: Values, most_folds: int) -> Literal:
    """A fold is a gate that lowers high sums, so that two alike stretches lie on each other."""
    for _ in range(most_folds):
        if not (fold := _best_fold(values)):
            break
        start, shift, values = fold
        terms[builder.gate(terms, terms.values(), start)] = -shift
    return _by_stretches(builder, terms, values)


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


def _by_stretches(builder: Builder, terms: Terms, values: Values) -> Literal:
    """After each true stretch, a gate pushes the sum back so far that the next one starts anew."""
    changes = _changes(values)
    starts, ends = [*changes[::2], max(values) + 1], changes[1::2]
    hidden = [builder.gate(terms, terms.values(), end) for end in ends]
    pushes = [start - following for start, following in pairwise(starts)][: len(ends)]
    root = builder.gate([*terms, *hidden], [*terms.values(), *pushes], starts[0])
    return root ^ values[min(values)]


def _by_steps(builder: Builder, terms: Terms, values: Values) -> Literal:
    """A gate for each change. The output adds those that turn it on and takes away the others."""
    steps = [builder.gate(terms, terms.values(), change) for change in _changes(values)]
    return builder.gate(steps, [(-1) ** at for at in range(len(steps))], 1) ^ values[min(values)]
