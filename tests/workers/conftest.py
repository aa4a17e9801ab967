import pytest

import gatelearn
from tests import packages
from tests.servers import Worker

# Short leases and slices keep the faults quick.
BRISK = {"GATELEARN_LEASE_SECONDS": 1.2, "GATELEARN_SLICE_SECONDS": 0.05}


@pytest.fixture
def start_worker():
    workers = []

    def start(url, broker=None, concurrency=1, **variables):
        workers.append(Worker(url, broker, concurrency, **BRISK | variables))
        return workers[-1]

    yield start
    for worker in workers:
        worker.kill()
        print(worker.log)  # shown if the test failed
        assert "-secret" not in worker.log


@pytest.fixture
def client(postgres_url, redis):
    with gatelearn.connect(postgres_url, broker=redis.url) as client:
        yield client


@pytest.fixture
def celery_worker(start_worker, postgres_url, redis):
    return lambda **options: start_worker(postgres_url, redis.url, **options)


@pytest.fixture
def faulty(install):
    """The folder of a package whose activations misbehave. This process has it installed."""
    return install("faulty", packages.FAULTY, activations=packages.FAULTY_ACTIVATIONS)
