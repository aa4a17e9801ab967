"""Makes a dataset of a table, by coding its columns as numbers."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from gatelearn_core.data import cells
from gatelearn_core.data.features import inputs_of
from gatelearn_core.data.identifiers import are_names
from gatelearn_core.data.inputs import check_one_each, column_means
from gatelearn_core.data.labels import (
    CIRCUIT,
    Bits,
    Label,
    Labels,
    code_classes,
    code_labels,
    distinct_labels,
    positions_among,
    sort_key,
)
from gatelearn_core.data.origins import Origins
from gatelearn_core.data.roles import Roles
from gatelearn_core.data.schema import Column, Layout, Missing, Schema
from gatelearn_core.data.sparse import Matrix, SparseRows, as_dense
from gatelearn_core.data.table import Table, series_of
from gatelearn_core.data.truth_tables import bits
from gatelearn_core.data.truth_tables.dont_cares import without_dont_cares
from gatelearn_core.errors import InputError
from gatelearn_core.limits import check_dataset_bytes
from gatelearn_core.wording import brief, counted, listing

_MISSING_REMEDY = 'fill it in, or set missing="drop" or missing="mean"'


class Coded(NamedTuple):
    """The parts of a dataset, as `Dataset.assembled` takes them."""

    schema: Schema
    inputs: Matrix
    targets: Bits
    cares: Bits | None
    filled: Bits | None
    notes: tuple[str, ...]
    origins: Origins | None


def code_table(
    table: Table,
    *,
    positive: Label | None = None,
    missing: Missing | None = None,
    missing_words: Any = None,
    ignore_case: bool | None = None,
    **choices: Any,
) -> Coded:
    """The dataset in a table that holds its own labels. See `load` for the options."""
    if ignore_case not in (None, True, False):
        raise InputError(f"ignore_case is {brief(ignore_case)}; give True or False")
    if table.sparse is not None and not choices:
        return _code_sparse(table, table.sparse, positive, ignore_case)
    table = cells.with_missing_words(table.written_out(), missing_words)
    roles = Roles.with_answers(table, whole_label=positive is not None, **choices)
    table, cares = roles.table, None
    table.check_sound([*roles.inputs, *roles.answers])
    if not (roles.as_text or table.categorical or bits.plain(positive) in bits.DONT_CARES):
        table, cares = without_dont_cares(table, roles.inputs, roles.answers, missing is None)
    label, *others = roles.answers
    if not others:
        answers = {label: label_cells(table, label, ignore_case, label in roles.as_text)}
    elif positive is None:
        answers = {at: bits.bits_in(table, at) for at in roles.answers}
    else:
        raise InputError(
            "positive needs one column of labels; name it with target", field="positive"
        )
    rows = _Rows.read(replace(roles, table=table), answers, missing, ignore_case)
    if others:
        targets = bits.side_by_side(answers.values()).filter(rows.kept).to_numpy(order="c") == 1
        return rows.coded(targets, CIRCUIT, cares)
    return rows.coded(*rows.classes(label, positive, cares is not None), cares)


def _code_sparse(
    table: Table, inputs: SparseRows, positive: Label | None, ignore_case: bool | None
) -> Coded:
    values, codes = classes_of(sparse_labels(table, ignore_case))
    targets, labels = code_classes(values, codes, positive, "the labels")
    first, is_stated = table.first_index, table.index_is_stated
    layout = Layout((), inputs.width + 1, False, first_index=first, index_is_stated=is_stated)
    schema = Schema(inputs.width, targets.shape[1], labels, layout=layout).checked()
    origins = table.origins_of(np.ones(len(inputs), bool))
    return Coded(schema, inputs, targets, None, None, table.notes, origins)


def sparse_labels(table: Table, ignore_case: bool | None) -> pl.Series:
    answers = label_cells(table, last := len(table.columns) - 1, ignore_case)
    cells.check_complete(table, {last: answers}, "start each row with its label")
    return answers


def code_rows(
    inputs: Any,
    labels: NDArray[Any],
    features: Sequence[str] | None,
    positive: Label | None,
    missing: Missing | None,
    missing_words: Any,
    keep_columns: Any,
) -> tuple[Coded, Bits]:
    """The dataset of a table whose labels come beside it, and which of its rows were kept."""
    table = cells.with_missing_words(Table.of(inputs), missing_words)
    find_ids = bool(table.header) and features is None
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
        beside = cells.with_missing_words(Table([series_of(labels.ravel())]), missing_words)
        answers[-1] = cells.texts_in(beside, 0)
    rows = _Rows.read(Roles.of_inputs(table, keep_columns, find_ids), answers, missing, None)
    return rows.coded(*code_labels(labels[rows.kept], positive), None), rows.kept


def label_cells(
    table: Table, position: int, ignore_case: bool | None, as_text: bool = False
) -> pl.Series:
    series = table.columns[position]
    if series.dtype == pl.Boolean or series.dtype.is_integer():
        return series
    if series.dtype == pl.String:
        words = cells.words_in(table, position, ignore_case)
        distinct = words.drop_nulls().unique()
        unparsed = distinct.str.replace("−", "-").cast(pl.Float64, strict=False).null_count()
        any_two = unparsed and (len(distinct) <= 2 or position in table.categorical)
        no_figures = unparsed == len(distinct)
        if as_text or table.typed or any_two or no_figures:
            return words
        if not cells.holds_numbers(table, position):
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


@dataclass(frozen=True)
class _Rows:
    """The input columns, as numbers or words, in the rows that are kept."""

    roles: Roles
    values: dict[int, pl.Series]
    answers: dict[int, pl.Series]  # in all the rows
    kept: Bits
    emptiest: int  # the column that lacks the most cells
    missing: Missing | None

    @classmethod
    def read(
        cls,
        roles: Roles,
        answers: dict[int, pl.Series],
        missing: Missing | None,
        ignore_case: bool | None,
    ) -> _Rows:
        if missing not in (None, "drop", "mean"):
            raise InputError(f'missing is {brief(missing)}; give "drop" or "mean"', field="missing")
        if not roles.inputs:
            raise InputError("no column is left for the inputs; give at least one, with a name")
        table, values = roles.table, _input_cells(roles, ignore_case)
        if missing is None:
            cells.check_complete(table, values | answers, _MISSING_REMEDY)
        # No mean can stand for a label.
        kept = complete_rows(table, (answers if missing == "mean" else values | answers).values())
        emptiest = max(values, key=lambda at: values[at].null_count())
        if not kept.all():
            values = {at: series.filter(kept) for at, series in values.items()}
        rows = cls(roles, values, answers, kept, emptiest, missing)
        rows._check_classes_remain()
        return rows

    def _check_classes_remain(self) -> None:
        if self.missing != "drop" or len(self.answers) != 1 or self.kept.all():
            return
        (answers,) = self.answers.values()
        known, left = answers.drop_nulls().unique().sort(), answers.filter(self.kept).unique()
        if lost := known.filter(~known.is_in(left.implode())).to_list():
            table, classes = self.roles.table, listing(classes_of(pl.Series(lost))[0])
            cause = f"dropping rows for the missing cells of {table.column(self.emptiest)}"
            if len(left) == 1:
                raise InputError(
                    f"{cause} removed class {classes}, and only one is left; "
                    f'set missing="mean" or ignore={table.key(self.emptiest)}',
                    field="missing",
                )
            self.roles.notes.append(f"{cause} removed class {classes}")

    def classes(self, label: int, positive: Label | None, has_cares: bool) -> tuple[Bits, Labels]:
        """The targets of one column of labels. Only a truth table may be constant."""
        answers = self.answers[label].filter(self.kept)
        values, codes = classes_of(answers)
        is_constant = len(values) == 1 and positive is None and bits.is_logic(answers)
        inputs = list(self.values.values())
        # Any two rows may differ in one input, so that alone makes no truth table.
        if is_constant and (
            self._is_logic(has_cares) or (len(inputs) > 1 and bits.lists_every_combination(inputs))
        ):
            pair: Sequence[Label] = bits.spellings(answers)
            if not isinstance(values[0], str):
                pair = (False, True) if answers.dtype == pl.Boolean else (min(values[0], 0), 1)
            is_true = positions_among(pair, values) == [1]
            return np.full((len(codes), 1), is_true), Labels("binary", tuple(pair))
        what = f"the labels in {self.roles.table.column(label)}"
        return code_classes(values, codes, positive, what)

    def _is_logic(self, has_cares: bool) -> bool:
        """Whether the table is written as only a truth table is. Bits alone may be observations."""
        roles = self.roles
        if not (has_cares or roles.is_divided or roles.table.buses or roles.answers[1:]):
            return False
        return all(
            each.n_unique() <= 2 if each.dtype == pl.String else bits.is_logic(each)
            for each in self.values.values()
        )

    def coded(self, targets: Bits, labels: Labels, cares: Bits | None) -> Coded:
        table = self.roles.table
        layout = self._layout(dont_cares=cares is not None)
        inputs = inputs_of(layout.columns, list(self.values.values()))
        check_dataset_bytes(inputs.nbytes + targets.size)
        fill, filled = None, None
        if self.missing == "mean":
            gaps = np.isnan(inputs := as_dense(inputs))
            means = column_means(inputs, ~gaps)
            fill = tuple(means.tolist())
            if gaps.any():
                inputs, filled = np.where(gaps, means, inputs), gaps
        outputs = tuple(each.name for each in layout.outputs if layout.named) or None
        schema = Schema(
            inputs.shape[1],
            targets.shape[1],
            labels,
            output_names=outputs,
            layout=layout,
            missing=self.missing,
            fill=fill,
            is_logic=labels.kind != "classes" and self._is_logic(cares is not None),
        )
        notes = (*table.notes, *self.roles.notes, *self._notes(layout.columns))
        cares = None if cares is None else cares[self.kept]
        origins = table.origins_of(self.kept)
        return Coded(schema.checked(), inputs, targets, cares, filled, notes, origins)

    def _layout(self, dont_cares: bool) -> Layout:
        table, roles = self.roles.table, self.roles
        answers = tuple(Column(table.names[at], at) for at in roles.answers)
        return Layout(
            columns=tuple(
                Column(table.input_name(at), at, _categories(each))
                for at, each in self.values.items()
            ),
            width=len(table.columns),
            named=table.header is not None,
            label=answers[0] if len(answers) == 1 else None,
            first_index=table.first_index,
            outputs=answers if len(answers) > 1 else (),
            row_names=() if table.typed else tuple(sorted(set(roles.row_names))),
            buses=table.buses,
            decimal=table.decimal,
            point_is_guessed=table.point_is_guessed and not table.decimal,
            missing_words=table.missing_words,
            dont_cares=dont_cares,
            index_is_stated=table.index_is_stated,
        )

    def _notes(self, columns: Sequence[Column]) -> Iterable[str]:
        if texts := sum(bool(column.categories) for column in columns):
            yield f"coded {counted(texts, 'text column')} as 0/1"
        if dropped := len(self.kept) - np.count_nonzero(self.kept):
            lack = "label" if self.missing == "mean" else "cell"
            yield f"dropped {counted(int(dropped), 'row')} with a missing {lack}"
        if gaps := sum(series.null_count() for series in self.values.values()):
            yield f"filled {counted(gaps, 'missing cell')} with the mean"


def _input_cells(roles: Roles, ignore_case: bool | None) -> dict[int, pl.Series]:
    """Each input column as numbers or words, or one refusal for all that are neither."""
    table, values, faults, empty = roles.table, {}, {}, set()
    as_text = {*roles.as_text, *table.categorical}
    for at in roles.inputs:
        if at in as_text or not cells.holds_numbers(table, at):
            values[at] = cells.texts_in(table, at)
            if at not in as_text and are_names(values[at]):
                # An input for each row would let a neuron learn the rows by heart.
                faults[at] = (
                    f"{table.column(at)} has {values[at].n_unique():,} different words in "
                    f"{table.height:,} rows, so it names rows and does not describe them; remove it"
                )
        else:
            try:
                values[at] = cells.numbers_in(table, at)
            except InputError as error:
                faults[at] = str(error)
        if at in values and values[at].null_count() == table.height:
            faults[at] = f"{table.column(at)} has no values; fill it"
            empty.add(at)
    if faults:
        raise _refusal(roles, faults, empty)
    return {
        at: cells.in_usual_spelling(table, at, each, ignore_case)
        if each.dtype == pl.String
        else each
        for at, each in values.items()
    }


def _refusal(roles: Roles, faults: dict[int, str], empty: set[int]) -> InputError:
    """Its options can be pasted in the place of those that were given."""
    table = roles.table
    options = f"ignore={table.keys([*roles.ignored, *faults])}"
    if coded := [at for at in faults if at not in empty]:
        options += f" or categorical={table.keys([*roles.as_text, *coded])}"
    first, *others = faults.values()
    if not others:
        return InputError(f"{first}, or set {options}")
    more = f"{counted(len(others), 'more column')} cannot be used either"
    return InputError(f"{first.rpartition('; ')[0]}, and {more}; correct them, or set {options}")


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
