"""Datasets, stored once by the hash of their content."""

from __future__ import annotations

import hashlib
from collections.abc import Iterator
from functools import cache
from typing import Any

import sqlalchemy as sa

from gatelearn_core.data import dataset_bytes
from gatelearn_core.data.dataset import Dataset
from gatelearn_core.data.schema import Schema
from gatelearn_core.errors import JobNotFound
from gatelearn_store.database.connection import Database, Row
from gatelearn_store.database.tables import dataset_chunks, datasets, jobs

_DIGEST = datasets.c.digest == sa.bindparam("digest")
_COUNT = sa.select(datasets.c.chunks).where(_DIGEST)
_CHUNK = sa.select(dataset_chunks.c.data).filter_by(
    digest=sa.bindparam("digest"), chunk=sa.bindparam("chunk")
)
_ADD_CHUNK = dataset_chunks.insert()


def identify(dataset: Dataset) -> dict[str, Any]:
    """The dataset's row. Hashing happens here, outside any transaction."""
    digest, chunks = hashlib.sha256(), 0
    for chunk in dataset_bytes.encode(dataset):
        digest.update(chunk)
        chunks += 1
    return {
        "digest": digest.hexdigest(),
        "schema": dataset.schema.to_json(),
        "chunks": chunks,
    }


def add(
    database: Database, connection: sa.Connection, dataset: Dataset, row: dict[str, Any]
) -> None:
    """Store the dataset unless it is there."""
    if connection.execute(_add_if_new(database.insert), row).first():
        for position, chunk in enumerate(dataset_bytes.encode(dataset)):
            connection.execute(
                _ADD_CHUNK, {"digest": row["digest"], "chunk": position, "data": chunk}
            )


@cache
def _add_if_new(insert: Any) -> Any:
    return insert(datasets).on_conflict_do_nothing().returning(datasets.c.digest)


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


def schema(database: Database, digest: str) -> Schema:
    return Schema.from_json(
        _one(database, sa.select(datasets.c.schema).where(_DIGEST), digest=digest)[0]
    )


def _one(database: Database, statement: sa.Executable, **parameters: Any) -> Row:
    if rows := database.read(statement, **parameters):
        return rows[0]
    raise JobNotFound("the job was deleted, and its dataset with it; submit it again")
