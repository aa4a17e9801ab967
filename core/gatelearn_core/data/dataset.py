"""A dataset: rows of inputs and one or more named outputs."""

from __future__ import annotations

import copy
import itertools
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gatelearn_core.data.inputs import Inputs as Inputs
from gatelearn_core.data.inputs import (
    as_array,
    as_exact_array,
    as_inputs,
    check_finite,
    check_one_each,
    check_rows,
    column_means,
    has_columns,
    is_binary,
    read_only,
)
from gatelearn_core.data.labels import (
    CIRCUIT,
    FALSE_TRUE,
    ZERO_ONE,
    Bits,
    Label,
    Labels,
    as_bits,
    code_labels,
    one_class,
)
from gatelearn_core.data.origins import Origins
from gatelearn_core.data.schema import Missing, Schema
from gatelearn_core.errors import InputError
from gatelearn_core.limits import check_arity, check_dataset_bytes
from gatelearn_core.wording import brief, counted, listing


class Dataset:
    """Rows of inputs and one or more named outputs.

    `inputs` is an array, a list of rows or a data frame; a fitting array is shared, not copied.
    `labels` is one column of any labels, or a column of bits for each output. Where `cares` is
    false, an output's value in that row does not matter. A data frame's columns that only count or
    name its rows are left out, unless they are among `keep_columns`.
    """

    inputs: Inputs
    targets: Bits
    schema: Schema
    name = "dataset"
    notes: tuple[str, ...] = ()  # what was left out or changed in reading
    filled: Bits | None = None  # rows by features: the cells that were missing
    origins: Origins | None = None
    versions: Mapping[str, str] = {}  # of the plugin that made or read it
    has_dont_cares = False

    def __init__(
        self,
        inputs: Any,
        labels: Any,
        *,
        cares: Any = None,
        features: Sequence[str] | None = None,
        outputs: Sequence[str] | None = None,
        positive: Label | None = None,
        missing: Missing | None = None,
        missing_words: str | Sequence[str] | None = None,
        keep_columns: str | int | Sequence[str | int] = (),
    ) -> None:
        if not (tabular := has_columns(inputs)):
            inputs = as_exact_array(inputs, "inputs")
            check_rows(inputs)
            has_gaps = missing is not None or missing_words is not None
            tabular = has_gaps or inputs.dtype.kind not in "biuf"
        column = as_array(labels, "labels")
        if outputs is None and column.ndim == 2 and column.shape[1] > 1:
            outputs = getattr(labels, "columns", None)
        if tabular:
            from gatelearn_core.data.coding import code_rows  # polars is slow to import

            coded, kept = code_rows(
                inputs, column, _names(features), positive, missing, missing_words, keep_columns
            )
            vars(self).update(vars(self.assembled(*coded)))
            self.schema = replace(self.schema, output_names=_names(outputs)).checked()
        else:
            kept = None
            check_one_each(column, len(inputs), "labels")
            inputs = as_inputs(inputs, exact=True)
            targets, meaning = code_labels(column, positive)
            check_dataset_bytes(inputs.nbytes + targets.size)
            check_finite(inputs)
            self.inputs, self.targets = read_only(inputs), read_only(targets)
            self.schema = Schema(
                inputs.shape[1], targets.shape[1], meaning, _names(features), _names(outputs)
            )
            if features is not None or outputs is not None or column.dtype.kind not in "biuf":
                self.schema.checked()
        if cares is not None:
            self._set_cares(self._cares_from(as_array(cares, "cares"), kept))
        trues = np.count_nonzero(self.targets)
        # Logic may be constant: a whole truth table, or one that says which of its rows matter.
        if trues in (0, self.targets.size) and not (
            self.is_truth_table if cares is None else self.is_binary
        ):
            raise one_class(self.labels.values[bool(trues)])

    @classmethod
    def assembled(
        cls,
        schema: Schema,
        inputs: Inputs,
        targets: Bits,
        cares: Bits | None = None,
        filled: Bits | None = None,
        notes: tuple[str, ...] = (),
        origins: Origins | None = None,
    ) -> Dataset:
        """A dataset of parts that are already coded and checked."""
        dataset = cls.__new__(cls)
        dataset.schema, dataset.notes, dataset.origins = schema, notes, origins
        dataset.inputs, dataset.targets = read_only(inputs), read_only(targets)
        if filled is not None:
            dataset.filled = read_only(filled)
        if cares is not None:
            dataset._set_cares(cares)
        return dataset

    def _cares_from(self, cares: NDArray[Any], kept: Bits | None) -> Bits:
        check_one_each(cares, len(self.targets if kept is None else kept), "cares")
        bits = as_bits(cares.reshape(len(cares), -1), "cares")
        if bits.shape[1] not in (1, self.schema.output_count):
            raise InputError(
                f"cares has {bits.shape[1]} columns for {self.schema.output_count} output(s); "
                "give one column, or one for each output"
            )
        bits = bits if kept is None else bits[kept]
        return np.ascontiguousarray(np.broadcast_to(bits, self.targets.shape))

    def _set_cares(self, cares: Bits) -> None:
        if not cares.any():
            raise InputError("every row is a don't-care, so there is nothing to learn; assign some")
        if not cares.all():
            self.cares, self.has_dont_cares = read_only(cares), True

    @staticmethod
    def rows_of(arity: int) -> NDArray[np.uint8]:
        """Every combination of `arity` bits, in textbook order: the first changes slowest."""
        _check_arity(arity)
        numbers = (np.arange(2**arity, dtype=np.uint32) << (32 - int(arity))).astype(">u4")
        return np.unpackbits(numbers.view(np.uint8).reshape(-1, 4), axis=1, count=arity)

    @classmethod
    def from_outputs(cls, bits: Any, **options: Any) -> Dataset:
        """The truth table with these outputs (one column or several), in textbook order."""
        column = as_array(bits, "outputs")
        rows = len(column) if column.ndim else 1
        if rows < 2 or rows & (rows - 1):
            raise InputError(
                f"a truth table has 2, 4, 8, 16... rows, not {rows}; give an output for each"
            )
        arity = rows.bit_length() - 1
        check_arity(arity)
        check_dataset_bytes(rows * arity + column.size)
        dataset = cls(cls.rows_of(arity), column, **options)
        if dataset.labels is FALSE_TRUE:
            dataset.schema = replace(dataset.schema, labels=ZERO_ONE)
        dataset.is_binary = dataset.is_truth_table = True
        return dataset

    @classmethod
    def from_function(cls, function: Callable[..., object], arity: int) -> Dataset:
        """The truth table of `function(*bits)`, which returns a label or a tuple of bits."""
        _check_arity(arity)
        rows = itertools.product((0, 1), repeat=arity)
        return cls.from_outputs(list(itertools.starmap(function, rows)))

    def named(self, name: str, versions: Mapping[str, str] | None = None) -> Dataset:
        """The same rows under the name that job lists show, and the versions that made them."""
        renamed = copy.copy(self)
        renamed.name, renamed.versions = name, dict(versions or self.versions)
        return renamed

    def noting(self, *notes: str, lines: Any = None) -> Dataset:
        """The same rows, with more notes for the description and, if given, each row's line."""
        noted = copy.copy(self)
        noted.notes = (*self.notes, *notes)
        if lines is not None:
            check_one_each(numbers := np.array(lines, np.int64), len(self.inputs), "lines")
            noted.origins = Origins(read_only(numbers), are_lines=True)
        return noted

    def as_logic(self) -> Dataset:
        """The same rows, marked as what a circuit must do rather than as observations."""
        marked = copy.copy(self)
        marked.schema = replace(self.schema, is_logic=True)
        return marked

    def refilled(self, seen_rows: Bits) -> Dataset:
        """The same dataset, its missing cells filled with the means of `seen_rows` alone."""
        if self.filled is None:
            return self
        fill = column_means(self.inputs, ~self.filled & seen_rows[:, None])
        schema = replace(self.schema, fill=tuple(fill.tolist()))
        parts = np.where(self.filled, fill, self.inputs), self.targets, self.cares, self.filled
        dataset = self.assembled(schema, *parts, self.notes, self.origins)
        return dataset.named(self.name, self.versions)

    @property
    def lines(self) -> NDArray[np.int64] | None:
        """Each row's line in its file, from 1, or None if the rows did not come from lines."""
        return self.origins.numbers if self.origins and self.origins.are_lines else None

    @property
    def row_word(self) -> str:
        """What `row_number` counts: each "line" of a file from 1, or each "row" from 0."""
        return "row" if self.lines is None else "line"

    def row_number(self, index: int) -> int:
        """Where the user finds this row, although rows before it may have been dropped."""
        return int(self.origins.numbers[index] if self.origins else index)

    def row_name(self, index: int) -> str:
        return f"{self.row_word} {self.row_number(index)}"

    @property
    def labels(self) -> Labels:
        return self.schema.labels

    @cached_property
    def features(self) -> list[str]:
        return list(self.schema.features)

    @cached_property
    def outputs(self) -> list[str]:
        return list(self.schema.outputs)

    @cached_property
    def cares(self) -> Bits:
        """Rows by outputs: false where the output's value does not matter."""
        return np.broadcast_to(True, self.targets.shape)

    @cached_property
    def is_binary(self) -> bool:
        """Whether every input is 0 or 1."""
        return is_binary(self.inputs)

    @cached_property
    def is_truth_table(self) -> bool:
        """Whether every combination of bits stands once, in any order."""
        rows, width = self.inputs.shape
        if width > 30 or rows != 1 << width or not self.is_binary:
            return False
        seen = np.zeros(rows, bool)
        places = 1 << np.arange(width)
        for start in range(0, rows, 2**14):
            seen[self.inputs[start : start + 2**14].astype(np.intp) @ places] = True
        return bool(seen.all())

    def describe(self) -> str:
        """One line that says what was read."""
        layout, labels = self.schema.layout, self.labels
        rows, width = self.inputs.shape
        if labels == CIRCUIT and layout and layout.outputs:
            keys = [each.name if layout.named else each.position for each in layout.outputs]
            meaning = f"output columns {listing(keys)}"
        elif labels == CIRCUIT:
            meaning = counted(self.schema.output_count, "output")
        elif layout and layout.label:
            column = brief(layout.label.name) if layout.named else layout.label.position
            meaning = f"label column {column} ({listing(labels.values)})"
        else:
            meaning = f"labels {listing(labels.values)}"
        parts = [f"{counted(rows, 'row')}, {counted(width, 'input')}, {meaning}", *self.notes]
        if self.has_dont_cares:
            parts.append(counted(int(np.count_nonzero(~self.cares)), "don't-care"))
        return f"{self.name}: {'; '.join(parts)}"

    def __repr__(self) -> str:
        return f"<Dataset {self.describe()}>"


def _check_arity(arity: int) -> None:
    if not isinstance(arity, int | np.integer) or arity < 1:
        raise InputError(f"the number of inputs is {brief(arity)}; give a whole number from 1")
    check_arity(arity)


def _names(given: Iterable[object] | None) -> tuple[str, ...] | None:
    if given is None:
        return None
    return (given,) if isinstance(given, str) else tuple(map(str, given))
