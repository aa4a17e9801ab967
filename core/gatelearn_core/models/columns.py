"""Finds a model's columns in another table: by name, or else by position, but never by a guess."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import polars as pl

from gatelearn_core.data import cells
from gatelearn_core.data.identifiers import could_be_ids, is_named_as_id
from gatelearn_core.data.labels import Labels, positions_among
from gatelearn_core.data.schema import Column, Layout, Schema, spans_of
from gatelearn_core.data.table import Table
from gatelearn_core.data.truth_tables import bits
from gatelearn_core.data.truth_tables.buses import bit_names, find_buses, with_bits_apart
from gatelearn_core.errors import InputError
from gatelearn_core.wording import counted, listing

_ADD_A_HEADER = "give it a header with the names"


class Places(NamedTuple):
    """Where the model's inputs are in a table, and its answers if that is clear."""

    inputs: tuple[int, ...]
    answers: tuple[int, ...] = ()


def find_columns(schema: Schema, table: Table, labelled: bool) -> tuple[Table, Places]:
    """The table, split and padded as the training table was, and the model's places in it."""
    layout = _with_answers(schema)
    count = len(layout.columns)
    if table.first_index is not None:
        return _padded(layout, table), Places(tuple(range(count)), (count,))
    if table.header:
        split = with_bits_apart(table, _buses_by_name(layout, table))
        if places := _by_name(schema, layout, split):
            return split, places
    table = with_bits_apart(table, _buses_by_position(layout, table, labelled))
    return table, _by_position(layout, schema.labels, table, labelled)


def _with_answers(schema: Schema) -> Layout:
    """The layout, with the answers in `outputs`. Those that came beside the table follow it."""
    layout = schema.table_layout
    if layout.label or layout.outputs:
        return replace(layout, outputs=layout.outputs or tuple(filter(None, [layout.label])))
    names = schema.outputs[: None if schema.labels.kind == "circuit" else 1]
    outputs = tuple(Column(name, at) for at, name in enumerate(names, layout.width))
    return replace(layout, outputs=outputs, width=layout.width + len(outputs))


def _by_name(schema: Schema, layout: Layout, table: Table) -> Places | None:
    names = [table.input_name(at) for at in range(len(table.columns))]
    found = positions_among(names, [column.name for column in layout.columns])
    inputs = tuple(position for position in found if position is not None)
    if len(set(inputs)) < len(found):
        if not layout.named:
            return None
        wanted = [column.name for column in layout.columns]
        absent = [name for name, at in zip(wanted, found, strict=True) if at is None]
        raise InputError(
            f"the model needs the column(s) {listing(absent or wanted)}, "
            f"but the rows have {listing(names)}; add or rename them"
        )
    spare = set(range(len(names))).difference(inputs, table.row_names, table.blank_columns)
    was_named = (layout.named and bool(layout.label)) or schema.labels.kind == "circuit"
    if len(spare) == 1 and not was_named:
        return Places(inputs, tuple(spare))
    if was_named or schema.output_names:
        named = [each.name for each in layout.outputs] if layout.label else schema.outputs
        answers = positions_among(table.names, named[: len(layout.outputs)])
        if None not in answers:
            return Places(inputs, tuple(at for at in answers if at is not None))
    return Places(inputs)


def _by_position(layout: Layout, labels: Labels, table: Table, labelled: bool) -> Places:
    readings = list(dict.fromkeys(_readings(layout, table, labelled)))
    names = listing([column.name for column in layout.columns])
    if not readings:
        width = counted(len(table.columns) - len(table.row_names), "value")
        raise InputError(
            f"the rows have {width}, but the model needs {len(layout.columns)}; give {names}"
        )
    if labelled:
        readings = [each for each in readings if each.answers] or readings
    shares = {each: _share_of_labels(labels, table, each) for each in readings}
    readings = [each for each in readings if shares[each] == 1] or readings
    if len({each.inputs for each in readings}) > 1:
        readings = _settled_by_row_names(table, readings)
    if len({each.inputs for each in readings}) != 1:
        raise InputError(
            f"the table may lack its row names or its labels, and it is not clear which; "
            f"{_ADD_A_HEADER} {names}"
        )
    places = max(readings, key=lambda each: len(each.answers))
    # A stand-in for unknown labels is the same in every row.
    if not labelled and shares[places] < 0.5 and table.columns[places.answers[0]].n_unique() > 1:
        raise InputError(
            f"{table.column(places.answers[0])} stands where the training table had its labels, "
            f"but holds other values; remove any extra column, or {_ADD_A_HEADER} {names}"
        )
    return places


def _readings(layout: Layout, table: Table, labelled: bool) -> Iterator[Places]:
    """Each way in which the table may be the training table, less some of its other columns."""
    inputs, answers = (
        [each.position for each in part] for part in (layout.columns, layout.outputs)
    )
    present = [at for at in range(len(table.columns)) if at not in table.row_names]
    without_ids = [at for at in present if not (table.header and is_named_as_id(table.names[at]))]
    for columns in (present, without_ids):
        if len(columns) == len(inputs):
            yield Places(tuple(columns))
        # A bare row of the wrong length is a mistake; a file may well keep its other columns.
        if table.typed and not labelled:
            return
        lacks = [set(layout.row_names)] + [set()] * (len(columns) == len(table.columns))
        for lacking in lacks + [each.union(answers) for each in lacks]:
            if layout.width - len(lacking) == len(columns):
                left = (at for at in range(layout.width) if at not in lacking)
                place = dict(zip(left, columns, strict=True))
                yield Places(
                    tuple(place[at] for at in inputs),
                    tuple(place[at] for at in answers if at in place),
                )


def _share_of_labels(labels: Labels, table: Table, places: Places) -> float:
    """How many of the values that would be labels are known to the model, or missing."""
    if not places.answers or labels.kind == "circuit" or (labels.rest and not labels.others):
        return 1
    words = cells.texts_in(table, places.answers[0]).drop_nulls().head(1000).to_list()
    found = positions_among([*labels.values, *labels.others], words)
    unknown = [word for word, at in zip(words, found, strict=True) if at is None]
    return 1 - sum(bits.plain(word) not in bits.DONT_CARES for word in unknown) / max(len(words), 1)


def _settled_by_row_names(table: Table, readings: Sequence[Places]) -> list[Places]:
    """The readings that fit the first column that is an input in only some of them."""
    disputed = min(set(readings[0].inputs) ^ set(readings[-1].inputs), default=None)
    if disputed is None:
        return list(readings)
    series = table.columns[disputed]
    if not could_be_ids(series):
        return [each for each in readings if disputed in each.inputs]
    if table.height > 2 and could_be_ids(series, counting=True):
        return [each for each in readings if disputed not in each.inputs]
    return list(readings)


def _buses_by_name(layout: Layout, table: Table) -> dict[int, int]:
    wanted = {column.name.casefold() for column in (*layout.columns, *layout.outputs)}
    names = [name.casefold() for name in table.names]
    if wanted <= set(names) or not layout.named:
        return {}
    found = positions_among(table.names, [bus.name for bus in layout.buses])
    remembered = {
        at: bus.width for at, bus in zip(found, layout.buses, strict=True) if at is not None
    }
    return {
        at: width
        for at, width in (find_buses(table, range(len(names))) | remembered).items()
        if names[at] not in wanted and wanted.intersection(bit_names(names[at], width))
    }


def _buses_by_position(layout: Layout, table: Table, labelled: bool) -> dict[int, int]:
    present = [at for at in range(len(table.columns)) if at not in table.row_names]
    fits_whole = any(each.answers or not labelled for each in _readings(layout, table, labelled))
    inputs, answers = (
        {each.position for each in part} for part in (layout.columns, layout.outputs)
    )
    spans = spans_of(layout.buses, layout.width) if layout.buses else []
    for kept in (
        spans,
        [span for span in spans if span[0] not in layout.row_names],
        [span for span in spans if answers.isdisjoint(span)],
        [span for span in spans if not inputs.isdisjoint(span)],
    ):
        if len(kept) == len(present):
            widths = {at: len(span) for at, span in zip(present, kept, strict=True) if span[1:]}
            if not (fits_whole and all(bits.is_logic(table.columns[at]) for at in widths)):
                return widths
    # The training table had no buses, but this one may be a typed truth table of its inputs.
    widths = {} if table.typed else find_buses(table, [*table.row_names, *present[-1:]])
    split = with_bits_apart(table, widths)
    if not widths or not (readings := list(_readings(layout, split, labelled))):
        return {}
    if fits_whole and not bits.lists_every_combination(
        [split.columns[at] for at in readings[0].inputs]
    ):
        raise InputError(
            f"{table.column(min(widths))} may hold numbers or bits that are run together; "
            "write numbers without leading zeros, or each bit in a column of its own"
        )
    return widths


def _padded(layout: Layout, table: Table) -> Table:
    """A sparse table with the model's columns: an index that it never uses is zero."""
    *columns, label = table.columns
    zeros = pl.zeros(table.height, pl.UInt8, eager=True)
    count = len(layout.columns)
    bases = (layout.first_index, table.first_index)
    if not table.index_is_stated:
        if bases == (1, 0):
            raise InputError(
                "the indices start at 0, but the training file's at 1; "
                "set index_base=0 if index 0 is the first input",
                field="index_base",
            )
        if bases == (0, 1):
            columns.insert(0, zeros)
        if bases == (None, 1) and len(columns) < count:
            raise InputError(
                "no index is 0 and none is the last, so the first input may be index 0 or 1; "
                "set index_base=0 or index_base=1",
                field="index_base",
            )
    # Beyond a sparse training file's last index every input was zero, and so has no weight.
    if len(columns) > count and layout.first_index is None:
        raise InputError(
            f"the rows have {len(columns):,} inputs, but the model needs {count:,}; drop the rest"
        )
    columns += [zeros] * (count - len(columns))
    return replace(table, columns=[*columns[:count], label])
