"""Decides which of a table's columns are inputs, which hold the answers, and which are left out."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from gatelearn_core.data import cells
from gatelearn_core.data.identifiers import could_be_ids, identifiers_among
from gatelearn_core.data.table import Table
from gatelearn_core.data.truth_tables.buses import find_buses, with_bits_apart
from gatelearn_core.data.truth_tables.dividers import beyond_the_combinations, outputs_among
from gatelearn_core.errors import InputError
from gatelearn_core.wording import counted, listing


@dataclass
class Roles:
    """Positions in `table`, in which a truth table's buses have a column for each bit."""

    table: Table
    ignored: list[int]
    as_text: list[int]
    inputs: list[int] = field(default_factory=list)
    answers: list[int] = field(default_factory=list)  # the label, or a circuit's outputs
    row_names: list[int] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    is_divided: bool = False  # the table itself says where its outputs begin

    @classmethod
    def with_answers(
        cls,
        table: Table,
        *,
        target: Any = None,
        outputs: Any = (),
        ignore: Any = (),
        categorical: Any = (),
        keep_columns: Any = (),
        whole_label: bool = False,
    ) -> Roles:
        """The roles in a table that holds its own answers. See `load` for the options."""
        option, wanted = ("outputs", _keys(outputs)) if target is None else ("target", [target])
        if table.first_index is not None and (wanted or _keys(ignore)):
            raise InputError(
                "a sparse file fixes its label and inputs; leave out target and ignore"
            )
        if target is not None and _keys(outputs):
            raise InputError("target and outputs both choose the answers; give one", field="target")
        table = _with_buses_split(table, wanted, ignore, categorical, whole_label)
        roles = cls(
            table,
            _positions(table, ignore, "ignore"),
            _positions(table, categorical, "categorical"),
        )
        chosen = _positions(table, wanted, option)
        if set(chosen) & set(roles.ignored):
            raise InputError(
                "the target is among the ignored columns; choose another", field=option
            )
        roles._find_columns(keep_columns, chosen)
        if len(used := roles.inputs) < 2:
            raise InputError(
                f"the table has {counted(len(used), 'column')} to use, but needs inputs and a "
                "label; check its separator and what is ignored"
            )
        last = [at for at in table.spans[table.span_of(used[-1])] if at in used]
        roles._leave_out_identifiers(keep_columns, {*(chosen or last)})
        marked = outputs_among(table, used)
        if not set(chosen) <= set(marked):
            marked = []  # the user reads the table in another way
        roles.answers, roles.is_divided = chosen or marked or last, bool(marked)
        roles.inputs = [at for at in used if at not in roles.answers and at not in marked]
        if not (marked or chosen) and (spare := beyond_the_combinations(table, roles.inputs)):
            names = listing([table.names[at] for at in spare])
            roles.notes.append(f"took {names} for input, as no bar or gap marks several outputs")
        return roles

    @classmethod
    def of_inputs(cls, table: Table, keep_columns: Any, find_ids: bool) -> Roles:
        """The roles in a table whose answers come beside it."""
        roles = cls(table, [], [])
        roles._find_columns(keep_columns, [])
        if find_ids:
            roles._leave_out_identifiers(keep_columns, set())
        return roles

    def _find_columns(self, keep_columns: Any, answers: list[int]) -> None:
        table = self.table
        if not table.height:
            raise InputError("there are no rows; give at least one")
        kept = _positions(table, keep_columns, "keep_columns")
        self.as_text += [at for at in kept if not cells.holds_numbers(table, at)]
        self.row_names = [at for at in table.row_names if at not in (*kept, *answers)]
        self.notes += [
            f"left out the row names in column {at}"
            for at in self.row_names
            if at not in self.ignored
        ]
        unused = {*self.row_names, *self.ignored, *table.blank_columns}.difference(answers)
        self.inputs = [at for at in range(len(table.columns)) if at not in unused]
        self.row_names += [at for at in self.ignored if could_be_ids(table.columns[at].head(200))]
        if self.ignored:
            keys = [at if table.is_unnamed(at) else table.names[at] for at in sorted(self.ignored)]
            self.notes.append(f"ignored column{'s' * (len(keys) > 1)} {listing(keys)}")

    def _leave_out_identifiers(self, keep_columns: Any, answers: set[int]) -> None:
        table = self.table
        kept = {*_positions(table, keep_columns, "keep_columns"), *self.as_text}
        for at in identifiers_among(table, [at for at in self.inputs if at not in answers]):
            if at not in kept:
                self.inputs.remove(at)
                self.row_names.append(at)
                self.notes.append(
                    f"left out column {table.key(at)}, which only counts or names the rows"
                )


def _keys(given: Any) -> list[Any]:
    return list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]


def _positions(table: Table, keys: Any, option: str) -> list[int]:
    return list(dict.fromkeys(at for key in _keys(keys) for at in table.positions_of(key, option)))


def _with_buses_split(
    table: Table, wanted: list[Any], ignore: Any, categorical: Any, whole_label: bool
) -> Table:
    def found(keys: Any) -> set[int]:
        positions = set()
        for key in _keys(keys):
            with suppress(InputError):  # it may name a single bit
                positions.add(table.position_of(key, "the column"))
        return positions

    if table.first_index is not None or table.categorical:
        return table
    whole = found(ignore) | found(categorical) | set(table.row_names)
    used = [at for at in range(len(table.columns)) if at not in {*whole, *table.blank_columns}]
    labels = found(wanted) or set(used[-1:])
    counter = {at for at in used[:1] if could_be_ids(table.columns[at].head(20), counting=True)}
    widths = find_buses(table, whole | labels | counter)
    whole |= labels if whole_label else set()
    return with_bits_apart(table, {at: width for at, width in widths.items() if at not in whole})
