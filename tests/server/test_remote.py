import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest

import gatelearn
from gatelearn_core.errors import Unavailable
from tests.server.running import TOKEN
from tests.servers import free_port


@pytest.fixture
def lossy_proxy(api):
    """Passes submits on to the server, and drops the first `losses` answers."""

    class Relay(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"]))
            headers = {"Content-Type": self.headers["Content-Type"]}
            answer = api.post(self.path, content=body, headers=headers)
            proxy.losses -= 1
            if proxy.losses < 0:
                self.send_response_only(answer.status_code)
                self.end_headers()
                self.wfile.write(answer.content)

    with ThreadingHTTPServer(("127.0.0.1", 0), Relay) as proxy:
        proxy.url = f"http://127.0.0.1:{proxy.server_port}"
        threading.Thread(target=proxy.serve_forever, args=[0.01]).start()
        yield proxy
        proxy.shutdown()


def test_a_submit_whose_answer_is_lost_makes_one_job(lossy_proxy, client):
    lossy_proxy.losses, before = 1, len(client.jobs())
    with gatelearn.connect(lossy_proxy.url, token=TOKEN) as through_proxy:
        job = through_proxy.submit("and")
    assert lossy_proxy.losses == -1
    assert (len(client.jobs()) - before, client.jobs()[0].id, job.key) == (1, job.id, None)


def test_with_every_answer_lost_the_error_gives_the_key_that_finds_the_job(
    lossy_proxy, client, monkeypatch
):
    monkeypatch.setattr("gatelearn.client.remote._PAUSES", (0, 0))
    lossy_proxy.losses, before = 99, len(client.jobs())
    with gatelearn.connect(lossy_proxy.url) as through_proxy, pytest.raises(Unavailable) as caught:
        through_proxy.submit("and")
    client.submit("and", key=str(caught.value).split("'")[-2])
    assert len(client.jobs()) - before == 1


def test_floats_and_the_description_cross_unchanged(client, tmp_path):
    rows = np.random.default_rng(0).normal(size=(40, 3)) * [1e-30, 1, 1e30]
    lines = [f"{a!r},{b!r},{c!r},{at % 2}" for at, (a, b, c) in enumerate(rows.tolist())]
    (path := tmp_path / "wide.csv").write_text("\n".join(["a,b,c,y", *lines, "1,,1,1"]))
    dataset = gatelearn.load(path, missing="drop")
    settings = {"activation": "sigmoid", "epochs": 20, "seed": [3, 2**63 - 1]}
    job = client.submit(dataset, **settings).wait()
    assert dataset.notes and job.info().description == dataset.describe()
    assert np.array_equal(job.dataset.inputs, dataset.inputs)
    for what in ("runs", "history"):
        assert b"".join(job.csv(what)) == b"".join(gatelearn.fit(dataset, **settings).csv(what))


def test_an_upload_past_the_limit_raises_the_servers_error(client):
    with pytest.raises(gatelearn.LimitError, match="GATELEARN_MAX_UPLOAD_BYTES"):
        client.submit(gatelearn.Dataset(np.full((10**6, 2), 0.5), np.arange(10**6) % 2))


@pytest.mark.parametrize(("token", "words"), [(None, "needs a token"), ("no", "refused the token")])
def test_a_missing_or_wrong_token_is_said_plainly(server, token, words, monkeypatch):
    monkeypatch.delenv("GATELEARN_TOKEN", raising=False)
    with pytest.raises(gatelearn.ServiceError, match=words) as caught:
        gatelearn.connect(server.url, token=token).jobs()
    assert not isinstance(caught.value, Unavailable)  # or `wait` would wait it out


def test_a_server_that_is_down_is_unavailable():
    with pytest.raises(Unavailable, match=r"check that it runs$"):
        gatelearn.connect(f"http://127.0.0.1:{free_port()}").submit("and")


@pytest.mark.parametrize(
    ("url", "token"), [("http://me:secret@127.0.0.1:1", None), ("http://127.0.0.1:1", "a\nsecret")]
)
def test_a_misplaced_secret_is_refused_and_not_repeated(url, token):
    with pytest.raises(gatelearn.InputError) as caught:
        gatelearn.connect(url, token=token)
    assert "secret" not in str(caught.value)


def test_the_http_client_needs_no_database_or_web_framework():
    program = (
        "import sys, gatelearn; gatelearn.connect('http://127.0.0.1:1');"
        "print(sorted({'httpx', 'fastapi', 'sqlalchemy', 'numba', 'celery'} & sys.modules.keys()))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "['httpx']\n"
