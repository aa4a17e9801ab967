"""Train perceptrons as durable jobs, and prove whether one neuron can do it."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from gatelearn.client import Client as Client
    from gatelearn.client import connect as connect
    from gatelearn.client.job import Job as Job
    from gatelearn.memory import Fit as Fit
    from gatelearn.memory import analyze as analyze
    from gatelearn.memory import fit as fit
    from gatelearn.memory import synthesize as synthesize
    from gatelearn.memory import trace as trace
    from gatelearn.results.network import Network as Network
    from gatelearn_core.data.dataset import Dataset as Dataset
    from gatelearn_core.data.sparse import SparseRows as SparseRows
    from gatelearn_core.data.table import Table as Table
    from gatelearn_core.errors import CompilerError as CompilerError
    from gatelearn_core.errors import Conflict as Conflict
    from gatelearn_core.errors import GatelearnError as GatelearnError
    from gatelearn_core.errors import InputError as InputError
    from gatelearn_core.errors import JobCancelled as JobCancelled
    from gatelearn_core.errors import JobFailed as JobFailed
    from gatelearn_core.errors import JobNotFound as JobNotFound
    from gatelearn_core.errors import LimitError as LimitError
    from gatelearn_core.errors import PluginError as PluginError
    from gatelearn_core.errors import ServiceError as ServiceError
    from gatelearn_core.errors import WaitTimeout as WaitTimeout
    from gatelearn_core.jobs import State as State
    from gatelearn_core.limits import check_arity as check_arity
    from gatelearn_core.limits import check_dataset_bytes as check_dataset_bytes
    from gatelearn_core.models.evaluation import Evaluation as Evaluation
    from gatelearn_core.models.model import Model as Model
    from gatelearn_core.plugins.activations import Activation as Activation
    from gatelearn_core.plugins.readers import File as File
    from gatelearn_core.plugins.readers import Reader as Reader
    from gatelearn_core.plugins.readers import reader as reader
    from gatelearn_core.proofs.verdict import Verdict as Verdict
    from gatelearn_core.reading.loading import load as load
    from gatelearn_core.reading.outputs import output_positions as output_positions
    from gatelearn_core.reading.tables.grid import table_from_cells as table_from_cells
    from gatelearn_core.synthesis.network import Gate as Gate
    from gatelearn_core.training.runs import History as History
    from gatelearn_core.training.runs import Outcome as Outcome
    from gatelearn_core.training.runs import Run as Run
    from gatelearn_core.training.trace import Step as Step

# Names load on first use, so that `import gatelearn` and `gatelearn --help` cost almost nothing.
_EXPORTS = {
    "gatelearn.client": ["Client", "connect"],
    "gatelearn.client.job": ["Job"],
    "gatelearn.memory": ["Fit", "analyze", "fit", "synthesize", "trace"],
    "gatelearn.results.network": ["Network"],
    "gatelearn_core.synthesis.network": ["Gate"],
    "gatelearn_core.plugins.activations": ["Activation"],
    "gatelearn_core.data.dataset": ["Dataset"],
    "gatelearn_core.errors": [
        "CompilerError",
        "Conflict",
        "GatelearnError",
        "InputError",
        "JobCancelled",
        "JobFailed",
        "JobNotFound",
        "LimitError",
        "PluginError",
        "ServiceError",
        "WaitTimeout",
    ],
    "gatelearn_core.jobs": ["State"],
    "gatelearn_core.limits": ["check_arity", "check_dataset_bytes"],
    "gatelearn_core.reading.loading": ["load"],
    "gatelearn_core.reading.outputs": ["output_positions"],
    "gatelearn_core.models.evaluation": ["Evaluation"],
    "gatelearn_core.training.trace": ["Step"],
    "gatelearn_core.models.model": ["Model"],
    "gatelearn_core.proofs.verdict": ["Verdict"],
    "gatelearn_core.plugins.readers": ["File", "Reader", "reader"],
    "gatelearn_core.training.runs": ["History", "Outcome", "Run"],
    "gatelearn_core.reading.tables.grid": ["table_from_cells"],
    "gatelearn_core.data.sparse": ["SparseRows"],
    "gatelearn_core.data.table": ["Table"],
}
_HOMES = {name: module for module, names in _EXPORTS.items() for name in names}

__version__ = "0.2.0"

if not TYPE_CHECKING:  # type checkers would take any misspelt name for a lazy one
    __all__ = sorted(_HOMES)

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'gatelearn' has no attribute {name!r}")
        globals()[name] = value = getattr(import_module(_HOMES[name]), name)
        return value

    def __dir__() -> list[str]:
        return __all__
