"""The logs of workers and servers: text or JSON lines, never with a password."""

from __future__ import annotations

import logging
from datetime import UTC, datetime
from typing import Any, Literal

import orjson
from pydantic import Field

from gatelearn_core.environment import Environment
from gatelearn_core.redaction import redacted

log = logging.getLogger("gatelearn.worker")


class Logging(Environment):
    log_format: Literal["text", "json"] = Field(default="text", description="text or json.")
    log_level: Literal["debug", "info", "warning", "error"] = Field(
        default="info", description="debug, info, warning or error."
    )


def log_job(level: int, job_id: int, message: str, *arguments: object, **options: Any) -> None:
    log.log(level, f"job {job_id}: {message}", *arguments, extra={"job_id": job_id}, **options)


def configure() -> None:
    """Send this process's logs to standard error. Other libraries speak only of problems."""
    chosen = Logging.read()
    handler = logging.StreamHandler()
    handler.setFormatter(_Json() if chosen.log_format == "json" else _Text())
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    logging.getLogger("gatelearn").setLevel(chosen.log_level.upper())
    logging.captureWarnings(True)


class _Text(logging.Formatter):
    def __init__(self) -> None:
        super().__init__("%(asctime)s %(levelname)s [%(process)d] %(message)s")

    def format(self, record: logging.LogRecord) -> str:
        return redacted(super().format(record))


class _Json(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC),
            "level": record.levelname.lower(),
            "logger": record.name,
            "pid": record.process,
            "job_id": getattr(record, "job_id", None),
            # The text of a message may hold lone surrogates, which JSON cannot.
            "message": redacted(super().format(record)).encode(errors="replace").decode(),
        }
        return orjson.dumps(line).decode()
