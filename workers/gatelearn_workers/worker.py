"""`gatelearn worker`: a Celery worker on a broker, or without one a pool on the database."""

from __future__ import annotations

import os
import signal
import threading
import time

from gatelearn_core.errors import Unavailable
from gatelearn_core.limits import limits
from gatelearn_store.database import upgrades
from gatelearn_store.database.connection import Database
from gatelearn_workers import logs
from gatelearn_workers.addresses import Addresses
from gatelearn_workers.policy import Policy


def run(addresses: Addresses, concurrency: int) -> int:
    """Work until SIGTERM or Ctrl-C, and return the exit status."""
    logs.configure()
    Policy.read(), limits()  # a wrong variable should stop the worker, not each child
    if addresses.broker:
        from gatelearn_workers.broker import check_url

        check_url(addresses.broker)
    database = Database.for_worker(addresses.url)
    wait_for(database)
    return (
        _run_celery(addresses, concurrency)
        if addresses.broker
        else _run_pool(database, concurrency)
    )


def wait_for(database: Database) -> None:
    """Wait out an outage, then check the schema."""
    while True:
        try:
            return upgrades.require_current(database)
        except Unavailable as error:
            logs.log.warning("waiting: %s", error)
            time.sleep(2)


def _run_celery(addresses: Addresses, concurrency: int) -> int:
    # They would override our settings, and they are meant for some other application.
    for name in [name for name in os.environ if name.startswith("CELERY_")]:
        del os.environ[name]
    addresses.hand_down()
    from gatelearn_workers.pools import celery_app

    return celery_app.serve(concurrency)


def _run_pool(database: Database, concurrency: int) -> int:
    from gatelearn_workers.pools.processes import ProcessPool

    stopping = threading.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: stopping.set())
    pool = ProcessPool(database, concurrency)
    logs.log.info("ready: %d process(es) on the database %s", concurrency, database)
    stopping.wait()
    pool.close()
    return 0
