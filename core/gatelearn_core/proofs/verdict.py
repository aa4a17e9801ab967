"""The answer for one output, with its proof."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from fractions import Fraction
from typing import Any, Protocol

from gatelearn_core.data.dataset import Dataset
from gatelearn_core.errors import InputError
from gatelearn_core.jobs import Source
from gatelearn_core.proofs import checker
from gatelearn_core.wording import brief, suggestion

Exact = int | Fraction


@dataclass(frozen=True, slots=True, repr=False)
class Verdict:
    """Whether one neuron can compute an output. `separable` is None when time ran out.

    Separable: a row is true exactly when `weights · row >= threshold`. `minimal` says that no
    integer weights have a smaller sum of absolute values. A gate (0/1 inputs, both classes) has
    a `margin`, half the gap between the sums of its classes, and a `noise_yield`, the share of
    noisy copies that get every row right with the threshold at `midpoint`.

    Not separable: `witness` maps rows to positive multipliers, such that its true rows and its
    false rows have the same total multiplier and the same weighted sum.
    """

    output: str
    separable: bool | None
    weights: tuple[int, ...] | None = None
    threshold: Exact | None = None
    minimal: bool = False
    witness: Mapping[int, int] | None = field(default=None, hash=False)
    margin: Exact | None = None
    noise_yield: float | None = None

    @property
    def midpoint(self) -> Exact | None:
        """The threshold midway between a gate's classes, where it bears the most noise."""
        if self.threshold is None or self.margin is None:
            return None
        return self.threshold - self.margin

    def position(self, dataset: Dataset) -> int:
        """Which of the dataset's outputs this verdict is about."""
        try:
            return dataset.outputs.index(self.output)
        except ValueError:
            remedy = suggestion(self.output, dataset.outputs)
            raise InputError(f"the dataset has no output {brief(self.output)}; {remedy}") from None

    def check(self, dataset: Dataset) -> bool:
        """Whether the proof holds on the dataset, in exact arithmetic. Undecided is False."""
        output = self.position(dataset)
        table = dataset.inputs, dataset.targets[:, output], dataset.cares[:, output]
        if self.separable and self.weights is not None and self.threshold is not None:
            return checker.separates(*table, self.weights, self.threshold)
        return self.separable is False and checker.refutes(*table, self.witness or {})

    def to_json(self) -> dict[str, Any]:
        """Plain values that lose nothing: fractions and integers past 2^53 become text."""
        witness = self.witness
        return {
            "output": self.output,
            "separable": self.separable,
            "weights": None if self.weights is None else [_write(each) for each in self.weights],
            "threshold": _write(self.threshold),
            "minimal": self.minimal,
            "witness": witness and {str(row): _write(times) for row, times in witness.items()},
            "margin": _write(self.margin),
            "noise_yield": self.noise_yield,
        }

    @classmethod
    def from_json(cls, values: Mapping[str, Any]) -> Verdict:
        """The verdict that `to_json` wrote."""
        weights, witness = values["weights"], values["witness"]
        return cls(
            values["output"],
            values["separable"],
            None if weights is None else tuple(map(_read, weights)),
            _read(values["threshold"]),
            values["minimal"],
            # Some JSON stores reorder keys.
            witness and dict(sorted((int(row), _read(times)) for row, times in witness.items())),
            _read(values["margin"]),
            values["noise_yield"],
        )

    def __repr__(self) -> str:
        # The default would raise on an integer of more than 4,300 digits.
        shown = (
            f"{name}={brief(value, 200)}"
            for name in self.__dataclass_fields__
            if (value := getattr(self, name)) is not None or name == "separable"
        )
        return f"Verdict({', '.join(shown)})"


class VerdictSource(Source, Protocol):
    def verdicts(self, first: int, limit: int) -> dict[int, Verdict]:
        """The stored verdicts by their outputs' positions, from `first` up."""


def _write(number: Exact | None) -> int | str | None:
    if number is None:
        return None
    if number.denominator == 1 and -(2**53) < number < 2**53:
        return int(number)
    # Decimal has no limit on digits, as str(int) and int(str) do.
    return f"{Decimal(number.numerator)}/{Decimal(number.denominator)}".removesuffix("/1")


def _read(value: int | str | None) -> Any:
    if not isinstance(value, str):
        return value
    parts = [int(Decimal(part)) for part in value.split("/")]
    return Fraction(*parts) if len(parts) > 1 else parts[0]
