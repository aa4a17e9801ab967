"""An X among the inputs stands for both values. As an output, it leaves the row free."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from gatelearn_core.data.labels import Bits
from gatelearn_core.data.table import Table
from gatelearn_core.data.truth_tables import bits
from gatelearn_core.limits import check_arity
from gatelearn_core.wording import counted


def without_dont_cares(
    table: Table, inputs: Sequence[int], outputs: Sequence[int], dashes: bool
) -> tuple[Table, Bits | None]:
    """The table with a row for each case, and its cares (rows by outputs) if it had any X.

    Without `dashes`, a dash is left to be a missing cell.
    """
    marks = bits.DONT_CARES if dashes else bits.DONT_CARES - bits.DASHES
    if not all(bits.is_logic(table.columns[at].head(20)) for at in inputs[:3]):
        return table, None
    free = {
        at: cells
        for at in (*inputs, *outputs)
        if (cells := _marked(table.columns[at], marks)) is not None
    }
    if not free or not all(bits.is_logic(table.columns[at]) for at in inputs):
        return table, None
    whole, cares = _expanded(table, inputs, outputs, free)
    # Where rows contradict each other, these are observations, and a dash is one that is missing.
    repeats = bits.distinct_rows(whole.columns[at] for at in inputs) < whole.height
    if dashes and repeats and not table.bars and _contradicts(whole, inputs, outputs, cares):
        return without_dont_cares(table, inputs, outputs, dashes=False)
    if free_inputs := [free[at] for at in inputs if at in free]:
        rows = int(np.any(free_inputs, axis=0).sum())
        note = f"read don't-cares among the inputs of {counted(rows, 'row')} as both values"
        whole = replace(whole, notes=(*whole.notes, note))
    return whole, cares


def _marked(series: pl.Series, marks: Collection[str]) -> Bits | None:
    if series.dtype != pl.String or not series.cast(pl.Float64, strict=False).null_count():
        return None
    if not bits.is_logic(series):
        return None
    found = [cell for cell in series.unique().drop_nulls() if bits.plain(cell) in marks]
    return series.is_in(found).fill_null(False).to_numpy() if found else None


def _expanded(
    table: Table, inputs: Sequence[int], outputs: Sequence[int], free: dict[int, Bits]
) -> tuple[Table, Bits]:
    doublings = sum((free[at] for at in inputs if at in free), np.zeros(table.height, np.int64))
    check_arity(int(doublings.max()))
    counts = 1 << doublings
    Table.check_size(int(counts.sum()), len(table.columns))
    sources = np.repeat(np.arange(table.height), counts)
    # A row's copies count up in binary through its free inputs.
    copies = np.arange(len(sources)) - (np.cumsum(counts) - counts)[sources]
    whole = table.take(sources)
    columns, cares = list(whole.columns), np.ones((len(sources), len(outputs)), bool)
    beside = [table.columns[at].unique() for at in inputs]
    for at in reversed([*outputs, *inputs]):
        if at in free:
            marked, values = free[at][sources], np.zeros(len(sources), np.int64)
            if at in outputs:
                cares[:, outputs.index(at)] = ~marked
            else:
                values, copies = copies & 1, copies >> marked
            words = pl.Series(bits.spellings(table.columns[at], beside)).gather(values)
            columns[at] = words.zip_with(pl.Series(marked), columns[at])
    said = [*(columns[at] for at in (*inputs, *outputs)), *map(pl.Series, cares.T)]
    firsts = _are_first(bits.side_by_side(said))
    if (is_free := np.count_nonzero(cares, axis=1) == 0).any():
        # A row that assigns nothing, such as a last "- - | -", adds only the cases that are left.
        order = np.argsort(is_free, kind="stable")
        cases = bits.side_by_side(columns[at].gather(order) for at in inputs)
        firsts[order] &= ~is_free[order] | _are_first(cases)
    kept = np.flatnonzero(firsts) if doublings.any() else sources
    return replace(whole, columns=columns).take(kept), cares[kept]


def _are_first(rows: pl.DataFrame) -> Bits:
    return rows.select(pl.struct(pl.all()).is_first_distinct()).to_series().to_numpy(writable=True)


def _contradicts(table: Table, inputs: Sequence[int], outputs: Sequence[int], cares: Bits) -> bool:
    for output, cared in zip(outputs, cares.T, strict=True):
        *cases, answers = (table.columns[at].filter(cared) for at in (*inputs, output))
        if bits.distinct_rows(cases) < bits.distinct_rows([*cases, answers]):
            return True
    return False
