"""Notifies Celery's workers that there is work.

A message says only that a job has joined the queue in SQL. The worker that takes it claims the
job that is first there, so losing, repeating or reordering messages changes no result and no order.

This speaks Celery's protocol through kombu, with no Celery app: a host application's own app and
CELERY_* variables can then neither redirect it nor be disturbed by it.
"""

from __future__ import annotations

import queue
import threading
import time
import uuid
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar
from urllib.parse import urlsplit

from kombu import Connection, Producer
from pydantic import Field

from gatelearn_core.environment import Environment
from gatelearn_core.errors import InputError, Unavailable, cause_of
from gatelearn_core.redaction import redacted
from gatelearn_workers.logs import log

Result = TypeVar("Result")

TASK = "gatelearn.work"
TRANSPORT_OPTIONS = {
    "socket_timeout": 2,
    "socket_connect_timeout": 2,
    "socket_keepalive": True,
    "max_retries": 0,
}


class QueueName(Environment):
    queue: str = Field(
        default="gatelearn",
        pattern=r"^[\w.:-]+$",
        description="The Celery queue. Give each deployment that shares a Redis its own.",
    )


def check_url(url: str) -> None:
    try:
        parts = urlsplit(url)
        readable = parts.port != 0 and "@" not in parts.path + parts.query + parts.fragment
    except ValueError:
        readable = False
    if (
        not readable
        or url.split() != [url]
        or parts.scheme not in ("redis", "rediss", "redis+socket")
    ):
        # The URL is not shown: nobody can tell which part of it is the password.
        raise InputError(
            "the broker URL cannot be read; write it as redis://:PASSWORD@HOST:6379/0, "
            "with any space @ / ? # in the password percent-encoded",
            field="broker",
        )


class Broker:
    """Publishes from a thread of its own, so that a frozen Redis holds up nobody."""

    def __init__(self, url: str) -> None:
        check_url(url)
        self._url, self.queue = url, QueueName.read().queue
        self._producer: Producer | None = None
        self._using = threading.Lock()
        self._pending: queue.SimpleQueue[int | None] = queue.SimpleQueue()
        self._publisher = threading.Thread(target=self._publish_forever, name="broker", daemon=True)
        self._publisher.start()

    def notify(self, job_id: int) -> None:
        self._pending.put(job_id)

    def backlog(self) -> int:
        """How many messages wait. Raises Unavailable if Redis does not answer."""
        return self._use(lambda producer: int(producer.channel.client.llen(self.queue)))

    def close(self) -> None:
        """Send what can be sent in a moment. Sweepers make up for the rest."""
        self._pending.put(None)
        self._publisher.join(timeout=2.5)

    def _publish_forever(self) -> None:
        quiet_until = 0.0
        while (job_id := self._pending.get()) is not None:
            if time.monotonic() < quiet_until:
                continue
            try:
                self._use(self._publish)
            except Unavailable as error:
                message = "job %d is stored, and will run when the broker is back: %s"
                log.warning(message, job_id, error, extra={"job_id": job_id})
                quiet_until = time.monotonic() + 1
        with self._using:
            self._disconnect()

    def _publish(self, producer: Producer) -> None:
        headers = {"lang": "py", "task": TASK, "id": str(uuid.uuid4())}
        producer.publish([[], {}, {}], routing_key=self.queue, headers=headers, serializer="json")

    def _use(self, action: Callable[[Producer], Result]) -> Result:
        with self._using:
            try:
                if self._producer is None:
                    link = Connection(
                        self._url, connect_timeout=2, transport_options=TRANSPORT_OPTIONS
                    )
                    self._producer = Producer(link.channel())
                return action(self._producer)
            except Exception as error:  # kombu and redis-py have no common root
                self._disconnect()
                cause = redacted(f"{self._url} ({cause_of(error)})")
                raise Unavailable(f"cannot reach the broker {cause}; check that it runs") from None

    def _disconnect(self) -> None:
        producer: Any = self._producer
        self._producer = None
        if producer:
            with suppress(Exception):
                producer.connection.collect()
