"""Turns whatever rows a user has into the inputs and targets that a model expects."""

from __future__ import annotations

import os
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from gatelearn_core.data.dataset import Dataset
from gatelearn_core.data.inputs import INPUT_TYPES, Inputs, as_array, as_inputs, has_columns
from gatelearn_core.data.labels import Bits, loosely
from gatelearn_core.data.schema import Schema
from gatelearn_core.errors import InputError
from gatelearn_core.plugins.readers import File
from gatelearn_core.reading.loading import opened
from gatelearn_core.wording import brief

if TYPE_CHECKING:
    from gatelearn_core.models.matching import Matcher


class _Words(NamedTuple):
    lenient: bool = False  # whether a word that training never saw may pass
    missing: Any = None  # the words for a missing cell, in the place of those of training


_AS_IN_TRAINING = _Words()


class RowReader:
    """Reads new rows as the training data with this schema was read."""

    def __init__(self, schema: Schema) -> None:
        self.schema = schema

    def labelled(
        self, source: Any, target: str | int | None, reader_options: dict[str, Any]
    ) -> Dataset:
        """The rows with their labels, coded as the training data was."""
        options, words = _split(reader_options)
        with opened(source, options, self.schema.table_layout) as content:
            if not isinstance(content, Dataset):
                return self._matcher(words).labelled(content, target)
            if target is not None:
                raise InputError("a dataset has its labels already; leave out target")
            targets, cares = self._targets_of(content)
            inputs = self._inputs_of(content, words)
            return Dataset.assembled(self.schema, inputs, targets, cares, origins=content.origins)

    def _matcher(self, words: _Words) -> Matcher:
        from gatelearn_core.models.matching import Matcher  # polars is slow to import

        return Matcher(self.schema, *words)

    @cached_property
    def _takes_numbers(self) -> bool:
        """Whether a row of numbers, one for each feature, is coded already and cannot be raw."""
        layout = self.schema.table_layout
        words = [word for column in layout.columns for word in column.categories]
        return len(layout.columns) < self.schema.feature_count or all(
            isinstance(loosely(word), str) for word in (*words, *(layout.missing_words or ()))
        )

    def inputs(self, rows: Any, reader_options: dict[str, Any]) -> Inputs:
        if not (reader_options or isinstance(rows, str | os.PathLike | File)):
            return self._inputs_in(rows, _AS_IN_TRAINING)
        options, words = _split(reader_options)
        with opened(rows, options, self.schema.table_layout) as content:
            return self._inputs_in(content, words)

    def _inputs_in(self, rows: Any, words: _Words) -> Inputs:
        if isinstance(rows, Dataset):
            return self._inputs_of(rows, words)
        width = self.schema.feature_count
        takes_numbers = self._takes_numbers and not words.missing
        if takes_numbers and _is_array_of(rows, self.schema.features):
            rows = rows.to_numpy()
        if not has_columns(rows):
            rows = as_array(rows, "inputs")
            if rows.ndim == 1:
                if not len(rows):
                    return np.empty((0, width))
                rows = rows.reshape(
                    (-1, 1) if len(self.schema.table_layout.columns) == 1 else (1, -1)
                )
            numeric = rows.ndim == 2 and rows.shape[1] == width and rows.dtype.kind in "biuf"
            if numeric and takes_numbers:
                inputs = rows if rows.dtype in INPUT_TYPES else as_inputs(rows)
                fill = self.schema.fill
                return inputs if fill is None else np.where(np.isnan(inputs), fill, inputs)
        return self._matcher(words).inputs(rows)

    def _inputs_of(self, dataset: Dataset, words: _Words) -> Inputs:
        ours, theirs = self.schema, dataset.schema
        if _columns_of(theirs) != _columns_of(ours):
            same_width = theirs.feature_count == ours.feature_count
            if theirs.layout or theirs.feature_names or not same_width:
                return self._matcher(words).recoded(dataset)
        if dataset.filled is None or ours.fill is None:
            return dataset.inputs
        return np.where(dataset.filled, ours.fill, dataset.inputs)

    def _targets_of(self, dataset: Dataset) -> tuple[Bits, Bits]:
        """The dataset's targets and cares, for this model's outputs."""
        ours, theirs = self.schema, dataset.schema
        if "circuit" in (ours.labels.kind, theirs.labels.kind):
            places = {name: place for place, name in enumerate(theirs.outputs)}
            named = ours.output_names and theirs.output_names
            if ours.output_names and places.keys() >= set(ours.outputs):
                order = [places[name] for name in ours.outputs]
                return dataset.targets[:, order], dataset.cares[:, order]
            if not named and ours.labels == theirs.labels and len(places) == ours.output_count:
                return dataset.targets, dataset.cares
        elif ours.labels == theirs.labels:
            return dataset.targets, dataset.cares
        elif ours.labels.rest and ours.labels.values == theirs.labels.values:
            ours.labels.positions_of(theirs.labels.others)
            return dataset.targets, dataset.cares
        elif not theirs.labels.rest:
            is_binary = theirs.labels.kind == "binary"
            codes = dataset.targets[:, 0] if is_binary else dataset.targets.argmax(axis=1)
            targets = ours.labels.targets_for(theirs.labels.values, codes)
            return targets, np.broadcast_to(np.any(dataset.cares, axis=1)[:, None], targets.shape)
        raise InputError(
            f"the dataset has the outputs {brief(dataset.outputs)}, but the model has "
            f"{brief(list(ours.outputs))}; load it as the training data was loaded"
        )


def _split(options: dict[str, Any]) -> tuple[dict[str, Any], _Words]:
    """The options for opening the rows, and those for judging their words."""
    others = {name: value for name, value in options.items() if value is not None}
    unknown = others.pop("unknown", "error")
    if unknown not in ("error", "ignore"):
        raise InputError(f'unknown is {brief(unknown)}; give "error" or "ignore"', field="unknown")
    return others, _Words(unknown == "ignore", others.get("missing_words"))


def _columns_of(schema: Schema) -> tuple[Any, ...]:
    layout = schema.table_layout
    return layout.columns, layout.named, layout.first_index


def _is_array_of(rows: Any, features: tuple[str, ...]) -> bool:
    """Whether this is a pandas frame of just these columns of numbers, which need no matching."""
    if not hasattr(rows, "iloc") or rows.ndim != 2 or tuple(rows.columns.tolist()) != features:
        return False
    return all(
        isinstance(kind, np.dtype) and kind.kind in "iuf" for kind in set(rows.dtypes.tolist())
    )
