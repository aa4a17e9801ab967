"""The shape of the source tree, as far as import-linter does not hold it."""

from graphlib import TopologicalSorter
from importlib import import_module
from pathlib import Path

import grimp
import pytest

from gatelearn.cli.kinds import REPORTERS
from gatelearn.client import kinds as client_kinds
from gatelearn.server.kinds import SERVED
from gatelearn_core.compiler.kernels import Kernel
from gatelearn_core.kinds import KINDS
from gatelearn_store.database.tables import batches, metadata
from gatelearn_store.results import RESULT_TABLES, STORED
from gatelearn_workers.kinds import WORK

FLOORS = ["gatelearn", *(f"gatelearn_{name}" for name in ["core", "plugins", "store", "workers"])]


@pytest.fixture(scope="module")
def imports():
    """Each module's imports, with those inside functions and those for type checkers."""
    graph = grimp.build_graph(*FLOORS, cache_dir=None)
    return {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}


def test_no_import_goes_in_a_circle(imports):
    assert len(list(TopologicalSorter(imports).static_order())) == len(imports)


def test_no_folder_has_over_fifteen_modules():
    packages = (Path(import_module(floor).__file__).parent for floor in FLOORS)
    folders = [path.parent for package in packages for path in package.rglob("__init__.py")]
    assert [folder for folder in folders if len(list(folder.glob("[!_]*.py"))) > 15] == []


def test_the_server_takes_nothing_from_the_http_client(imports):
    server = [module for module in imports if module.startswith("gatelearn.server")]
    assert [module for module in server if "gatelearn.client.remote" in imports[module]] == []


def test_every_floor_lists_every_kind_of_job():
    for listed in (STORED, WORK, client_kinds.KINDS, REPORTERS, SERVED):
        assert list(listed) == list(KINDS)
    assert [kind.job.kind for kind in client_kinds.KINDS.values()] == list(KINDS)


def test_every_table_with_a_jobs_results_is_deleted_with_the_job():
    by_job = {table for table in metadata.tables.values() if "job_id" in table.columns}
    assert by_job - {batches} == set(RESULT_TABLES)


def test_a_kernel_is_cached_under_all_the_compiled_code_that_it_imports(imports):
    users = [name for name, used in imports.items() if "gatelearn_core.compiler.kernels" in used]
    found = (value for name in users for value in vars(import_module(name)).values())
    kernels = {value for value in found if isinstance(value, Kernel)}
    assert kernels
    for kernel in kernels:
        waiting, seen = [kernel.function.partition(":")[0]], set()
        while waiting:
            seen.add(module := waiting.pop())
            assert Path(import_module(module).__file__) in kernel.sources
            if ".compiled" in module:
                waiting += imports[module] - seen
