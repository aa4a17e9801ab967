"""The Celery app of `gatelearn worker`. Its one task is one turn of the runner."""

from __future__ import annotations

import logging
import os
import signal
import time
import warnings
from contextlib import suppress
from functools import cache
from typing import Any

import billiard
import kombu
import redis
from celery import Celery, bootsteps, signals
from celery.exceptions import SecurityWarning, WorkerLostError
from celery.worker import state
from celery.worker.request import Request

from gatelearn_core.errors import Unavailable
from gatelearn_store.database.connection import Database
from gatelearn_store.queue import fleet
from gatelearn_workers import logs
from gatelearn_workers.addresses import Addresses
from gatelearn_workers.broker import TASK, TRANSPORT_OPTIONS, Broker, QueueName
from gatelearn_workers.policy import Policy
from gatelearn_workers.runner import Runner
from gatelearn_workers.shutdown import set_on_sigterm
from gatelearn_workers.sweeper import Sweeper

_DEAF_SECONDS = 4
_MOST_MESSAGES_IN_A_SWEEP = 10_000


class _Connection(kombu.Connection):
    def ensure_connection(self, *arguments: Any, **options: Any) -> Any:
        """Celery's pauses would grow to half a minute, and jobs wait that long for nothing."""
        steady = {"interval_start": 2, "interval_step": 0, "interval_max": 2}
        return super().ensure_connection(*arguments, **options | steady)


app = Celery("gatelearn", set_as_current=False, fixups=[], include=[__name__])
app.conf.update(
    broker_url=Addresses.read().broker,
    task_default_queue=QueueName.read().queue,
    accept_content=["json"],
    task_ignore_result=True,
    task_acks_late=False,  # leases recover; late acknowledgement only adds crash loops
    worker_prefetch_multiplier=1,
    worker_disable_prefetch=True,  # a busy worker must not hold a call that an idle one could take
    worker_enable_prefetch_count_reduction=False,
    worker_pool_start_method="spawn",  # a fork beside the sweeper could inherit a held lock
    worker_proc_alive_timeout=60,
    worker_cancel_long_running_tasks_on_connection_loss=False,
    worker_lost_wait=0.5,
    worker_enable_remote_control=False,  # state lives in SQL, so the broker gives no orders
    worker_redirect_stdouts=False,
    broker_connection_retry_on_startup=True,
    broker_connection_max_retries=None,
    broker_transport_options=TRANSPORT_OPTIONS | {"socket_timeout": 5},
)
app.amqp.Connection = _Connection


@cache
def _broker() -> Broker:
    return Broker(app.conf.broker_url)


@cache
def _runner() -> Runner:
    return Runner(Database.for_worker(Addresses.read().url), Policy.read(), _broker().notify)


@cache
def _sweeper() -> Sweeper:
    runner = _runner()
    return Sweeper(
        runner.database, runner.policy, _broker().notify, _top_up, app.conf.worker_concurrency
    )


class _Deafness:
    """If Redis goes away while no read is pending, Celery can miss it and never read again."""

    event_loop: Any

    def __init__(self) -> None:
        self._accepted, self._since = -1, time.monotonic()

    def check(self, backlog: int) -> None:
        accepted, now = state.all_total_count[0], time.monotonic()
        if not backlog or state.reserved_requests or accepted != self._accepted:
            self._accepted, self._since = accepted, now
        elif now - self._since > _DEAF_SECONDS:
            self._since = now
            self.event_loop.call_soon(self._reconnect)

    @staticmethod
    def _reconnect() -> None:
        raise redis.ConnectionError("messages wait, but this idle worker gets none")


_deafness = _Deafness()


def _top_up() -> str | None:
    """Jobs that wait beside an empty queue have lost their messages. A backlog has not."""
    runner = _runner()
    try:
        backlog = _broker().backlog()
        _deafness.check(backlog)
        if backlog == 0:
            waited = runner.policy.beat_seconds
            for job_id in fleet.waiting_jobs(runner.database, waited, _MOST_MESSAGES_IN_A_SWEEP):
                logs.log_job(
                    logging.INFO, job_id, "the queue has no message for it; publishing another"
                )
                _broker().notify(job_id)
    except Unavailable as error:
        return str(error)
    return None


class _Request(Request):
    def on_failure(self, exc_info: Any, *arguments: Any, **options: Any) -> None:
        error = getattr(exc_info.exception, "exc", exc_info.exception)
        if isinstance(error, WorkerLostError) and self.worker_pid:
            how = str(error).partition(": ")[2].partition(" Job")[0]
            _sweeper().child_died(self.worker_pid, how)
        super().on_failure(exc_info, *arguments, **options)


@cache
def _child_runner() -> Runner:
    # A SIGTERM to the whole process group must let the slice finish too. The parent ends its
    # children through their pipe.
    set_on_sigterm(_runner().stopping)
    return _runner()


@app.task(name=TASK, shared=False, Request=_Request)
def work() -> None:
    runner = _child_runner()
    runner.stopping.clear()  # the parent goes on, so an earlier SIGTERM was not its own
    signal.alarm(0)
    runner.work()


class _Sweeping(bootsteps.StartStopStep):
    """A thread, since a bootstep's timer does not fire while the broker is down."""

    def start(self, worker: Any) -> None:
        _deafness.event_loop = worker.hub
        _sweeper().start()

    def stop(self, worker: Any) -> None:
        _sweeper().stop()


app.steps["worker"].add(_Sweeping)


@signals.setup_logging.connect
def _keep_our_logging(**_: Any) -> None:
    logs.configure()
    billiard.get_logger().propagate = True


@signals.worker_ready.connect
def _say_ready(**_: Any) -> None:
    logs.log.info(
        "ready: %d process(es) on the queue %r", app.conf.worker_concurrency, _broker().queue
    )


@signals.worker_shutting_down.connect
def _end_slices(**_: Any) -> None:
    for request in list(state.active_requests):
        if request.worker_pid:
            with suppress(ProcessLookupError):
                os.kill(request.worker_pid, signal.SIGTERM)


def serve(concurrency: int) -> int:
    app.conf.worker_concurrency = concurrency
    warnings.simplefilter("ignore", SecurityWarning)  # about root, for fear of pickles
    quiet = {"without_mingle": True, "without_gossip": True, "without_heartbeat": True}
    worker = app.Worker(pool_cls="prefork", quiet=True, **quiet)
    worker.start()
    asked_to_stop = state.should_stop is not None  # Celery counts Ctrl-C as a failure
    return 0 if asked_to_stop else int(worker.exitcode or 0)
