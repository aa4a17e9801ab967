"""Finds where a truth table's inputs end and its outputs begin."""

from __future__ import annotations

import re
from collections.abc import Sequence

from gatelearn_core.data.table import Table
from gatelearn_core.data.truth_tables.bits import distinct_rows, is_logic, lists_every_combination

_OUTPUT = re.compile(
    r"(?i)(?:sum|carry|borrow|diff|difference|[cb]?_?out|output)[ _]?\w?|[yf]_?\d+"
)
_ADDER = re.compile(r"(?i)(?:c|c_?o|c_?out|carry) (?:s|sum)")  # two names, in sort order


def outputs_among(table: Table, used: Sequence[int]) -> list[int]:
    """The columns that the table itself marks as outputs: after a bar or a gap, or by name."""
    bars = [at for at in table.bars if used[0] < at <= used[-1]]
    gaps = [at for at in (*table.gaps, *table.blank_columns) if used[0] < at <= used[-1]]
    if gaps and not all(is_logic(table.columns[at]) for at in used):
        gaps = []
    # Inputs may be set apart in groups too, but then the first group's rows repeat.
    candidates = [] if len(bars) == 1 else sorted(bars or gaps)
    first = next((at for at in candidates if _divides(table, used, at)), max(bars, default=None))
    if first is not None:
        return [at for at in used if at >= first]
    spare = beyond_the_combinations(table, used[:-1])
    names = [table.names[at].casefold() for at in (*spare, used[-1])]
    if spare and (
        all(map(_OUTPUT.fullmatch, names[:-1])) or _ADDER.fullmatch(" ".join(sorted(names)))
    ):
        return [*spare, used[-1]]
    return []


def beyond_the_combinations(table: Table, inputs: Sequence[int]) -> list[int]:
    """The columns of bits after those that list every combination, which may be outputs."""
    arity = table.height.bit_length() - 1
    columns = [table.columns[at] for at in inputs]
    if not 1 < arity < len(inputs) or not lists_every_combination(columns[:arity]):
        return []
    if not all(map(is_logic, columns)):
        return []
    return [at for at in inputs[arity:] if table.columns[at].n_unique() > 1]


def _divides(table: Table, used: Sequence[int], first_output: int) -> bool:
    cases = distinct_rows(table.columns[at] for at in used if at < first_output)
    return 2 * cases > table.height or cases == distinct_rows(table.columns[at] for at in used)
