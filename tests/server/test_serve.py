import json
import re
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from tests.server.running import Server
from tests.servers import GATELEARN, clean_environment, eventually


@pytest.fixture(scope="module")
def bare(tmp_path_factory):
    """A server that was given no token."""
    url = f"sqlite:///{tmp_path_factory.mktemp('bare')}/jobs.db"
    with Server(url, token="", GATELEARN_LOG_FORMAT="json") as server:
        server.token = re.search(r"Log in at \S+/login#token=(\S+)", server.log)[1]
        yield server


def test_by_default_it_listens_on_loopback_and_makes_a_token(bare):
    sockets = psutil.Process(bare.popen.pid).net_connections()
    assert [each.laddr.ip for each in sockets if each.status == "LISTEN"] == ["127.0.0.1"]
    with bare.api() as api:
        assert len(bare.token) > 40 and api.get("/v1/jobs").status_code == 200


def test_a_worker_process_that_dies_harms_neither_the_server_nor_the_next_job(bare):
    (child,) = (each for each in bare.family() if "spawn_main" in " ".join(each.cmdline()))
    child.kill()
    with bare.client() as client:
        assert client.submit("and").wait(60).accuracy() == 1


def test_logs_are_json_on_request(bare):
    with bare.api() as api:
        api.delete("/v1/jobs/404")
    lines = bare.wait_for("DELETE").log.splitlines()
    entries = [json.loads(line) for line in lines if not line.startswith("Log in at")]
    assert any(each["message"].startswith("DELETE /v1/jobs/404 404") for each in entries)
    assert bare.token not in str(entries)


def test_a_port_in_use_is_a_one_line_error(bare):
    command = [GATELEARN, "serve", "--port", bare.url.rpartition(":")[2]]
    environment = clean_environment(GATELEARN_URL=bare.database_url)
    ended = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert ended.returncode == 1 and "choose another --host or --port" in ended.stderr
    assert "Traceback" not in ended.stderr


def test_sigterm_answers_waiters_and_the_next_server_goes_on_with_the_job(tmp_path):
    url = f"sqlite:///{tmp_path}/jobs.db"
    with Server(url) as first, first.client() as client, first.api() as api:
        job = client.submit("xor:16", epochs=10**6)
        with ThreadPoolExecutor() as pool:
            waiting = pool.submit(api.get, f"/v1/jobs/{job.id}?wait=60")
            reached = eventually(lambda: job.progress)
            first.popen.send_signal(signal.SIGTERM)
            assert waiting.result().json()["state"] == "running"
        assert first.popen.wait(30) == 0 and "Traceback" not in first.log
    with Server(url) as second, second.client() as client:
        job = client.job(job.id)
        resumed = job.progress
        assert resumed >= reached
        eventually(lambda: job.progress > resumed)
