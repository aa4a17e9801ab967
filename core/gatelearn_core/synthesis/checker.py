"""Checks a network by running every row in integers. It imports nothing of gatelearn."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

_Bits = NDArray[np.bool_]
_CELLS_AT_ONCE = 2**25


class GateLike(Protocol):
    @property
    def name(self) -> str: ...
    @property
    def inputs(self) -> Sequence[str]: ...
    @property
    def weights(self) -> Sequence[int]: ...
    @property
    def threshold(self) -> int: ...


def evaluate(
    inputs: Sequence[str], gates: Sequence[GateLike], carriers: Sequence[str], rows: NDArray[Any]
) -> _Bits:
    """The value of each signal in `carriers`, rows by carriers, for rows of 0 and 1."""
    answers = np.empty((len(rows), len(carriers)), bool)
    step = 1 + _CELLS_AT_ONCE // (len(inputs) + len(gates))
    for start in range(0, len(rows), step):
        block = np.ascontiguousarray(rows[start : start + step].T != 0)
        values = dict(zip(inputs, block, strict=True))
        for gate in gates:
            # The narrowest type that no sum can overflow. Past 64 bits, that is Python's own.
            reach = sum(map(abs, gate.weights)) + abs(gate.threshold)
            sums = np.zeros(block.shape[1], np.min_scalar_type(-reach - 1))
            for name, weight in zip(gate.inputs, gate.weights, strict=True):
                sums += values[name].astype(sums.dtype) * weight
            values[gate.name] = sums >= gate.threshold
        for place, name in enumerate(carriers):
            answers[start : start + step, place] = values[name]
    return answers


def computes(
    inputs: Sequence[str],
    gates: Sequence[GateLike],
    carriers: Sequence[str],
    rows: NDArray[Any],
    targets: _Bits,
    cares: _Bits,
) -> bool:
    """Whether the signals in `carriers` equal the targets wherever those are cared for."""
    return not ((evaluate(inputs, gates, carriers, rows) != targets) & cares).any()


def size(gates: Sequence[GateLike]) -> int:
    return sum(len(gate.inputs) > 1 for gate in gates)


def levels(gates: Sequence[GateLike]) -> dict[str, int]:
    """For each gate, the most gates of two or more inputs on a path that ends with it."""
    found: dict[str, int] = {}
    for gate in gates:
        below = max((found.get(name, 0) for name in gate.inputs), default=0)
        found[gate.name] = below + (len(gate.inputs) > 1)
    return found


def depth(gates: Sequence[GateLike]) -> int:
    return max(levels(gates).values(), default=0)


def fanin(gates: Sequence[GateLike]) -> int:
    return max((len(gate.inputs) for gate in gates), default=0)


def largest_weight(gates: Sequence[GateLike]) -> int:
    return max((abs(weight) for gate in gates for weight in gate.weights), default=0)


def keeps_limits(
    gates: Sequence[GateLike], max_fanin: int | None, max_weight: int | None, max_depth: int | None
) -> bool:
    measures = (fanin, max_fanin), (largest_weight, max_weight), (depth, max_depth)
    return all(limit is None or measure(gates) <= limit for measure, limit in measures)


def flaws(
    inputs: Sequence[str], gates: Sequence[GateLike], carriers: Sequence[str]
) -> Iterator[tuple[str, str]]:
    """Signals that keep the gates from being run in their order, each with what is wrong."""
    known = set(inputs)
    for gate in gates:
        if gate.name in known:
            yield gate.name, "names two signals"
        if len(gate.weights) != len(gate.inputs):
            yield gate.name, "needs one weight for each input"
        if any(type(number) is not int for number in (*gate.weights, gate.threshold)):
            yield gate.name, "has a weight or threshold that is no integer"
        if not known.issuperset(gate.inputs):
            yield gate.name, "reads a signal that is neither an input nor an earlier gate"
        known.add(gate.name)
    yield from ((name, "is neither an input nor a gate") for name in carriers if name not in known)
