"""Worker processes that serve the database directly, with no broker."""

from __future__ import annotations

import multiprocessing
import signal
import threading
from multiprocessing.connection import wait
from multiprocessing.process import BaseProcess
from multiprocessing.synchronize import Semaphore

from gatelearn_core.errors import ServiceError
from gatelearn_store.database.connection import Database
from gatelearn_store.queue import fleet
from gatelearn_workers import logs
from gatelearn_workers.policy import Policy
from gatelearn_workers.runner import Runner
from gatelearn_workers.shutdown import SHUTDOWN_SECONDS, set_on_sigterm
from gatelearn_workers.sweeper import Sweeper

_POLL_SECONDS = 0.05
_SPAWN = multiprocessing.get_context("spawn")


class ProcessPool:
    """Keeps `slots` processes at work, and replaces any that a job crashes or hangs."""

    def __init__(self, database: Database, slots: int) -> None:
        self._database = database
        # Unlike an Event or a Queue, a semaphore holds no lock that a killed process could keep.
        self._wakeups = _SPAWN.Semaphore(0)
        self._sweeper = Sweeper(database, Policy.read(), self.notify, slots=slots)
        self._stopping = threading.Event()
        self._children = [self._start_child() for _ in range(slots)]
        self._supervisor = threading.Thread(target=self._supervise, name="pool", daemon=True)
        self._sweeper.start()
        self._supervisor.start()

    def notify(self, job_id: int) -> None:
        self._wakeups.release()

    def close(self) -> None:
        """Let every process finish its slice."""
        self._stopping.set()
        self._supervisor.join()
        for child in self._children:
            child.terminate()
            self._wakeups.release()
        for child in self._children:
            child.join(SHUTDOWN_SECONDS)
            child.kill()  # a frozen one
        self._sweeper.stop()

    def _start_child(self) -> BaseProcess:
        url = self._database.url.render_as_string(hide_password=False)
        child = _SPAWN.Process(target=_serve, args=(url, self._wakeups), daemon=True)
        child.start()
        return child

    def _supervise(self) -> None:
        while not self._stopping.is_set():
            wait([child.sentinel for child in self._children], timeout=0.1)
            for position, child in enumerate(self._children):
                if child.pid and (code := child.exitcode) is not None:
                    how = (
                        f"exitcode {code}" if code >= 0 else f"signal {signal.Signals(-code).name}"
                    )
                    self._sweeper.child_died(child.pid, how)
                    if not self._stopping.wait(0.2):
                        self._children[position] = self._start_child()


def _serve(url: str, wakeups: Semaphore) -> None:
    logs.configure()
    runner = Runner(Database.for_worker(url), Policy.read(), lambda _: wakeups.release())
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides
    set_on_sigterm(runner.stopping)
    parent = multiprocessing.parent_process()
    while not runner.stopping.is_set() and parent and parent.is_alive():
        # Other processes' jobs wake nobody here. Asking first spares the database a write.
        woken = wakeups.acquire(timeout=_POLL_SECONDS)
        while (woken or _any_wait(runner.database)) and not runner.stopping.is_set():
            if not (runner.work() and parent.is_alive()):
                break
            woken = wakeups.acquire(block=False)


def _any_wait(database: Database) -> bool:
    try:
        return bool(fleet.waiting_jobs(database))
    except ServiceError:
        return False
