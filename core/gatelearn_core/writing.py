"""Writes a file for the user."""

from __future__ import annotations

import os
from collections.abc import Iterable
from pathlib import Path

from gatelearn_core.errors import InputError
from gatelearn_core.wording import brief


def write_file(path: str | os.PathLike[str], chunks: Iterable[bytes]) -> None:
    try:
        with Path(path).expanduser().open("wb") as file:
            file.writelines(chunks)
    except OSError as error:
        raise InputError(
            f"cannot write {brief(str(path), 200)} ({error.strerror}); choose another path"
        ) from None
