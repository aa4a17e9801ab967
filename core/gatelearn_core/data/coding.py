"""Makes a dataset of a table: chooses its columns, and codes them as numbers."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import takewhile
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from gatelearn_core.data import cells
from gatelearn_core.data.identifiers import all_differ, identifiers_among
from gatelearn_core.data.inputs import Inputs, as_inputs, check_one_each, column_means
from gatelearn_core.data.labels import (
    Bits,
    Label,
    Labels,
    code_classes,
    code_labels,
    distinct_labels,
    sort_key,
)
from gatelearn_core.data.origins import Origins
from gatelearn_core.data.schema import Column, Layout, Missing, Schema
from gatelearn_core.data.table import Table, series_of
from gatelearn_core.errors import InputError
from gatelearn_core.limits import check_dataset_bytes
from gatelearn_core.wording import brief, counted, listing

UNKNOWN_WORD = "\0"  # no category can be spelt so
_MISSING_REMEDY = 'fill it in, or set missing="drop" or missing="mean"'


class Coded(NamedTuple):
    """The parts of a dataset, as `Dataset.assembled` takes them."""

    schema: Schema
    inputs: Inputs
    targets: Bits
    cares: Bits | None
    filled: Bits | None
    notes: tuple[str, ...]
    origins: Origins | None


def code_table(
    table: Table,
    *,
    target: str | int | None = None,
    ignore: Any = (),
    positive: Label | None = None,
    missing: Missing | None = None,
    categorical: Any = (),
    ignore_case: bool | None = None,
    keep_columns: Any = (),
) -> Coded:
    """The dataset in a table that holds its own labels. See `load` for the options."""
    if table.first_index is not None and (target is not None or ignore != ()):
        raise InputError("a sparse file fixes its label and inputs; leave out target and ignore")
    if ignore_case not in (None, True, False):
        raise InputError(f"ignore_case is {brief(ignore_case)}; give True or False")
    ignored = _positions(table, ignore, "ignore")
    as_text = _positions(table, categorical, "categorical")
    label = None if target is None else table.position_of(target, "target")
    if label in ignored:
        raise InputError("the target is among the ignored columns; choose another", field="target")
    used, notes = _used_columns(table, ignored, label)
    if len(used) < 2:
        raise InputError(
            f"the table has {counted(len(used), 'column')} to use, but needs inputs and a label; "
            "check its separator and what is ignored"
        )
    label = used[-1] if label is None else label
    used.remove(label)
    wanted = _positions(table, keep_columns, "keep_columns")
    notes += _remove_identifiers(table, used, wanted | as_text)
    as_text |= {at for at in wanted & set(used) if not cells.holds_numbers(table.columns[at])}
    answers = label_cells(table, label, ignore_case, as_text=label in as_text)
    rows = _Rows.read(table, used, {label: answers}, missing, as_text, ignore_case)
    what = f"the labels in {table.column(label)}"
    targets, labels = code_classes(*classes_of(answers.filter(rows.kept)), positive, what)
    return rows.coded(targets, labels, Column(table.names[label], label), notes)


def code_rows(
    inputs: Any,
    labels: NDArray[Any],
    features: Sequence[str] | None,
    positive: Label | None,
    missing: Missing | None,
    keep_columns: Any,
) -> tuple[Coded, Bits]:
    """The dataset of a table whose labels come beside it, and which of its rows were kept."""
    table = Table.of(inputs)
    if features is not None:
        if len(features) != len(table.columns):
            raise InputError(
                f"there are {len(features)} names for {len(table.columns)} features; "
                "give one for each"
            )
        table = replace(table, header=features)
    check_one_each(labels, table.height, "labels")
    answers = {}
    if missing and labels.size == len(labels):
        series = series_of(labels.ravel())
        answers[-1] = cells.texts_in(Table([series]), 0)
    used, notes = _used_columns(table, set(), None)
    wanted = _positions(table, keep_columns, "keep_columns")
    if table.header and features is None:
        notes += _remove_identifiers(table, used, wanted)
    as_text = {at for at in wanted if not cells.holds_numbers(table.columns[at])}
    rows = _Rows.read(table, used, answers, missing, as_text, None)
    return rows.coded(*code_labels(labels[rows.kept], positive), None, notes), rows.kept


def label_cells(
    table: Table, position: int, ignore_case: bool | None, as_text: bool = False
) -> pl.Series:
    series = table.columns[position]
    if series.dtype == pl.Boolean:
        return series
    if series.dtype == pl.String:
        words = cells.words_in(table, position, ignore_case)
        distinct = words.drop_nulls().unique()
        unparsed = distinct.str.replace("−", "-").cast(pl.Float64, strict=False).null_count()
        any_two = unparsed and len(distinct) <= 2
        no_figures = unparsed == len(distinct)
        if as_text or table.typed or any_two or no_figures or not cells.holds_numbers(series):
            return words
        # A float cannot tell long integers apart.
        if (whole := words.cast(pl.Int64, strict=False)).null_count() == words.null_count():
            return whole
    remedy = f"correct it, or set categorical={table.key(position)} if it is a class"
    return cells.numbers_in(table, position, remedy)


def classes_of(answers: pl.Series) -> tuple[list[Label], NDArray[Any]]:
    """The labels that occur, and for each row its label's position among them."""
    if answers.dtype != pl.String:
        return distinct_labels(answers.to_numpy())
    words = answers.unique()
    return words.to_list(), answers.cast(pl.Enum(words)).to_physical().to_numpy()


def inputs_of(columns: Sequence[Column], values: Sequence[pl.Series]) -> Inputs:
    """The columns side by side, text one-hot coded, with NaN for what is missing."""
    numbers = [each for each in values if each.dtype != pl.String]
    complete = not any(each.null_count() for each in values)
    kind, itemsize = pl.Float64(), 8
    if complete and all(map(_fits_bytes, numbers)):
        kind, itemsize = pl.UInt8(), 1  # type: ignore[assignment]
    elif all(each.dtype == pl.Float32 for each in values):
        kind, itemsize = pl.Float32(), 4  # type: ignore[assignment]
    check_dataset_bytes(itemsize * len(values[0]) * sum(len(each.features) for each in columns))
    features = []
    for column, series in zip(columns, values, strict=True):
        if column.categories:
            codes = series.cast(pl.Enum([*column.categories, UNKNOWN_WORD])).to_physical()
            first = len(column.categories) - len(column.features)
            features += [
                (codes == code).cast(kind) for code in range(first, len(column.categories))
            ]
        else:
            features.append(series if series.dtype == kind else series.cast(kind))
    frame = pl.DataFrame({str(position): each for position, each in enumerate(features)})
    return as_inputs(frame.to_numpy(order="c"))


def _fits_bytes(numbers: pl.Series) -> bool:
    return bool(numbers.cast(pl.UInt8, strict=False).eq_missing(numbers).all())


def _positions(table: Table, keys: Any, option: str) -> set[int]:
    several = isinstance(keys, Iterable) and not isinstance(keys, str)
    return {table.position_of(key, option) for key in (keys if several else [keys])}


def _used_columns(
    table: Table, ignored: set[int], label: int | None
) -> tuple[list[int], list[str]]:
    if not table.height:
        raise InputError("there are no rows; give at least one")
    filled = [
        position
        for position, series in enumerate(table.columns)
        if series.null_count() < table.height or not table.is_unnamed(position) or position == label
    ]
    used = [position for position in filled if position not in ignored]
    notes = []
    # Each time that pandas reads and saves a file, it may gain another column of row names.
    for position in takewhile(table.is_unnamed, filled if table.header else ()):
        if position in used and position != label:
            used.remove(position)
            notes.append(f"left out the row names in column {position}")
    if ignored:
        keys = [at if table.is_unnamed(at) else table.names[at] for at in sorted(ignored)]
        notes.append(f"ignored column{'s' * (len(keys) > 1)} {listing(keys)}")
    return used, notes


def _remove_identifiers(table: Table, inputs: list[int], wanted: set[int]) -> list[str]:
    found = [at for at in identifiers_among(table, inputs) if at not in wanted]
    for position in found:
        inputs.remove(position)
    return [f"left out column {table.key(at)}, which only counts or names the rows" for at in found]


@dataclass(frozen=True)
class _Rows:
    """The input columns, as numbers or words, in the rows that are kept."""

    table: Table
    values: dict[int, pl.Series]
    kept: Bits
    missing: Missing | None

    @classmethod
    def read(
        cls,
        table: Table,
        positions: Sequence[int],
        answers: dict[int, pl.Series],
        missing: Missing | None,
        as_text: set[int],
        ignore_case: bool | None,
    ) -> _Rows:
        if missing not in (None, "drop", "mean"):
            raise InputError(f'missing is {brief(missing)}; give "drop" or "mean"', field="missing")
        if not positions:
            raise InputError("no column is left for the inputs; give at least one, with a name")
        values = {}
        for at in positions:
            key = table.key(at)
            if at not in as_text and cells.holds_numbers(table.columns[at]):
                remedy = f"correct it, or set ignore={key} or categorical={key}"
                values[at] = cells.numbers_in(table, at, remedy)
            else:
                values[at] = cells.words_in(table, at, ignore_case)
            if values[at].null_count() == table.height:
                raise InputError(f"{table.column(at)} has no values; fill it, or set ignore={key}")
        if missing is None:
            cells.check_complete(table, values | answers, _MISSING_REMEDY)
        # No mean can stand for a label.
        kept = complete_rows(table, (answers if missing == "mean" else values | answers).values())
        if not kept.all():
            values = {at: series.filter(kept) for at, series in values.items()}
        for at, series in values.items():
            if series.dtype == pl.String and at not in as_text:
                _refuse_names(table, at, series)
        return cls(table, values, kept, missing)

    def coded(
        self, targets: Bits, labels: Labels, label: Column | None, notes: Sequence[str]
    ) -> Coded:
        table = self.table
        columns = [
            Column(table.names[at], at, _categories(each)) for at, each in self.values.items()
        ]
        inputs = inputs_of(columns, list(self.values.values()))
        check_dataset_bytes(inputs.nbytes + targets.size)
        fill, filled = None, None
        if self.missing == "mean":
            gaps = np.isnan(inputs)
            means = column_means(inputs, ~gaps)
            fill = tuple(means.tolist())
            if gaps.any():
                inputs, filled = np.where(gaps, means, inputs), gaps
        named = table.header is not None
        layout = Layout(tuple(columns), len(table.columns), named, label, table.first_index)
        schema = Schema(
            inputs.shape[1], targets.shape[1], labels, None, None, layout, self.missing, fill
        )
        remarks = (*table.notes, *notes, *self._notes(columns))
        origins = Origins.of(table.lines, self.kept)
        return Coded(schema.checked(), inputs, targets, None, filled, remarks, origins)

    def _notes(self, columns: Sequence[Column]) -> Iterable[str]:
        if texts := sum(bool(column.categories) for column in columns):
            yield f"coded {counted(texts, 'text column')} as 0/1"
        if dropped := len(self.kept) - np.count_nonzero(self.kept):
            lack = "label" if self.missing == "mean" else "cell"
            yield f"dropped {counted(int(dropped), 'row')} with a missing {lack}"
        if gaps := sum(series.null_count() for series in self.values.values()):
            yield f"filled {counted(gaps, 'missing cell')} with the mean"


def complete_rows(table: Table, columns: Iterable[pl.Series]) -> Bits:
    kept = np.ones(table.height, bool)
    for series in columns:
        if series.null_count():
            kept &= series.is_not_null().to_numpy()
    if not kept.any():
        raise InputError("every row has a missing cell; ignore the emptiest columns, or fill them")
    return kept


def _categories(series: pl.Series) -> tuple[str, ...]:
    if series.dtype != pl.String:
        return ()
    return tuple(sorted(series.drop_nulls().unique(), key=sort_key)) or ("",)


def _refuse_names(table: Table, position: int, words: pl.Series) -> None:
    """An input for each row would let a neuron learn the rows by heart."""
    distinct, key = words.n_unique(), table.key(position)
    if distinct > 20 and all_differ(words):
        raise InputError(
            f"{table.column(position)} has {distinct:,} different words in {len(words):,} rows, "
            f"so it names rows and does not describe them; set ignore={key} or categorical={key}"
        )
