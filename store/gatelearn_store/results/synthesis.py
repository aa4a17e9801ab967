"""A synthesis's results: for each search its best network so far, or why it has none."""

from __future__ import annotations

from collections.abc import Sequence

import orjson
import sqlalchemy as sa
from sqlalchemy import JSON, BigInteger, Integer, Text

from gatelearn_core.errors import JobFailed, ServiceError
from gatelearn_core.synthesis.network import Gate, Network
from gatelearn_store.database.tables import column, key, result_table
from gatelearn_store.queue.jobs import storable
from gatelearn_store.results.contract import StoredResults

_MEASURES = ("size", "depth", "fanin", "largest_weight", "lower_bound")
_RANK_OFFSET = 2 * 10**18  # makes every part of a rank positive, and equally long

searches = result_table(
    "searches",
    key("search", Integer),
    column("shortfall", Text, nullable=True),
    column("sort_key", Text, nullable=True),  # the least is the best network
    *(column(name, BigInteger, nullable=True) for name in _MEASURES),
    column("gates", JSON, nullable=True),
    column("outputs", JSON, nullable=True),
)

# A view, with the best network of each job.
_networks = sa.table(
    "networks",
    *map(sa.column, ["job_id", "lower_bound"]),
    *(sa.column(name, JSON) for name in ["gates", "outputs"]),
)


class NewSearch:
    """What a search has come to. It takes the place of what the search has stored before."""

    def __init__(
        self, number: int, network: Network | None, rank: Sequence[int], shortfall: str | None
    ) -> None:
        self._number = number
        self._row: dict[str, object] = {"shortfall": storable(shortfall)} if shortfall else {}
        if network:
            self._row = {name: getattr(network, name) for name in _MEASURES} | {
                "sort_key": "".join(str(_RANK_OFFSET + part) for part in rank),
                "gates": orjson.loads(orjson.dumps(network.gates)),
                "outputs": network.outputs,
            }

    def write(self, connection: sa.Connection, job_id: int) -> None:
        if self._row:
            which = {"job_id": job_id, "search": self._number}
            connection.execute(searches.delete().filter_by(**which))
            connection.execute(searches.insert(), which | self._row)


def require_network(connection: sa.Connection, job_id: int) -> None:
    """Refuse to end a job whose searches all fell short, for the reason of the first."""
    first = sa.select(searches.c.shortfall).filter_by(job_id=job_id).limit(1)
    successes_first = first.order_by(searches.c.sort_key.is_(None), searches.c.search)
    if shortfall := connection.scalar(successes_first):
        raise JobFailed(shortfall)


class StoredNetwork(StoredResults):
    """A NetworkSource."""

    tables = (searches,)

    def network(self) -> Network | None:
        for row in self._read(sa.select(_networks).filter_by(job_id=self._job_id)):
            gates = tuple(
                Gate(each["name"], tuple(each["inputs"]), tuple(each["weights"]), each["threshold"])
                for each in row.gates
            )
            network = Network(self.schema(), gates, row.outputs, row.lower_bound)
            if not network.check(self.dataset()):
                raise ServiceError(
                    f"the stored network of job {self._job_id} gets rows wrong, so its rows in the "
                    "database were changed; submit the job anew"
                )
            return network
        return None
