"""Gives every output a verdict within one time limit: the quick proofs first, minimizing last."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction

import numpy as np

from gatelearn_core.data.dataset import Dataset
from gatelearn_core.proofs.decision import Witness, confirmed, confirmed_witness, decide
from gatelearn_core.proofs.noise import noise_yield
from gatelearn_core.proofs.options import AnalysisOptions, check_options
from gatelearn_core.proofs.solving.clock import Clock, Interrupted, OutOfTime, Poll
from gatelearn_core.proofs.solving.rounding import Rule
from gatelearn_core.proofs.solving.shortcuts import short_witnesses
from gatelearn_core.proofs.solving.space import Problem, Space
from gatelearn_core.proofs.verdict import Verdict

_OVERTIME = 0.5  # seconds past the limit, to check and measure the best gates found by then
_QUICK_MEASURE = 0.25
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
        yield from Analysis(dataset, options, clock).verdicts(chosen)


class Analysis:
    """`drafts` has the separable outputs whose verdicts are proved but may still improve."""

    def __init__(self, dataset: Dataset, options: AnalysisOptions, clock: Clock) -> None:
        self.dataset, self.options, self.clock = dataset, options, clock
        self.space = Space(dataset)
        self.overtime = clock.allow(clock.left + _OVERTIME)
        self.first_rules: dict[int, Rule] = {}  # the rule that decided each draft
        self.drafts: dict[int, Verdict] = {}

    def verdicts(self, outputs: Sequence[int]) -> Iterator[tuple[int, Verdict]]:
        names, clock = self.dataset.outputs, self.clock
        undecided = dict.fromkeys(outputs)
        with suppress(OutOfTime):
            poll = clock.allow(clock.left)
            for output, rows in short_witnesses(self.space, list(undecided), poll):
                del undecided[output]
                witness = confirmed_witness(self.dataset, output, rows)
                yield output, Verdict(names[output], False, witness=witness)

        for output, proof in clock.round_robin(list(undecided), self._decide):
            del undecided[output]
            if not isinstance(proof, Rule):
                yield output, Verdict(names[output], False, witness=proof)
                continue
            self.first_rules[output] = proof
            self._keep_if_smaller(output, proof)
            if not self.options.minimize:
                with suppress(OutOfTime):  # a slow yield waits until all outputs are decided
                    yield output, self._measure(output, clock.allow(_QUICK_MEASURE))
        for output in undecided.keys() - self.drafts.keys():
            yield output, Verdict(names[output], None)

        yield from clock.round_robin(
            [output for output in self.drafts if output in self.first_rules], self._finish
        )
        with suppress(OutOfTime):
            for output in list(self.drafts):
                yield output, self._measure(output, self.overtime)
        yield from list(self.drafts.items())

    def _decide(self, output: int, poll: Poll) -> Rule | Witness:
        return decide(Problem(self.space, output), poll)

    def _keep_if_smaller(self, output: int, rule: Rule) -> None:
        # On a tie the later rule wins, so that a search that was cut short leaves no trace.
        draft = self.drafts.get(output)
        if draft is None or rule.size <= sum(map(abs, draft.weights or ())):
            self.drafts[output] = Verdict(self.dataset.outputs[output], True, *rule)

    def _finish(self, output: int, poll: Poll) -> Verdict:
        if self.options.minimize and not self.drafts[output].minimal:
            self._minimize(output, poll)
        return self._measure(output, poll)

    def _minimize(self, output: int, poll: Poll) -> None:
        from gatelearn_core.proofs.solving.minimal import minimize

        problem = Problem(self.space, output)

        def keep(rule: Rule) -> None:
            self._keep_if_smaller(output, confirmed(problem, rule, self.overtime))

        if minimize(problem, self.first_rules[output], keep, poll, self.overtime):
            self.drafts[output] = replace(self.drafts[output], minimal=True)

    def _measure(self, output: int, poll: Poll) -> Verdict:
        """Make a draft final. A gate gains its margin, and then its yield."""
        draft = self.drafts[output]
        whole = draft.weights or ()
        if self.space.is_binary and 0 < sum(map(abs, whole)) < _EXACT_IN_FLOATS:
            problem, weights = Problem(self.space, output), np.array(whole, float)
            low, high = map(int, problem.edges(weights, poll))
            if draft.threshold != high:
                confirmed(problem, Rule(whole, high), poll)
            draft = replace(draft, threshold=high, margin=Fraction(high - low, 2))
            self.drafts[output] = draft
            if self.options.trials:
                share = noise_yield(problem, weights, (low + high) / 2, self.options, poll)
                self.drafts[output] = replace(draft, noise_yield=share)
        return self.drafts.pop(output)
