"""A real `gatelearn serve` on a free loopback port, for tests and benchmarks."""

import re

import httpx

import gatelearn
from tests.servers import GATELEARN, Process, clean_environment

TOKEN = "a-token-for-the-tests"


class Server(Process):
    def __init__(self, url, *, token=TOKEN, port=0, concurrency=1, **variables):
        command = [GATELEARN, "serve", "--port", str(port), "--concurrency", str(concurrency)]
        environment = clean_environment(GATELEARN_URL=url, GATELEARN_TOKEN=token, **variables)
        super().__init__(command, env=environment)
        self.database_url, self.token = url, token
        self.wait_for("ready: " if token else "Log in at")
        self.url = re.search(r"ready: (http://\S+)", self.log)[1]

    def api(self):
        headers = {"Authorization": f"Bearer {self.token}"}
        return httpx.Client(base_url=self.url, headers=headers, timeout=60)

    def client(self):
        return gatelearn.connect(self.url, token=self.token)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.kill()
