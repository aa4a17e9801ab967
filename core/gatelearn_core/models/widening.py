"""Fits a model and more rows to each other by name, so that training can go on from the model."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple, TypeVar

import numpy as np

from gatelearn_core.data.dataset import Dataset
from gatelearn_core.data.inputs import as_array, as_inputs, check_finite, check_one_each
from gatelearn_core.data.labels import Label, Labels, distinct_labels, positions_among, sort_key
from gatelearn_core.data.schema import Column, Schema
from gatelearn_core.errors import InputError
from gatelearn_core.models.model import Model
from gatelearn_core.models.rows import RowReader
from gatelearn_core.reading.loading import load, name_of

Value = TypeVar("Value", bound=Label)


class Apart(NamedTuple):
    """Inputs, and their labels beside them."""

    inputs: Any
    labels: Any


def dataset_for(model: Model, source: Any) -> Dataset:
    """The rows with all of the model's columns, categories and classes, and any new ones.

    The model chooses among the columns of a file or frame. A Dataset's columns all count.
    """
    schema, found = model.schema, source
    if not isinstance(source, Dataset):
        try:
            found = _as_the_model_reads(schema, source)
        except InputError:  # perhaps for a new category or class
            label = schema.layout and schema.layout.named and schema.layout.label
            found = (
                Dataset(*source)
                if isinstance(source, Apart)
                else load(source, target=label.name if label else None)
            )
    joint = _joined(schema, found.schema, new_columns=isinstance(source, Dataset))
    coded = RowReader(joint).labelled(found, None, {})
    inputs = as_inputs(coded.inputs)
    check_finite(inputs)
    dataset = Dataset.assembled(
        joint, inputs, coded.targets, coded.cares, notes=found.notes, origins=found.origins
    )
    return dataset.named(
        found.name if isinstance(source, Dataset | Apart) else name_of(source), found.versions
    )


def widened(model: Model, schema: Schema) -> Model:
    """The model for the schema of `dataset_for`. What is new gets the weight 0."""
    old, vectors = model.schema, np.column_stack([model.weights, model.bias])
    if schema.labels.values != old.labels.values:
        vectors = np.vstack([-vectors, vectors]) if old.labels.kind == "binary" else vectors
        places = positions_among(old.labels.values, schema.labels.values)
        vectors = np.array([0 * vectors[0] if at is None else vectors[at] for at in places])
    known = dict(zip(old.features, vectors.T, strict=False))
    weights, bias = [], vectors[:, -1]
    for column in schema.table_layout.columns:
        # Of two categories only the later has an input, so the earlier's weight joins the bias.
        base = np.zeros_like(bias)
        if len(column.categories) == 2:
            base = known.get(f"{column.name}={column.categories[0]}", base)
        weights += [known.get(feature, 0 * base) - base for feature in column.features]
        bias = bias + base
    activations = (
        model.activations
        if len(vectors) == len(model.bias)
        else model.activations[:1] * len(vectors)
    )
    return Model(schema, activations, np.column_stack(weights), bias)


def _as_the_model_reads(schema: Schema, source: Any) -> Dataset:
    reader = RowReader(schema)
    if not isinstance(source, Apart):
        return reader.labelled(source, None, {})
    inputs, column = as_inputs(reader.inputs(source.inputs, {})), as_array(source.labels, "labels")
    check_one_each(column, len(inputs), "labels")
    if column.ndim > 1:
        return Dataset(*source)
    return Dataset.assembled(schema, inputs, schema.labels.targets_for(*distinct_labels(column)))


def _joined(ours: Schema, theirs: Schema, new_columns: bool) -> Schema:
    labels, joint = ours.labels, ours
    if "circuit" not in (labels.kind, theirs.labels.kind) and not (
        labels.rest or theirs.labels.rest
    ):
        classes = _union(labels.values, theirs.labels.values)
        if classes != labels.values:
            joint = replace(
                ours,
                labels=Labels("classes", classes),
                output_count=len(classes),
                output_names=None,
            )
    layout, other = ours.table_layout, theirs.table_layout
    if not (layout.named and other.named) and len(layout.columns) != len(other.columns):
        return joint
    names = [column.name for column in layout.columns]
    places = positions_among(names, [column.name for column in other.columns])
    columns, width = list(layout.columns), layout.width
    for place, (at, column) in enumerate(zip(places, other.columns, strict=True)):
        at = at if layout.named and other.named else place
        if at is not None and columns[at].categories:
            columns[at] = replace(
                columns[at], categories=_union(columns[at].categories, column.categories)
            )
        elif at is None and new_columns:
            columns.append(Column(column.name, width, column.categories))
            width += 1
    features = [name for column in columns for name in column.features]
    if columns != list(layout.columns):
        layout = replace(layout, columns=tuple(columns), width=width)
        joint = replace(joint, feature_count=len(features), feature_names=None, layout=layout)
    means = {
        name: mean
        for each in (theirs, ours)
        for name, mean in zip(each.features, each.fill or (), strict=False)
    }
    fill = tuple(means.get(name, 0.0) for name in features) if means else None
    return replace(joint, fill=fill, missing="mean" if fill else ours.missing).checked()


def _union(known: tuple[Value, ...], given: Sequence[Value]) -> tuple[Value, ...]:
    new = [
        value for value, at in zip(given, positions_among(known, given), strict=True) if at is None
    ]
    return tuple(sorted([*known, *new], key=sort_key)) if new else known
