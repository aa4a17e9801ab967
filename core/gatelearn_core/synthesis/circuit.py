"""The search's own form of a network, in which signals are numbers and inverters are free.

The inputs are the first signals, and each node adds one. A literal is twice a signal, plus one if
it is inverted.
"""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

Literal = int
FALSE, TRUE = -2, -1


def literal(signal: int, inverted: int = 0) -> Literal:
    return 2 * signal + inverted


class Node(NamedTuple):
    """True when the weighted sum of its sources reaches the threshold."""

    sources: tuple[int, ...]
    weights: tuple[int, ...]
    threshold: int


class Circuit(NamedTuple):
    width: int  # the number of inputs
    nodes: tuple[Node, ...]
    roots: tuple[Literal, ...]  # one for each target

    @property
    def levels(self) -> list[int]:
        levels = [0] * self.width
        for node in self.nodes:
            levels.append(1 + max(levels[source] for source in node.sources))
        return levels

    @property
    def depth(self) -> int:
        return max(self.levels, default=0)

    @property
    def fanin(self) -> int:
        return max((len(node.sources) for node in self.nodes), default=0)

    @property
    def weights(self) -> list[int]:
        """The absolute value of every weight."""
        return [abs(weight) for node in self.nodes for weight in node.weights]


class Builder:
    """Makes a circuit without constants, inverters, repeated nodes or nodes that nothing reads."""

    def __init__(self, width: int) -> None:
        self.width = width
        self.nodes: dict[Node, int] = {}
        self._levels = [0] * width

    def gate(self, literals: Iterable[Literal], weights: Iterable[int], threshold: int) -> Literal:
        terms: Counter[int] = Counter()
        for each, weight in zip(literals, weights, strict=True):
            if each & 1:
                threshold, weight = threshold - weight, -weight
            if each >= 0 and weight:
                terms[each >> 1] += weight
        sources = tuple(sorted(source for source in terms if terms[source]))
        weights = tuple(terms[source] for source in sources)
        if sum(weight for weight in weights if weight < 0) >= threshold:
            return TRUE
        if sum(weight for weight in weights if weight > 0) < threshold:
            return FALSE
        if len(sources) == 1:
            return literal(sources[0], weights[0] < 0)
        if (common := math.gcd(*weights)) > 1:
            weights, threshold = tuple(w // common for w in weights), -(-threshold // common)
        node = Node(sources, weights, threshold)
        if node not in self.nodes:
            self.nodes[node] = len(self._levels)
            self._levels.append(1 + max(self._levels[source] for source in sources))
        return literal(self.nodes[node])

    def level(self, each: Literal) -> int:
        return self._levels[each >> 1] if each >= 0 else 0

    def tree(
        self, literals: Iterable[Literal], fanin: int, join: Callable[[list[Literal]], Literal]
    ) -> Literal:
        """The shallowest tree in which each node joins at most `fanin` others."""
        waiting = list(literals)
        take = (len(waiting) - 2) % (fanin - 1) + 2  # so that all later nodes are full
        while len(waiting) > 1:
            waiting.sort(key=self.level)
            waiting, take = [*waiting[take:], join(waiting[:take])], fanin
        return waiting[0]

    def all_of(self, literals: Iterable[Literal], fanin: int) -> Literal:
        def join(part: list[Literal]) -> Literal:
            return self.gate(part, [1] * len(part), len(part))

        return self.tree([*literals] or [TRUE], fanin, join)

    def any_of(self, literals: Iterable[Literal], fanin: int) -> Literal:
        return self.all_of((each ^ 1 for each in literals), fanin) ^ 1

    def include(
        self, nodes: Iterable[Node], roots: Iterable[Literal], inputs: Iterable[Literal]
    ) -> list[Literal]:
        """Add nodes that are numbered on their own, and say what became of their roots."""
        now = list(inputs)
        for sources, weights, threshold in nodes:
            now.append(self.gate([now[source] for source in sources], weights, threshold))
        return [root if root < 0 else now[root >> 1] ^ root & 1 for root in roots]

    def circuit(self, roots: Sequence[Literal]) -> Circuit:
        read = {root >> 1 for root in roots}
        for node, signal in reversed(self.nodes.items()):
            if signal in read:
                read.update(node.sources)
        numbers = {signal: signal for signal in range(-1, self.width)}
        nodes: list[Node] = []
        for (sources, weights, threshold), signal in self.nodes.items():
            if signal in read:
                numbers[signal] = self.width + len(nodes)
                nodes.append(Node(tuple(numbers[each] for each in sources), weights, threshold))
        renumbered = (literal(numbers[root >> 1], root & 1) for root in roots)
        return Circuit(self.width, tuple(nodes), tuple(renumbered))
