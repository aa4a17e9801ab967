import shutil

import httpx
import pytest

import gatelearn
from tests.server.running import Server

# Small limits make them cheap to reach, and keep generated requests from making huge jobs.
LIMITS = {
    "GATELEARN_MAX_UPLOAD_BYTES": 2_000_000,
    "GATELEARN_MAX_JSON_BYTES": 100_000,
    "GATELEARN_MAX_DATASET_BYTES": 30_000_000,
}


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    with Server(f"sqlite:///{tmp_path_factory.mktemp('server')}/jobs.db", **LIMITS) as running:
        yield running


@pytest.fixture(scope="session")
def api(server):
    with server.api() as http:
        yield http


@pytest.fixture
def stranger(server):
    """An HTTP client with no token."""
    with httpx.Client(base_url=server.url, timeout=60) as http:
        yield http


@pytest.fixture(scope="session")
def client(server):
    with server.client() as connected:
        yield connected


@pytest.fixture
def hostile_dataset():
    """XOR, with names that would be markup in a page or a plot."""
    features = ["<b>bold</b> %{x} $a$ &lt;", "<img src=x onerror=hacked=1>"]
    table = gatelearn.Dataset.from_outputs(
        [0, 1, 1, 0], features=features, outputs=["</script><i>out</i>"]
    )
    return table.named('"><script>hacked=1</script>')


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    if not (program := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=["--disable-gpu"])


@pytest.fixture
def tab(browser):
    """A page that must meet no script error, and ask for nothing beyond this machine."""
    context, faults = browser.new_context(), []
    page = context.new_page()
    page.on("pageerror", faults.append)
    page.on("console", lambda line: "Content Security" in line.text and faults.append(line.text))
    local = ("http://127.0.0.1:", "file:", "blob:", "data:")
    page.on("request", lambda request: request.url.startswith(local) or faults.append(request.url))
    yield page
    context.close()
    assert not faults
