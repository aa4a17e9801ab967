"""What the client needs of a kind of job."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

import orjson

from gatelearn.client.job import Job
from gatelearn_core.data import dataset_bytes
from gatelearn_core.data.dataset import Dataset
from gatelearn_core.data.schema import Schema


class RemoteSource:
    """A Source behind a server. `get(what, **query)` asks the job's route of that name."""

    def __init__(self, get: Callable[..., Any], dataset_name: str) -> None:
        self._get, self._dataset_name = get, dataset_name
        self._schema: Schema | None = None

    def dataset(self) -> Dataset:
        return dataset_bytes.decode([self._get("dataset")]).named(self._dataset_name)

    def schema(self) -> Schema:
        self._schema = self._schema or Schema.from_json(orjson.dumps(self._get("schema")))
        return self._schema

    def settings(self) -> dict[str, Any]:
        return dict(self._get("settings"))


class ClientKind(NamedTuple):
    job: type[Job]
    route: str  # where a server takes such jobs
    remote: type[RemoteSource]
