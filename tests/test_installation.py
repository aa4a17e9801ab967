"""The project as users install it, and the example plugin through a real worker."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import gatelearn
from gatelearn_core.plugins import registry
from tests.sameness import is_as_undisturbed
from tests.servers import Worker, clean_environment

ROOT = Path(__file__).parents[1]
OFFLINE = ["--quiet", "--no-deps", "--no-build-isolation", "--no-index"]

TRAIN = """
import sys, gatelearn.cli
assert gatelearn.cli.run(["train", "and"]) == 0
print(*(module.__file__ for name, module in sys.modules.items() if name.startswith("gatelearn")))
"""


def pip(*arguments):
    subprocess.run([sys.executable, "-m", "pip", *map(str, arguments), *OFFLINE], check=True)


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_it_trains_when_installed_outside_the_checkout(source, tmp_path):
    if source == "wheel":
        pip("wheel", ROOT, "--wheel-dir", tmp_path)
        (package,) = tmp_path.glob("*.whl")
    elif shutil.which("git") and (ROOT / ".git").exists():
        package = f"git+{ROOT.as_uri()}"
    else:
        pytest.skip("this is no git checkout")
    pip("install", package, "--target", site := tmp_path / "site")
    environment = clean_environment(PYTHONPATH=site)
    output = subprocess.check_output(
        [sys.executable, "-c", TRAIN], cwd=tmp_path, env=environment, text=True
    )
    assert "converged" in output
    assert all(Path(file).is_relative_to(site) for file in output.splitlines()[-1].split())


def test_the_example_plugin_trains_through_a_worker(postgres_url, redis, tmp_path):
    if "softsign" not in registry.installed("activation"):
        pytest.skip("examples/plugin is not installed")
    (tmp_path / "and.minterms").write_text("2 3")
    worker = Worker(postgres_url, redis.url)
    try:
        with gatelearn.connect(postgres_url, broker=redis.url) as client:
            for dataset in ("carry:2", tmp_path / "and.minterms"):
                job = client.submit(dataset, activation="softsign").wait(90)
                assert job.runs[0].outcome == "converged"
                assert job.versions["gatelearn-example"] == "1.0.0"
                assert is_as_undisturbed(job)
    finally:
        worker.kill()
