"""Verdicts for people."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from gatelearn.cli import screen
from gatelearn_core.data.dataset import Dataset
from gatelearn_core.proofs.explanation import explain, rule
from gatelearn_core.proofs.verdict import Verdict

_MOST_EXPLAINED = 4
_MOST_LISTED = 64
_WORDS = {True: "separable", False: "not separable", None: "undecided"}


def report_verdicts(verdicts: Sequence[Verdict], dataset: Dataset) -> None:
    if len(verdicts) <= _MOST_EXPLAINED:
        for verdict in verdicts:
            screen.say("\n", explain(verdict, dataset))
        return
    screen.say()
    header = ["output", "verdict", "yield", "proof"]
    screen.table(header, (_row(each, dataset) for each in verdicts[:_MOST_LISTED]), text=header)
    counts = Counter(verdict.separable for verdict in verdicts)
    tally = ", ".join(f"{counts[kind]:,} {word}" for kind, word in _WORDS.items() if counts[kind])
    screen.say(f"\n{len(verdicts):,} outputs: {tally}. --json gives every proof in full.")


def _row(verdict: Verdict, dataset: Dataset) -> list[object]:
    proof = ""
    if verdict.weights is not None:
        proof = (
            f"{rule(dataset.features, verdict.weights)} >= {rule([], [], verdict.threshold or 0)}"
        )
        proof += " (minimal)" if verdict.minimal else ""
    elif verdict.witness:
        rows = list(verdict.witness)
        if dataset.is_binary and len(dataset.features) <= 32:  # a designer knows a row by its bits
            shown = ["".join(str(int(bit)) for bit in dataset.inputs[row]) for row in rows[:6]]
        else:
            shown = [str(row) for row in rows[:6]]
        proof = f"rows {', '.join(shown)}{'...' if rows[6:] else ''} conflict"
    return [verdict.output, _WORDS[verdict.separable], screen.share(verdict.noise_yield), proof]
