import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

from gatelearn_core.compiler import kernels
from gatelearn_core.limits import limits
from gatelearn_core.plugins import datasets, registry
from gatelearn_store.database.connection import Database
from gatelearn_store.database.upgrades import upgrade
from tests import packages, servers
from tests.warm_up import ACTIVATIONS

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("quick")

# The tests must not reach the developer's own service, or fill their cache.
for name in [name for name in os.environ if name.startswith("GATELEARN_")]:
    if name != "GATELEARN_TEST_DATA":
        del os.environ[name]
os.environ["GATELEARN_CACHE_DIR"] = str(Path(__file__).parents[1] / ".kernel_cache")
# The tests start hundreds of processes, and none should compile our source or spin up threads.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
os.environ["OPENBLAS_NUM_THREADS"] = "1"


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="fail a test that would be skipped")


@pytest.hookimpl(tryfirst=True)  # before xdist starts its processes
def pytest_sessionstart(session):
    if session.config.getoption("numprocesses", None):
        command, root = [sys.executable, "-m", "tests.warm_up"], Path(__file__).parents[1]
        for process in [subprocess.Popen([*command, each], cwd=root) for each in ACTIVATIONS]:
            process.wait()


def pytest_collection_modifyitems(items):
    """The slowest files begin first, so that no process is left with one of them at the end."""
    items.sort(key=lambda item: not item.nodeid.startswith(("tests/workers", "tests/docs")))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    return _skip_as_failure((yield), item.config)


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(collector):
    return _skip_as_failure((yield), collector.config)


def _skip_as_failure(report, config):
    if report.skipped and config.getoption("--no-skips"):
        report.outcome, report.longrepr = "failed", f"skipped: {report.longrepr}"
    return report


@pytest.fixture(scope="session")
def data_dir():
    """The folder of public data files, which are not part of the project."""
    folder = os.environ.get("GATELEARN_TEST_DATA")
    if not folder:
        pytest.skip("set GATELEARN_TEST_DATA to the folder of public data files")
    return Path(folder).resolve()


def started(server_class):
    try:
        return server_class()
    except servers.MissingProgram as missing:
        pytest.skip(str(missing))


@pytest.fixture(scope="session")
def postgres():
    server = started(servers.PostgreSQL)
    yield server
    server.remove()


@pytest.fixture
def redis():
    server = started(servers.Redis)
    yield server
    server.stop()


def upgraded(url):
    database = Database(url)
    upgrade(database)
    database.close()
    return url


@pytest.fixture
def postgres_url(postgres):
    return upgraded(postgres.new_database())


@pytest.fixture
def sqlite_url(tmp_path):
    return f"sqlite:///{tmp_path}/gatelearn.db"


@pytest.fixture(params=["sqlite", "postgres"])
def url(request):
    return upgraded(request.getfixturevalue(f"{request.param}_url"))


@pytest.fixture
def set_limit(monkeypatch):
    def set_limit(name, value):
        monkeypatch.setenv(f"GATELEARN_{name.upper()}", str(value))
        limits.cache_clear()

    yield set_limit
    limits.cache_clear()


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Puts a package of plugins on this process's path, and returns its folder."""
    names = []

    def install(name, source, **entry_points):
        folder = packages.write(tmp_path / name, name, source, **entry_points)
        monkeypatch.syspath_prepend(folder)
        names.append(name)
        forget()
        return folder

    def forget():
        for name in names:
            sys.modules.pop(name, None)
        cached = registry._entry_points, registry.installed, registry.activation, kernels.compiled
        for function in (
            *cached,
            datasets.dataset_plugin,
            datasets._validator,
            registry.versions,
        ):
            function.cache_clear()

    yield install
    forget()
