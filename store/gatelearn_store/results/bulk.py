"""Writes a slice's results in bulk."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import pairwise, repeat
from typing import TYPE_CHECKING, Any

import numpy as np
import orjson
import sqlalchemy as sa
from numpy.typing import NDArray

from gatelearn_core.training.columns import by_run, plain, run_columns
from gatelearn_core.training.runs import Outcome
from gatelearn_store.database.tables import history_slices, runs, verdicts

if TYPE_CHECKING:
    from gatelearn_core.proofs.verdict import Verdict
    from gatelearn_core.training.batch import Batch, Epochs

_REPLACE = runs.delete().where(
    runs.c.job_id == sa.bindparam("job"), runs.c.run.in_(sa.bindparam("numbers"))
)
_COPY_TYPES = {sa.BigInteger: "int8", sa.Integer: "int4", sa.Double: "float8", sa.Boolean: "bool"}


class TrainingRows:
    """The runs that a slice touched, from `first` on, and the epochs that it trained.

    Everything is formatted here, before the transaction opens.
    """

    def __init__(self, batch: Batch, first: int, resumed: int, epochs: Epochs) -> None:
        plan = batch.plan
        columns = run_columns(batch, slice(first, batch.started))
        weights, numbers = columns.pop("weights"), columns["run"]
        fields = plain(columns, plan.dataset.outputs, plan.settings.activation)
        fields["outcome"] = list(map(_OUTCOME_TEXTS.__getitem__, fields["outcome"]))
        fields["weights"] = [f"[{row}]" for row in _json(weights)[2:-2].split("],[")]
        self._runs = [fields[column.name] for column in runs.columns[1:]]
        self._replaced = fields["run"][:resumed]

        epochs = by_run([epochs])
        records, snapshots = epochs.records, epochs.snapshots
        counts = np.bincount(records["run"] - first, minlength=len(numbers))
        trained = counts > 0
        ends = np.cumsum(counts[trained])
        # Errors are whole numbers, and only they are followed by a comma.
        points = _json(np.column_stack([records["errors"], records["loss"]])).replace(".0,", ",")
        self._history = [
            numbers[trained].tolist(),
            (columns["epochs"] - counts + 1)[trained].tolist(),
            _split(points, ends),
            [None] * len(ends) if snapshots is None else _split(_json(snapshots), ends),
        ]

    def write(self, connection: sa.Connection, job_id: int) -> None:
        if self._replaced:
            connection.execute(_REPLACE, {"job": job_id, "numbers": self._replaced})
        _insert(connection, runs, zip(repeat(job_id), *self._runs))
        _insert(connection, history_slices, zip(repeat(job_id), *self._history))


@dataclass(frozen=True)
class VerdictRows:
    verdicts: Sequence[tuple[int, Verdict]]

    def write(self, connection: sa.Connection, job_id: int) -> None:
        rows = (
            (job_id, position, each.output, each.separable, orjson.dumps(each.to_json()).decode())
            for position, each in self.verdicts
        )
        _insert(connection, verdicts, rows)


_OUTCOME_TEXTS = {None: None} | {outcome: outcome.value for outcome in Outcome}


def _json(array: NDArray[Any]) -> str:
    return orjson.dumps(np.ascontiguousarray(array), option=orjson.OPT_SERIALIZE_NUMPY).decode()


def _split(text: str, ends: NDArray[Any]) -> list[str]:
    """A JSON list of lists as several, cut after each of the `ends`. One dump serves all runs."""
    if len(ends) < 2:
        return [text] * len(ends)
    closings = np.flatnonzero(np.frombuffer(text.encode(), np.uint8) == ord("]"))
    cuts = [0, *(closings[ends - 1] + 1).tolist()]
    return [f"[{text[start + 1 : stop]}]" for start, stop in pairwise(cuts)]


def _insert(connection: sa.Connection, table: sa.Table, rows: Iterable[tuple[Any, ...]]) -> None:
    """Through the driver: SQLAlchemy's work for each row would cost more than the training."""
    names, types = _description(table)
    driver: Any = connection.connection.driver_connection
    if connection.dialect.name == "sqlite":
        marks = ", ".join("?" * len(types))
        driver.executemany(f"INSERT INTO {table.name} ({names}) VALUES ({marks})", rows)
        return
    statement = f"COPY {table.name} ({names}) FROM STDIN (FORMAT BINARY)"
    with driver.cursor() as cursor, cursor.copy(statement) as copy:
        copy.set_types(types)
        for row in rows:
            copy.write_row(row)


@cache
def _description(table: sa.Table) -> tuple[str, list[str]]:
    names = ", ".join(f'"{column.name}"' for column in table.columns)
    return names, [_COPY_TYPES.get(type(column.type), "text") for column in table.columns]
