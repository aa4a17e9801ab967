"""Verdicts and weights in words."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from decimal import Context, Decimal
from fractions import Fraction

import numpy as np

from gatelearn_core.data.dataset import Dataset
from gatelearn_core.proofs.directions import both_directions
from gatelearn_core.proofs.verdict import Verdict
from gatelearn_core.wording import listing, percent

Number = int | float | Fraction

_MOST_TERMS = 24
_MOST_ROWS = 8
_MOST_DIGITS = 15
_WIDEST_NAME = 40
_WIDEST_SUM = 160


def explain(verdict: Verdict, dataset: Dataset) -> str:
    """The verdict and the reason for it, in a few lines."""
    name = _printable(verdict.output)
    if verdict.separable is None:
        return f"{name} is undecided: time ran out before a proof either way; raise the time limit."
    if not verdict.separable:
        lines = _refutation(verdict, dataset) + _for_designers(verdict, dataset)
        return f"{name} is not linearly separable, because " + "\n".join(lines)
    return f"{name} is linearly separable: " + "\n".join(_realization(verdict, dataset))


def witness_lines(verdict: Verdict, dataset: Dataset) -> dict[str, dict[str, int]]:
    """What joins a verdict's JSON if its witness came from a file: the line of each row."""
    if not verdict.witness or dataset.lines is None:
        return {}
    return {"witness_lines": {str(row): dataset.row_number(row) for row in verdict.witness}}


def rule(
    features: Sequence[str], weights: Iterable[Number], bias: Number = 0, *, most: int = _MOST_TERMS
) -> str:
    """A weighted sum such as `0.2·x0 + 0.1·x1 - 0.2`, with at most `most` inputs spelt out.

    Zero weights are left out. Floats show six digits; a shortened exact number is marked with `~`.
    """
    used = [(weight, name) for weight, name in zip(weights, features, strict=True) if weight]
    terms = [
        (weight < 0, f"{_number(max(weight, -weight))}·".removeprefix("1·") + _printable(name))
        for weight, name in used[:most]
    ]
    if len(used) > most:
        terms.append((False, f"... ({len(used) - most:,} more)"))
    if bias or not terms:
        terms.append((bias < 0, _number(max(bias, -bias))))
    text = "".join(f" {'-' if negative else '+'} {term}" for negative, term in terms)
    return ("-" if terms[0][0] else "") + text[3:]


def _realization(verdict: Verdict, dataset: Dataset) -> list[str]:
    weights, threshold = verdict.weights or (), verdict.threshold or 0
    if not any(weights):
        return [f"no row is {'true' if threshold > 0 else 'false'}, so every weight can be 0."]
    lines = [
        "it is true exactly when",
        f"  {rule(dataset.features, weights)} >= {_number(threshold)}",
    ]
    if dataset.is_binary:
        size = _number(sum(map(abs, weights)))
        status = "the least possible" if verdict.minimal else "not proved to be the least"
        lines.append(f"The absolute weights add up to {size}, {status}.")
    if verdict.margin is not None and verdict.midpoint is not None:
        lines.append(
            f"With the threshold midway, at {_number(verdict.midpoint)}, "
            f"the margin is {_number(verdict.margin)}"
        )
        share = verdict.noise_yield
        lines[-1] += "." if share is None else f" and the yield under noise is {percent(share)}."
    return lines


def _refutation(verdict: Verdict, dataset: Dataset) -> list[str]:
    witness, output = verdict.witness or {}, verdict.position(dataset)
    true, false = (
        [row for row in witness if dataset.targets[row, output] == side] for side in (True, False)
    )
    if len(witness) == 2:
        return [
            f"{dataset.row_name(true[0])} is true and {dataset.row_name(false[0])} is false, "
            "with the same inputs.",
            f"No rule of any kind can tell them apart.{_counting(dataset)}",
        ]
    total = sum(witness[row] for row in true)
    if len(witness) <= _MOST_ROWS and dataset.inputs.shape[1] <= _MOST_TERMS and total < 10**6:
        left, right = (
            " + ".join(f"{witness[row]}·".removeprefix("1·") + _point(dataset, row) for row in rows)
            for rows in (true, false)
        )
        if len(left) + len(right) <= _WIDEST_SUM:
            repeats = ", counting repeats" if max(witness.values()) > 1 else ""
            return [
                f"{total} true rows add up to the same as {total} false rows{repeats}:",
                f"  {left} = {right}",
                *_lines_of(dataset, true, false),
                "So whatever the weights, both sides have the same weighted sum.",
                f"True rows reach the threshold, so the left is at least {total} thresholds.",
                f"False rows stay below it, so the right is less than {total}. Both cannot hold.",
            ]
    return [
        "one point is an average of true rows and also of false rows:",
        f"  true {_places(dataset, true, '  ')}",
        f"  false {_places(dataset, false, ' ')}",
        "Any weights that put these true rows at or above a threshold put their average there too,",
        "yet an average of false rows must stay below it. Both cannot hold.",
        f"The verdict's witness has each row's exact share in its average.{_counting(dataset)}",
    ]


def _for_designers(verdict: Verdict, dataset: Dataset) -> list[str]:
    found = both_directions(dataset, verdict.position(dataset), verdict.witness or ())
    if found is None:
        return []
    name, output = _printable(dataset.features[found.input]), _printable(verdict.output)
    on, off = (
        _point(dataset, row) if len(dataset.features) <= _MOST_TERMS else dataset.row_name(row)
        for row in (found.turns_on, found.turns_off)
    )
    return [
        f"In a designer's words, {output} is not unate: {name} acts in both directions.",
        f"Raising it turns {output} on at {on} and off at {off}, but a weight has only one sign.",
    ]


def _lines_of(dataset: Dataset, true: list[int], false: list[int]) -> list[str]:
    if dataset.lines is None:
        return []
    left, right = (listing(list(map(dataset.row_number, rows))) for rows in (true, false))
    return [f"Their lines in the file are {left} on the left and {right} on the right."]


def _places(dataset: Dataset, rows: list[int], space: str) -> str:
    numbers = list(map(dataset.row_number, rows))
    return f"{'rows' if dataset.lines is None else 'in lines'}{space}{listing(numbers)}"


def _counting(dataset: Dataset) -> str:
    return " (Rows count from 0.)" if dataset.lines is None else ""


def _point(dataset: Dataset, row: int) -> str:
    return f"({','.join(str(value).removesuffix('.0') for value in dataset.inputs[row])})"


def _number(value: Number) -> str:
    if isinstance(value, float | np.floating):
        return f"{value:.6g}"
    exact = Fraction(value)
    parts = Decimal(int(exact.numerator)), Decimal(int(exact.denominator))
    if (short := Context(prec=_MOST_DIGITS).divide(*parts)) == exact:
        return f"{short.normalize():{'f' if abs(short.adjusted()) < _MOST_DIGITS else 'g'}}"
    return f"~{Context(prec=6).divide(*parts):g}"


def _printable(name: str) -> str:
    """A name from a user's file, without what could break a line or steer a terminal."""
    text = "".join(letter if letter.isprintable() else "?" for letter in name[:_WIDEST_NAME])
    return text if len(name) <= _WIDEST_NAME else f"{text}..."
