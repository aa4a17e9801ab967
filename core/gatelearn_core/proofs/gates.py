"""The proved rules that an export is made of."""

from __future__ import annotations

from collections.abc import Iterable

from gatelearn_core.data.dataset import Dataset
from gatelearn_core.errors import InputError
from gatelearn_core.proofs import checker
from gatelearn_core.proofs.solving.rounding import Rule
from gatelearn_core.proofs.verdict import Verdict
from gatelearn_core.wording import brief, listing

Verdicts = Verdict | Iterable[Verdict]


def proved_rules(dataset: Dataset, verdicts: Verdicts) -> dict[int, Rule]:
    """The rule of each separable output by its index, checked again on this very dataset."""
    positions = {name: position for position, name in enumerate(dataset.outputs)}
    rules = {}
    for verdict in [verdicts] if isinstance(verdicts, Verdict) else verdicts:
        if not verdict.separable:
            continue
        output = positions.get(verdict.output)
        rule = Rule(verdict.weights or (), verdict.threshold or 0)
        if output is None or not checker.separates(
            dataset.inputs, dataset.targets[:, output], dataset.cares[:, output], *rule
        ):
            raise InputError(
                f"the verdict on {brief(verdict.output)} does not hold on this dataset; "
                "give the dataset that was analyzed"
            )
        rules[output] = rule
    if not rules:
        raise InputError(
            f"no neuron was found for {listing(dataset.outputs)}, so there is nothing to export; "
            "only separable outputs have one"
        )
    return dict(sorted(rules.items()))
