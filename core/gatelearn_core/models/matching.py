"""Codes new rows the way a model's training data was coded."""

from __future__ import annotations

from typing import Any

import numpy as np
import polars as pl

from gatelearn_core.data import cells
from gatelearn_core.data.coding import (
    UNKNOWN_WORD,
    classes_of,
    complete_rows,
    inputs_of,
    label_cells,
)
from gatelearn_core.data.dataset import Dataset
from gatelearn_core.data.inputs import Inputs
from gatelearn_core.data.labels import positions_among
from gatelearn_core.data.origins import Origins
from gatelearn_core.data.schema import Column, Layout, Schema
from gatelearn_core.data.table import Table
from gatelearn_core.errors import InputError
from gatelearn_core.wording import counted, listing, suggestion

_MISSING_REMEDY = 'fill it in, or train with missing="mean"'


def inputs_for(schema: Schema, rows: Any, lenient: bool) -> Inputs:
    """The inputs of a table, which may hold other columns too."""
    table, positions, _ = _matched(schema.table_layout, Table.of(rows), labelled=False)
    values = _values(schema, table, positions, lenient)
    if schema.fill is None:
        cells.check_complete(table, values, _MISSING_REMEDY)
    return _filled(schema, list(values.values()))


def labelled_for(schema: Schema, rows: Any, target: str | int | None, lenient: bool) -> Dataset:
    """The inputs and targets of a table. Incomplete rows are dropped where training did so."""
    table, positions, label = _matched(schema.table_layout, Table.of(rows), labelled=True)
    if schema.labels.kind == "circuit":
        labels = [table.position_of(name, "the model's output") for name in schema.outputs]
        answers = {at: cells.numbers_in(table, at) for at in labels}
    else:
        label = label if target is None else table.position_of(target, "target")
        if label is None or label in positions:
            raise InputError("it is not clear where the labels are; name their column with target")
        answers = {label: label_cells(table, label, ignore_case=False)}
    values = _values(schema, table, positions, lenient)
    if schema.missing is None:
        cells.check_complete(table, values | answers, _MISSING_REMEDY)
    if not table.height:
        raise InputError("there are no rows; give at least one")
    kept = complete_rows(table, (answers if schema.fill else values | answers).values())
    inputs = _filled(schema, [series.filter(kept) for series in values.values()])
    targets = [
        schema.labels.targets_for(*classes_of(each.filter(kept))) for each in answers.values()
    ]
    origins = Origins.of(table.lines, kept)
    return Dataset.assembled(schema, inputs, np.hstack(targets), origins=origins)


def recoded_for(schema: Schema, dataset: Dataset, lenient: bool) -> Inputs:
    """The inputs of a dataset that was coded by itself, perhaps with other categories."""
    layout = dataset.schema.table_layout
    columns, start = [], 0
    for column in layout.columns:
        block = dataset.inputs[:, start : start + len(column.features)]
        series = pl.Series(block[:, 0])
        if column.categories:
            codes = block[:, 0] == 1 if len(column.categories) == 2 else block.argmax(axis=1)
            series = pl.Series(column.categories).gather(codes.astype(np.intp))
        if dataset.filled is not None:
            series = series.scatter(np.flatnonzero(dataset.filled[:, start]), None)
        columns.append(series)
        start += block.shape[1]
    if layout.first_index is not None:
        columns.append(columns[0])  # stands where a sparse table has its label
    header = [column.name for column in layout.columns] if layout.named else None
    table = Table(columns, header, lines=dataset.lines, typed=True, first_index=layout.first_index)
    return inputs_for(schema, table, lenient)


def _matched(layout: Layout, table: Table, labelled: bool) -> tuple[Table, list[int], int | None]:
    """Where the model's columns are in the table, and where the label is if that is clear."""
    count, width = len(layout.columns), len(table.columns)
    if table.first_index is not None:
        return _padded(layout, table), list(range(count)), count
    if table.header:
        wanted = [*layout.columns, *filter(None, [layout.label])]
        found = positions_among(table.names, [column.name for column in wanted])
        positions = [position for position in found[:count] if position is not None]
        if len(set(positions)) == count:
            if layout.label and layout.named:
                return table, positions, found[-1]
            spare = set(range(width)).difference(positions)
            return table, positions, spare.pop() if len(spare) == 1 else None
        if layout.named:
            absent = [
                each.name for each, at in zip(layout.columns, found, strict=False) if at is None
            ]
            raise InputError(
                f"the model needs the column(s) {listing(absent or [each.name for each in wanted])}"
                f", but the rows have {listing(table.names)}; add or rename them"
            )
    positions = [column.position for column in layout.columns]
    label = layout.label.position if layout.label else None
    # A bare row of the wrong length is a mistake; a file may well keep its other columns.
    has_more = labelled or not table.typed
    if has_more and width == layout.width:
        return table, positions, label
    if width == count:
        return table, list(range(count)), None
    if has_more and label is None and width == layout.width + 1:
        return table, positions, width - 1
    if has_more and label is not None and width == layout.width - 1 and not labelled:
        return table, [position - (position > label) for position in positions], None
    raise InputError(
        f"the rows have {counted(width, 'value')}, but the model needs {count}; "
        f"give {listing([column.name for column in layout.columns])}"
    )


def _padded(layout: Layout, table: Table) -> Table:
    """A sparse table with the model's columns: an index that it never uses is zero."""
    *columns, label = table.columns
    zeros = pl.zeros(table.height, pl.UInt8, eager=True)
    count = len(layout.columns)
    if (layout.first_index, table.first_index) == (1, 0):
        raise InputError("the indices start at 0, but the training file's at 1; add 1 to each")
    if (layout.first_index, table.first_index) == (0, 1):
        columns.insert(0, zeros)
    # Beyond a sparse training file's last index every input was zero, and so has no weight.
    if len(columns) > count and layout.first_index is None:
        raise InputError(
            f"the rows have {len(columns):,} inputs, but the model needs {count:,}; drop the rest"
        )
    columns += [zeros] * (count - len(columns))
    return Table([*columns[:count], label], lines=table.lines)


def _values(
    schema: Schema, table: Table, positions: list[int], lenient: bool
) -> dict[int, pl.Series]:
    return {
        at: _known_words(table, at, column, lenient)
        if column.categories
        else cells.numbers_in(table, at)
        for column, at in zip(schema.table_layout.columns, positions, strict=True)
    }


def _known_words(table: Table, position: int, column: Column, lenient: bool) -> pl.Series:
    text = cells.texts_in(table, position)
    words = text.drop_nulls().unique(maintain_order=True).to_list()
    changes = {}
    for word, found in zip(words, positions_among(column.categories, words), strict=True):
        if found is None and lenient:
            changes[word] = UNKNOWN_WORD
        elif found is None:
            what = (
                f'new to the model; {suggestion(word, column.categories)} (or set unknown="ignore")'
            )
            raise cells.wrong_cell(table, position, text == word, what)
        elif word != column.categories[found]:
            changes[word] = column.categories[found]
    return text.replace(changes) if changes else text


def _filled(schema: Schema, values: list[pl.Series]) -> Inputs:
    inputs = inputs_of(schema.table_layout.columns, values)
    if schema.fill is None or not any(series.null_count() for series in values):
        return inputs
    return np.where(np.isnan(inputs), schema.fill, inputs)
