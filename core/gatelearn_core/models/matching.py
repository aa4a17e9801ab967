"""Codes new rows the way a model's training data was coded."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
import polars as pl

from gatelearn_core.data import cells
from gatelearn_core.data.coding import (
    classes_of,
    complete_rows,
    label_cells,
    sparse_labels,
)
from gatelearn_core.data.dataset import Dataset
from gatelearn_core.data.features import UNKNOWN_WORD, inputs_of
from gatelearn_core.data.labels import Bits, positions_among
from gatelearn_core.data.schema import Column, Schema
from gatelearn_core.data.sparse import Matrix, SparseRows, as_dense
from gatelearn_core.data.table import Table
from gatelearn_core.data.truth_tables import bits
from gatelearn_core.data.truth_tables.dont_cares import without_dont_cares
from gatelearn_core.errors import InputError
from gatelearn_core.models.columns import Places, find_columns
from gatelearn_core.models.indices import lined_up
from gatelearn_core.wording import listing, suggestion

_MISSING_REMEDY = 'fill it in, or train with missing="mean"'


class Matcher(NamedTuple):
    schema: Schema
    lenient: bool  # whether a word that training never saw may pass
    missing_words: Any  # in the place of those of training

    def inputs(self, rows: Any) -> Matrix:
        """The inputs of a table, which may hold other columns too."""
        if (sparse := self._sparse_inputs(rows)) is not None:
            return sparse
        table, places = self._found(rows, labelled=False)
        table.check_sound(places.inputs)
        values = self._cells(table, places)
        if self.schema.fill is None:
            cells.check_complete(table, values, _MISSING_REMEDY)
        return self._coded(table, values)

    def labelled(self, rows: Any, target: str | int | None) -> Dataset:
        """The inputs and targets of a table. Incomplete rows are dropped where training did so."""
        schema = self.schema
        sparse = self._sparse_inputs(rows)
        if sparse is not None and target is None and not self._has_outputs:
            targets = self._targets(rows, len(rows.columns) - 1, sparse_labels(rows, False))
            origins = rows.origins_of(np.ones(rows.height, bool))
            return Dataset.assembled(schema, sparse, targets, origins=origins)
        table, places = self._found(rows, labelled=True)
        places = self._with_answers(table, places, target)
        table.check_sound([*places.inputs, *places.answers])
        table, cares = self._without_dont_cares(table, places)
        answers = {
            at: bits.bits_in(table, at) if self._has_outputs else label_cells(table, at, False)
            for at in places.answers
        }
        values = self._cells(table, places)
        if schema.missing is None:
            cells.check_complete(table, values | answers, _MISSING_REMEDY)
        if not table.height:
            raise InputError("there are no rows; give at least one")
        kept = complete_rows(table, (answers if schema.fill else values | answers).values())
        origins = table.origins_of(kept)
        if not kept.all():
            table = table.take(np.flatnonzero(kept))
            values = {at: series.filter(kept) for at, series in values.items()}
        inputs = self._coded(table, values)
        whole = np.hstack(
            [self._targets(table, at, each.filter(kept)) for at, each in answers.items()]
        )
        cares = None if cares is None else np.broadcast_to(cares[kept], whole.shape)
        return Dataset.assembled(schema, inputs, whole, cares, origins=origins)

    def recoded(self, dataset: Dataset) -> Matrix:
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
        names = [column.name for column in layout.columns]
        # A model of some of a circuit's outputs knows its inputs by the names that were made up.
        has_ours = set(self.schema.feature_names or [""]) < set(names)
        table = Table(
            columns,
            names if layout.named or has_ours else None,
            lines=dataset.lines,
            typed=True,
            first_index=layout.first_index,
            index_is_stated=layout.index_is_stated,
        )
        return self.inputs(table)

    def _sparse_inputs(self, rows: Any) -> SparseRows | None:
        """Those of a sparse file, which are never padded with zeros to a wide model's width."""
        if not isinstance(rows, Table) or rows.first_index is None or self.schema.has_words:
            return None
        if (sparse := rows.sparse) is None:
            if self.schema.layout and self.schema.layout.columns:
                return None
            values = bits.side_by_side(rows.columns[:-1]).cast(pl.Float64).to_numpy()
            row, column = np.nonzero(values)
            sparse = SparseRows.of_cells(row, column, values[row, column], values.shape)
        return lined_up(self.schema, sparse, rows)

    @property
    def _has_outputs(self) -> bool:
        layout = self.schema.layout
        return self.schema.labels.kind == "circuit" or bool(layout and layout.outputs)

    def _found(self, rows: Any, labelled: bool) -> tuple[Table, Places]:
        words = self.missing_words
        if words is None:
            words = self.schema.table_layout.missing_words
        return find_columns(self.schema, cells.with_missing_words(Table.of(rows), words), labelled)

    def _with_answers(self, table: Table, places: Places, target: str | int | None) -> Places:
        if self.schema.labels.kind == "circuit":
            if not places.answers:
                outputs = listing(self.schema.outputs)
                raise InputError(f"the rows lack some of the outputs {outputs}; add or rename them")
            return places
        if target is not None:
            places = places._replace(answers=tuple(table.positions_of(target, "target")))
        if len(places.answers) != 1 or places.answers[0] in places.inputs:
            raise InputError("it is not clear where the labels are; name their column with target")
        return places

    def _without_dont_cares(self, table: Table, places: Places) -> tuple[Table, Bits | None]:
        layout, labels = self.schema.table_layout, self.schema.labels
        words = [word for column in layout.columns for word in column.categories]
        if bits.DONT_CARES.intersection(map(bits.plain, [*words, *labels.values, *labels.others])):
            return table, None
        dashes = self.schema.missing is None and (layout.dont_cares or bool(table.bars))
        return without_dont_cares(table, places.inputs, places.answers, dashes)

    def _targets(self, table: Table, at: int, answers: pl.Series) -> Bits:
        labels, (values, codes) = self.schema.labels, classes_of(answers)
        found = positions_among([*labels.values, *labels.others], values)
        if None in found:
            row = int(np.array([each is None for each in found])[codes].argmax())
            try:
                labels.positions_of([values[codes[row]]])
            except InputError as error:
                raise InputError(f"in {table.cell(row, at)}, {error}") from None
        return labels.targets_for(values, codes)

    def _cells(self, table: Table, places: Places) -> dict[int, pl.Series]:
        """Numbers, and words that are not yet judged. Only a proof needs integers to be exact."""
        return {
            at: cells.texts_in(table, at)
            if column.categories
            else cells.numbers_in(table, at, exact=False)
            for column, at in zip(self.schema.table_layout.columns, places.inputs, strict=True)
        }

    def _coded(self, table: Table, values: dict[int, pl.Series]) -> Matrix:
        columns, fill = self.schema.table_layout.columns, self.schema.fill
        known = [
            self._known_words(table, at, series, column) if column.categories else series
            for column, (at, series) in zip(columns, values.items(), strict=True)
        ]
        inputs = inputs_of(columns, known)
        if fill is None or not any(series.null_count() for series in known):
            return inputs
        dense = as_dense(inputs)
        return np.where(np.isnan(dense), fill, dense)

    def _known_words(self, table: Table, at: int, text: pl.Series, column: Column) -> pl.Series:
        words = text.drop_nulls().unique(maintain_order=True).to_list()
        changes = {}
        for word, found in zip(words, positions_among(column.categories, words), strict=True):
            if found is None and not self.lenient:
                near = suggestion(word, column.categories)
                what = f'new to the model; {near} (or set unknown="ignore")'
                raise cells.wrong_cell(table, at, text == word, what)
            if (known := UNKNOWN_WORD if found is None else column.categories[found]) != word:
                changes[word] = known
        return text.replace(changes) if changes else text
