"""Redis, PostgreSQL and gatelearn processes on free loopback ports, for tests and benchmarks."""

import os
import secrets
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
import uuid
from contextlib import suppress
from pathlib import Path

import psutil
import psycopg
import redis

GATELEARN = str(Path(sys.executable).with_name("gatelearn"))


class MissingProgram(Exception):
    pass


def free_port():
    """Below the ports of outgoing connections, one of which could take it during a restart."""
    while True:
        with socket.socket() as probe, suppress(OSError):
            probe.bind(("127.0.0.1", 12_000 + secrets.randbelow(18_000)))
            return probe.getsockname()[1]


def eventually(condition, seconds=60, ignoring=()):
    """The condition's first true value."""
    deadline, pause = time.monotonic() + seconds, 0.01
    while True:
        with suppress(*ignoring):
            if value := condition():
                return value
        assert time.monotonic() < deadline, f"{condition} did not hold within {seconds} s"
        time.sleep(pause := min(pause * 1.2, 0.1))


def clean_environment(**variables):
    kept = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith("GATELEARN_") or name == "GATELEARN_CACHE_DIR"
    }
    return kept | {name: str(value) for name, value in variables.items()}


class Process:
    """A process of ours, with its descendants and its log."""

    def __init__(self, command, **options):
        self._log = tempfile.NamedTemporaryFile("a+")  # noqa: SIM115
        self.popen = subprocess.Popen(
            command,
            stdin=subprocess.DEVNULL,
            stdout=self._log,
            stderr=self._log,
            start_new_session=True,
            **options,
        )

    @property
    def log(self):
        return Path(self._log.name).read_text(errors="replace")

    def wait_for(self, text):
        eventually(lambda: text in self.log or self.popen.poll() is not None)
        assert text in self.log, self.log
        return self

    def family(self):
        with suppress(psutil.NoSuchProcess):
            parent = psutil.Process(self.popen.pid)
            return [parent, *parent.children(recursive=True)] if self.popen.poll() is None else []
        return []

    def signal_all(self, number):
        for process in self.family():
            with suppress(psutil.NoSuchProcess):
                process.send_signal(number)

    def kill(self):
        self.signal_all(signal.SIGKILL)
        with suppress(ProcessLookupError):
            os.killpg(self.popen.pid, signal.SIGKILL)  # its orphans
        self.popen.wait()


class Worker(Process):
    def __init__(self, url, broker=None, concurrency=1, **variables):
        addresses = {"GATELEARN_URL": url, "GATELEARN_BROKER": broker or ""}
        command = [GATELEARN, "worker", "--concurrency", str(concurrency)]
        super().__init__(command, env=clean_environment(**addresses, **variables))

    def children(self):
        """The pool's processes."""
        found = []
        for process in self.family()[1:]:
            with suppress(psutil.NoSuchProcess):
                if "spawn_main" in " ".join(process.cmdline()):
                    found.append(process)
        return found


class Redis:
    def __init__(self, password="redis-secret"):
        if not shutil.which("redis-server"):
            raise MissingProgram("redis-server is not installed")
        self.port, self.password = free_port(), password
        self.url = f"redis://:{password}@127.0.0.1:{self.port}/0"
        self.client = redis.Redis.from_url(self.url, socket_timeout=2)
        self.start()

    def start(self):
        options = ["--port", str(self.port), "--bind", "127.0.0.1", "--save", ""]
        self.process = Process(["redis-server", *options, "--requirepass", self.password])
        self.process.wait_for("Ready to accept connections")

    def stop(self):
        self.process.kill()


class PostgreSQL:
    def __init__(self, password="postgres-secret"):
        self.programs = self._programs()
        self.port, self.password = free_port(), password
        self.folder = Path(tempfile.mkdtemp(prefix="gatelearn-postgres-"))
        # PostgreSQL refuses to run as root.
        self._as = {"user": "nobody", "cwd": "/"} if os.geteuid() == 0 else {}
        (self.folder / "password").write_text(password)
        if self._as:
            shutil.chown(self.folder, "nobody")
        options = [
            "-U",
            "gatelearn",
            "-A",
            "md5",  # far cheaper for each connection than the default
            "-E",
            "UTF8",
            "--locale=C",
            "--no-sync",
        ]
        paths = ["-D", self.folder / "data", "--pwfile", self.folder / "password"]
        command = [self.programs / "initdb", *options, *paths]
        subprocess.run(command, check=True, capture_output=True, **self._as)
        self.start()

    @staticmethod
    def _programs():
        debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
        if not (found := debian[-1] if debian else shutil.which("initdb")):
            raise MissingProgram("PostgreSQL (initdb) is not installed")
        return Path(found).resolve().parent

    def url(self, name):
        return f"postgresql://gatelearn:{self.password}@127.0.0.1:{self.port}/{name}"

    def new_database(self):
        name = f"test_{uuid.uuid4().hex}"
        with psycopg.connect(self.url("postgres"), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return self.url(name)

    def start(self):
        place = ["-D", self.folder / "data", "-p", str(self.port), "-h", "127.0.0.1", "-k", ""]
        self.process = Process([self.programs / "postgres", *place], **self._as)
        self.process.wait_for("ready to accept connections")

    def stop(self):
        """As in a crash: no checkpoint is written."""
        self.process.signal_all(signal.SIGCONT)
        self.process.popen.send_signal(signal.SIGQUIT)
        self.process.popen.wait()

    def remove(self):
        self.stop()
        shutil.rmtree(self.folder)
