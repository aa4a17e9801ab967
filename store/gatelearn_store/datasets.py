"""Datasets, stored once by the hash of their content."""

from __future__ import annotations

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from typing import Any, NamedTuple

import sqlalchemy as sa

from gatelearn_core.data import dataset_bytes
from gatelearn_core.data.dataset import Dataset
from gatelearn_core.data.schema import Schema
from gatelearn_core.errors import JobNotFound
from gatelearn_store.database.connection import Database, Row
from gatelearn_store.database.lists import among, inserting
from gatelearn_store.database.tables import dataset_chunks, datasets, jobs

_DIGEST = datasets.c.digest == sa.bindparam("digest")
_COUNT = sa.select(datasets.c.chunks).where(_DIGEST)
_CHUNK = sa.select(dataset_chunks.c.data).filter_by(
    digest=sa.bindparam("digest"), chunk=sa.bindparam("chunk")
)
_CHUNKS_OF_SEVERAL = (
    sa.select(dataset_chunks.c.digest, dataset_chunks.c.data)
    .where(among(dataset_chunks.c.digest, "digests"))
    .order_by(dataset_chunks.c.digest, dataset_chunks.c.chunk)
)
_ADD_CHUNK = dataset_chunks.insert()
_SHORT_BYTES = 2**18


class Identified(NamedTuple):
    dataset: Dataset
    digest: str
    chunks: int
    only_chunk: bytes | None  # of a short dataset, which then need not be encoded again


def identify(dataset: Dataset) -> Identified:
    """Hashing happens here, outside any transaction."""
    digest, count = hashlib.sha256(), 0
    for chunk in dataset_bytes.encode(dataset):
        digest.update(chunk)
        count += 1
    is_short = count == 1 and len(chunk) <= _SHORT_BYTES
    return Identified(dataset, digest.hexdigest(), count, chunk if is_short else None)


def add(database: Database, connection: sa.Connection, given: Iterable[Identified]) -> None:
    """Store those of the datasets that are not there."""
    by_digest = {each.digest: each for each in given}
    rows = [
        {"digest": digest, "schema": each.dataset.schema.to_json().decode(), "chunks": each.chunks}
        for digest, each in sorted(by_digest.items())  # in one order, or two submits may deadlock
    ]
    short = []
    for digest in connection.scalars(
        _add_if_new(database.insert, database.is_sqlite), {"rows": rows}
    ).all():
        new = by_digest[digest]
        if new.only_chunk:
            short.append({"digest": digest, "chunk": 0, "data": new.only_chunk})
            continue
        for position, chunk in enumerate(dataset_bytes.encode(new.dataset)):
            connection.execute(_ADD_CHUNK, {"digest": digest, "chunk": position, "data": chunk})
    if short:
        connection.execute(_ADD_CHUNK, short)


@cache
def _add_if_new(insert: Any, is_sqlite: bool) -> Any:
    statement = inserting(insert(datasets), is_sqlite, ["digest", "schema", "chunks"])
    return statement.on_conflict_do_nothing().returning(datasets.c.digest)


def remove_if_unused(connection: sa.Connection, digest: str) -> None:
    # The lock waits for any submit that refers to the dataset, so the next statement sees its job.
    connection.execute(sa.select(datasets.c.digest).filter_by(digest=digest).with_for_update())
    in_use = sa.exists().where(jobs.c.digest == digest)
    connection.execute(datasets.delete().where(datasets.c.digest == digest, ~in_use))


def load(database: Database, digest: str) -> Dataset:
    """A chunk at a time, so that the dataset is in memory once."""

    def chunks() -> Iterator[bytes]:
        for position in range(_one(database, _COUNT, digest=digest).chunks):
            yield _one(database, _CHUNK, digest=digest, chunk=position).data

    return dataset_bytes.decode(chunks())


def encoded(database: Database, digests: Iterable[str]) -> dict[str, list[bytes]]:
    """The chunks of several small datasets, in one query."""
    found = defaultdict(list)
    for digest, data in database.read(_CHUNKS_OF_SEVERAL, digests=list(digests)):
        found[digest].append(data)
    return found


def schema(database: Database, digest: str) -> Schema:
    return Schema.from_json(
        _one(database, sa.select(datasets.c.schema).where(_DIGEST), digest=digest)[0]
    )


def _one(database: Database, statement: sa.Executable, **parameters: Any) -> Row:
    if rows := database.read(statement, **parameters):
        return rows[0]
    raise JobNotFound("the job was deleted, and its dataset with it; submit it again")
