"""What the stored results of every kind of job have."""

from __future__ import annotations

from functools import cached_property
from typing import Any, ClassVar

import orjson
import sqlalchemy as sa

from gatelearn_core.data.dataset import Dataset
from gatelearn_core.data.schema import Schema
from gatelearn_store import datasets
from gatelearn_store.database.connection import Database, Row
from gatelearn_store.queue import jobs

LAST_NUMBER = 2**31 - 1  # of a run or an output


class StoredResults:
    """A Source. A kind's subclass names the `tables` that it fills, and reads them."""

    tables: ClassVar[tuple[sa.Table, ...]] = ()

    def __init__(self, database: Database, job_id: int) -> None:
        self._database, self._job_id = database, job_id

    def dataset(self) -> Dataset:
        name = jobs.info(self._database, self._job_id).dataset
        return datasets.load(self._database, self._request.digest).named(name)

    def schema(self) -> Schema:
        return self._schema

    def settings(self) -> dict[str, Any]:
        given: dict[str, Any] = orjson.loads(self._request.settings)
        return given

    def _read(self, statement: sa.Executable, **parameters: Any) -> list[Row]:
        rows = self._database.read(statement, **parameters)
        if not rows:  # a deleted job must not look like one without results
            jobs.info(self._database, self._job_id)
        return rows

    @cached_property
    def _request(self) -> Row:
        return jobs.request(self._database, self._job_id)

    @cached_property
    def _schema(self) -> Schema:
        return datasets.schema(self._database, self._request.digest)
