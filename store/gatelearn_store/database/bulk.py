"""Writes rows in bulk."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from itertools import chain, islice
from typing import Any

import sqlalchemy as sa

_GATHERED = "gathered rows"
_COPY_TYPES = {sa.BigInteger: "int8", sa.Integer: "int4", sa.Double: "float8", sa.Boolean: "bool"}


def insert(connection: sa.Connection, table: sa.Table, rows: Iterable[tuple[Any, ...]]) -> None:
    """Through the driver: SQLAlchemy's work for each row would cost more than the training."""
    if (gathered := connection.info.get(_GATHERED)) is not None:
        gathered[table] += rows
        return
    names, types = _description(table)
    driver: Any = connection.connection.driver_connection
    if connection.dialect.name == "sqlite":
        marks = ", ".join("?" * len(types))
        driver.executemany(f"INSERT INTO {table.name} ({names}) VALUES ({marks})", rows)
        return
    rows = iter(rows)
    if len(first := list(islice(rows, 2))) < 2:  # a COPY takes two round trips
        marks = ", ".join(["%s"] * len(types))
        for row in first:
            driver.execute(f"INSERT INTO {table.name} ({names}) VALUES ({marks})", row)
        return
    statement = f"COPY {table.name} ({names}) FROM STDIN (FORMAT BINARY)"
    with driver.cursor() as cursor, cursor.copy(statement) as copy:
        copy.set_types(types)
        for row in chain(first, rows):
            copy.write_row(row)


@contextmanager
def gathering(connection: sa.Connection) -> Iterator[None]:
    """The inserts within the block are made at its end, with one statement for each table."""
    gathered = connection.info[_GATHERED] = defaultdict(list)
    try:
        yield
    finally:
        del connection.info[_GATHERED]
    for table, rows in gathered.items():
        insert(connection, table, rows)


@cache
def _description(table: sa.Table) -> tuple[str, list[str]]:
    names = ", ".join(f'"{column.name}"' for column in table.columns)
    return names, [_COPY_TYPES.get(type(column.type), "text") for column in table.columns]
