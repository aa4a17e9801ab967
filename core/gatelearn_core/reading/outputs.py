"""Picks some of a circuit's outputs, with only the inputs that they depend on."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from gatelearn_core.data.dataset import Dataset
from gatelearn_core.data.labels import CIRCUIT, ZERO_ONE, positions_among
from gatelearn_core.data.origins import Origins
from gatelearn_core.errors import InputError
from gatelearn_core.wording import brief, counted, suggestion


def output_positions(names: Sequence[str], wanted: Any) -> list[int]:
    """Where the outputs that `load` was asked for are among these; all of them for None.

    Each goes by its name or its position. The name of a bus such as sum[0], sum[1] picks its bits.
    """
    if wanted is None:
        return list(range(len(names)))
    keys = wanted if isinstance(wanted, Iterable) and not isinstance(wanted, str) else [wanted]
    return list(dict.fromkeys(position for key in keys for position in _sought(names, key)))


def _sought(names: Sequence[str], key: Any) -> list[int]:
    if isinstance(key, str):
        if key in names:
            return [names.index(key)]
        if (position := positions_among(names, [key])[0]) is not None:
            return [position]
        if bus := [at for at, name in enumerate(names) if name.startswith(f"{key}[")]:
            return bus
    if not re.fullmatch(r"-?[0-9]{1,9}", str(key)):
        remedy = suggestion(str(key), names)
    elif -len(names) <= int(key) < len(names):
        return [int(key) % len(names)]
    else:
        remedy = f"give a position from 0 to {len(names) - 1}"
    raise InputError(f"there is no output {brief(key)}; {remedy}", field="outputs")


def with_outputs(dataset: Dataset, wanted: Any) -> Dataset:
    """The `wanted` outputs, or all for None, without the inputs that do not matter to them."""
    schema = dataset.schema
    if schema.labels.kind == "classes":
        raise InputError(
            "outputs is for circuits, and these labels are classes; use target or positive",
            field="outputs",
        )
    chosen = output_positions(dataset.outputs, wanted)
    targets, cares = (part.take(chosen, axis=1) for part in (dataset.targets, dataset.cares))
    inputs, origins, notes, layout = dataset.inputs, dataset.origins, dataset.notes, schema.layout
    if schema.labels == CIRCUIT:
        names = tuple(dataset.outputs[at] for at in chosen)
        labels = CIRCUIT if len(chosen) > 1 else ZERO_ONE
        if layout and layout.outputs:
            layout = replace(layout, outputs=tuple(layout.outputs[at] for at in chosen))
        schema = replace(
            schema, output_count=len(chosen), labels=labels, output_names=names, layout=layout
        )
    has_plain_columns = len(schema.table_layout.columns) == schema.feature_count and not schema.fill
    if has_plain_columns and dataset.is_truth_table:
        used = _inputs_that_matter(inputs, np.where(cares, targets, np.uint8(2)))
        if unused := sorted(set(range(schema.feature_count)).difference(used)):
            rows = ~inputs[:, unused].any(axis=1)
            inputs, targets, cares = inputs[rows].take(used, axis=1), targets[rows], cares[rows]
            origins = origins and Origins(origins.numbers[rows], origins.are_lines)
            notes += (f"left out {counted(len(unused), 'input')} that no output depends on",)
            schema = replace(
                schema,
                feature_count=len(used),
                feature_names=None if layout else tuple(dataset.features[at] for at in used),
                layout=layout and replace(layout, columns=tuple(layout.columns[at] for at in used)),
            )
    narrowed = Dataset.assembled(schema, inputs, targets, cares, dataset.filled, notes, origins)
    return narrowed.named(dataset.name, dataset.versions)


def _inputs_that_matter(inputs: Any, values: Any) -> list[int]:
    """Of a whole truth table. A constant keeps the first, since a dataset needs an input."""
    numbers = np.zeros(len(inputs), np.int32)
    for column in inputs.T:
        numbers = 2 * numbers + (column == 1)
    ordered = np.empty_like(values)
    ordered[numbers] = values
    halves = (ordered.reshape(2**at, 2, -1) for at in range(inputs.shape[1]))
    return [at for at, half in enumerate(halves) if (half[:, 0] != half[:, 1]).any()] or [0]
