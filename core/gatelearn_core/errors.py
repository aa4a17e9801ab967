"""The errors that users are meant to see. Each message is one line: the cause, then the remedy."""

from __future__ import annotations


class GatelearnError(Exception):
    """The root of every error that users are meant to see."""


class InputError(GatelearnError, ValueError):
    """A dataset, setting or argument is wrong. Nothing was stored."""

    def __init__(self, message: str, *, field: str | None = None) -> None:
        super().__init__(message)
        self.field = field


class LimitError(InputError):
    """The input is past a configured limit."""


class PluginError(InputError):
    """A plugin cannot be imported or compiled, or it raised."""


class UnknownPlugin(InputError):
    """No installed package has a plugin of that name."""

    name = ""


class JobNotFound(InputError):
    """No job has that id."""


class Conflict(InputError):
    """The request does not fit the job as it stands, or its key belongs to another job."""


class ServiceError(GatelearnError):
    """The database, broker or server cannot do what was asked."""


class Unavailable(ServiceError):
    """The database or server cannot be reached just now."""


class CompilerError(GatelearnError):
    """numba or LLVM does not work here, through no fault of a plugin."""


class JobFailed(GatelearnError):
    """The job ended as failed."""


class JobCancelled(GatelearnError):
    """The job was cancelled."""


class WaitTimeout(GatelearnError, TimeoutError):
    """The job had not ended when the time ran out. It goes on."""

    reason: str | None = None  # why it waits, if that is known


def cause_of(error: BaseException) -> str:
    """An unexpected exception as one line."""
    first_line = str(error).strip().partition("\n")[0]
    return f"{type(error).__name__}: {first_line}"[:500].removesuffix(": ")
