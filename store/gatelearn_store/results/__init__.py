"""The results of each kind of job: their tables, and how they are written and read."""

from gatelearn_store.results.analysis import StoredVerdicts
from gatelearn_store.results.contract import StoredResults
from gatelearn_store.results.synthesis import StoredNetwork
from gatelearn_store.results.training import StoredRuns

STORED: dict[str, type[StoredResults]] = {
    "training": StoredRuns,
    "analysis": StoredVerdicts,
    "synthesis": StoredNetwork,
}
RESULT_TABLES = [table for kind in STORED.values() for table in kind.tables]
