"""Decides one output. The solvers only propose: every answer has passed the checker."""

from __future__ import annotations

import itertools

import numpy as np

from gatelearn_core.data.dataset import Dataset
from gatelearn_core.proofs import checker
from gatelearn_core.proofs.solving.clock import Poll
from gatelearn_core.proofs.solving.rounding import Rule, gate_rule, rounded_rule
from gatelearn_core.proofs.solving.space import Problem

Witness = dict[int, int]


def decide(problem: Problem, poll: Poll) -> Rule | Witness:
    width = problem.space.width
    if not len(problem.true) or not len(problem.false):
        return confirmed(problem, Rule((0,) * width, int(len(problem.false) > 0)), poll)
    if problem.is_complete and (votes := gate_rule(problem, np.sign(problem.correlations), poll)):
        return confirmed(problem, votes, poll)

    # HiGHS and FLINT load only for outputs that need them.
    from gatelearn_core.proofs.solving.separation import separate

    guess = separate(problem, poll)
    rule = rounded_rule(problem, guess, poll)
    if rule and not _counterexamples(problem, rule, poll):
        return rule

    from gatelearn_core.proofs.solving.exact import ExactRows

    # The rows that the floats point at nearly always hold a witness.
    support = guess.support.tolist()
    rows = {*support, int(problem.true[0]), int(problem.false[0])}
    proof = ExactRows(problem, sorted(rows), poll).decide(support)
    while isinstance(proof, Rule):
        if not (wrong := _counterexamples(problem, proof, poll)):
            return proof
        _insist(rows.isdisjoint(wrong))
        rows.update(wrong, guess.rows.tolist())
        proof = ExactRows(problem, sorted(rows), poll).decide_magnified()
    inputs = problem.space.dataset.inputs
    _insist(checker.refutes(inputs, problem.targets, problem.cares, proof, poll))
    return proof


def confirmed(problem: Problem, rule: Rule, poll: Poll) -> Rule:
    """The rule, once the checker has found it right on every row."""
    _insist(not _counterexamples(problem, rule, poll))
    return rule


def confirmed_witness(dataset: Dataset, output: int, rows: list[int]) -> Witness:
    """These rows, each counted once, when the checker has found that they refute the output."""
    witness = dict.fromkeys(rows, 1)
    targets, cares = dataset.targets[:, output], dataset.cares[:, output]
    _insist(checker.refutes(dataset.inputs, targets, cares, witness))
    return witness


def _counterexamples(problem: Problem, rule: Rule, poll: Poll) -> list[int]:
    inputs = problem.space.dataset.inputs
    wrong = checker.wrong_rows(inputs, problem.targets, problem.cares, *rule, poll)
    return list(itertools.islice(wrong, 50 + 2 * problem.space.width))


def _insist(holds: bool) -> None:
    if not holds:
        raise RuntimeError("the checker rejected an exact proof; this is a bug in gatelearn")
