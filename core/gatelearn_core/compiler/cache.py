"""Keeps machine code on disk.

numba's own cache cannot hold a loop that closes over a plugin's function, does not notice an edited
helper, and needs half a second of imports before it can load anything.
"""

from __future__ import annotations

import hashlib
import logging
import tempfile
from pathlib import Path

from platformdirs import user_cache_path
from pydantic import Field

from gatelearn_core.environment import Environment

log = logging.getLogger("gatelearn.compiler")


class CacheFolder(Environment):
    cache_dir: Path = Field(
        default_factory=lambda: user_cache_path("gatelearn"),
        description="Where compiled kernels are kept. The default is the user's cache folder.",
    )


def path_for(key: str) -> Path:
    return CacheFolder.read().cache_dir / f"{hashlib.sha256(key.encode()).hexdigest()}.kernel"


def read(path: Path) -> bytes | None:
    try:
        stored = path.read_bytes()
    except OSError:
        return None
    checksum, code = stored[:32], stored[32:]
    return code if hashlib.sha256(code).digest() == checksum else None


def write(path: Path, code: bytes) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=path.parent) as folder:
            draft = Path(folder, path.name)
            draft.write_bytes(hashlib.sha256(code).digest() + code)
            draft.replace(path)
    except OSError as error:
        log.warning("cannot keep compiled code (%s); set GATELEARN_CACHE_DIR", error)
