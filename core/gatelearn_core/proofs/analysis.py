"""Gives every output a verdict within one time limit: the quick proofs first, minimizing last."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from fractions import Fraction

import numpy as np

from gatelearn_core.dataset import Dataset
from gatelearn_core.proofs.clock import Clock, Interrupted, OutOfTime, Poll
from gatelearn_core.proofs.decision import confirmed, confirmed_witness, decide
from gatelearn_core.proofs.noise import noise_yield
from gatelearn_core.proofs.options import AnalysisOptions, check_options
from gatelearn_core.proofs.rounding import Rule
from gatelearn_core.proofs.shortcuts import short_witnesses
from gatelearn_core.proofs.space import Problem, Space
from gatelearn_core.proofs.verdict import Exact, Verdict

_OVERTIME = 0.5  # seconds past the limit, to check and measure the best gates found by then
_EXACT_IN_FLOATS = 2**52


def iter_verdicts(
    dataset: Dataset,
    options: AnalysisOptions,
    *,
    outputs: Sequence[int] | None = None,
    interrupt: Callable[[], bool] | None = None,
) -> Iterator[tuple[int, Verdict]]:
    """Each output's index and final verdict, in any order.

    `interrupt` is asked several times a second, on the caller's thread. Once it says True, the
    iterator ends without the outputs that are unfinished.
    """
    clock = Clock(options.time_limit, interrupt)
    check_options(dataset, options)
    chosen = range(len(dataset.outputs)) if outputs is None else outputs
    with suppress(Interrupted):
        yield from _Analysis(dataset, options, clock).verdicts(chosen)


class _Analysis:
    def __init__(self, dataset: Dataset, options: AnalysisOptions, clock: Clock) -> None:
        self.dataset, self.options, self.clock = dataset, options, clock
        self.space = Space(dataset)
        self.overtime = clock.allow(clock.left + _OVERTIME)
        self.first_rules: dict[int, Rule] = {}
        self.best_rules: dict[int, Rule] = {}

    def verdicts(self, outputs: Sequence[int]) -> Iterator[tuple[int, Verdict]]:
        names, clock = self.dataset.outputs, self.clock
        undecided = dict.fromkeys(outputs)
        with suppress(OutOfTime):
            for output, rows in short_witnesses(
                self.space, list(undecided), clock.allow(clock.left)
            ):
                del undecided[output]
                witness = confirmed_witness(self.dataset, output, rows)
                yield output, Verdict(names[output], False, witness=witness)

        for output, proof in clock.take_turns(list(undecided), self._decide):
            del undecided[output]
            if not isinstance(proof, Rule):
                yield output, Verdict(names[output], False, witness=proof)
            elif self.options.minimize:
                self.first_rules[output] = self.best_rules[output] = proof
            else:
                yield output, self._measured(output, proof, minimal=False)
        for output in undecided:
            yield output, Verdict(names[output], None)

        for output, minimal in clock.take_turns(list(self.first_rules), self._minimize):
            yield output, self._measured(output, self.best_rules.pop(output), minimal)
        for output, rule in self.best_rules.items():
            yield output, self._measured(output, rule, minimal=False)

    def _decide(self, output: int, poll: Poll) -> Rule | dict[int, int]:
        return decide(Problem(self.space, output), poll)

    def _minimize(self, output: int, poll: Poll) -> bool:
        from gatelearn_core.proofs.minimal import minimize

        problem = Problem(self.space, output)

        def keep(rule: Rule) -> None:
            # On a tie the later rule wins, so that a turn cut short leaves no trace.
            if rule.size <= self.best_rules[output].size:
                self.best_rules[output] = confirmed(problem, rule, self.overtime)

        return minimize(problem, self.first_rules[output], keep, poll, self.overtime)

    def _measured(self, output: int, rule: Rule, minimal: bool) -> Verdict:
        """The verdict of a separable output, with margin and yield if it is a gate."""
        margin: Exact | None = None
        threshold, share = rule.threshold, None
        if self.space.is_binary and 0 < rule.size < _EXACT_IN_FLOATS:
            with suppress(OutOfTime):
                self.overtime()
                problem, weights = Problem(self.space, output), np.array(rule.weights, float)
                low, high = map(int, problem.edges(weights, self.overtime))
                if high != threshold:
                    threshold = confirmed(
                        problem, Rule(rule.weights, high), self.overtime
                    ).threshold
                margin = Fraction(high - low, 2)
                if self.options.trials:
                    midpoint = (low + high) / 2
                    share = noise_yield(problem, weights, midpoint, self.options, self.overtime)
        name = self.dataset.outputs[output]
        return Verdict(name, True, rule.weights, threshold, minimal, None, margin, share)
