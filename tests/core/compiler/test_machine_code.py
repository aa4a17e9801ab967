import subprocess
import sys

import numpy as np
import pytest

from gatelearn_core.compiler.arguments import address
from gatelearn_core.compiler.fingerprint import fingerprint
from gatelearn_core.compiler.kernels import compiled
from gatelearn_core.errors import CompilerError
from gatelearn_core.models.neurons import RESPOND
from tests import packages
from tests.servers import clean_environment

# Predicting compiles far less than training does, through the same cache.
SCRIPT = """
import sys, numpy as np
from gatelearn_core.models.neurons import Neurons
fires = Neurons(["shifted"], np.ones((1, 1)), np.zeros(1)).respond(np.arange(4.0)[:, None])[1]
print(fires.sum(), "numba" in sys.modules)
"""
PLUGIN = """
from gatelearn import Activation
import edge

def _shifted(z):
    return 1 / (z - z + 1) if z > edge.AT else 0.0

shifted = Activation(_shifted)
"""


@pytest.fixture
def respond(tmp_path):
    def respond(edge, cache=tmp_path / "cache"):
        folder = packages.write(tmp_path / "site", "shifty", PLUGIN, activations=["shifted"])
        (folder / "edge.py").write_text(f"AT = {edge}")
        environment = clean_environment(PYTHONPATH=folder, GATELEARN_CACHE_DIR=cache)
        command = [sys.executable, "-B", "-c", SCRIPT]
        return subprocess.check_output(command, env=environment, text=True).split()

    return respond


def test_a_second_process_loads_a_plugins_code_until_it_is_edited_or_damaged(respond, tmp_path):
    assert respond(0.5) == ["3", "True"]
    assert respond(0.5) == ["3", "False"]
    assert respond(1.5) == ["2", "True"]
    for path in (tmp_path / "cache").iterdir():
        path.write_bytes(path.read_bytes()[:-50])
    assert respond(1.5) == ["2", "True"]


def test_a_cache_that_cannot_be_written_is_done_without(respond, tmp_path):
    (tmp_path / "file").touch()
    assert respond(0.5, cache=tmp_path / "file" / "cache") == ["3", "True"]


def test_the_kernels_of_a_default_fit_are_loaded_without_numba():
    script = "import sys, gatelearn; gatelearn.fit([[0.5], [2], [3]], [0, 1, 1]).accuracy()"
    script += "; print('numba' in sys.modules)"
    outputs = [subprocess.check_output([sys.executable, "-c", script]) for _ in range(2)]
    assert outputs[1].strip() == b"False"


def test_a_compiler_that_is_switched_off_is_named_and_no_plugin_is_blamed(tmp_path):
    environment = clean_environment(NUMBA_DISABLE_JIT=1, GATELEARN_CACHE_DIR=tmp_path)
    command = [sys.executable, "-c", "import gatelearn; gatelearn.fit('and')"]
    error = subprocess.run(command, env=environment, capture_output=True, text=True).stderr
    assert "CompilerError: NUMBA_DISABLE_JIT is set" in error and "'step'" not in error


def test_a_fault_inside_numba_is_not_blamed_on_the_activation(tmp_path, monkeypatch):
    monkeypatch.setenv("GATELEARN_CACHE_DIR", str(tmp_path))
    monkeypatch.setattr("numba.njit", lambda *_, **__: lambda _: 1 / 0)
    with pytest.raises(CompilerError, match=r"the compiler failed \(ZeroDivisionError"):
        compiled.__wrapped__(RESPOND, np.dtype("f8"), "step")


def defined(source):
    names = {"np": np, "__name__": "plugin"}
    exec(source, names)
    return fingerprint(names["f"])


@pytest.mark.parametrize(
    "source",
    [
        "def f(z): return z * {}",
        "K = {}\ndef f(z): return z * K",
        "K = (1, ({}, 2))\ndef f(z): return z * K[1][0]",
        "K = np.full(5000, 1.0); K[2500] = {}\ndef f(z): return z * K[2500]",
        "import numba\n@numba.njit\ndef g(z): return z * {}\ndef f(z): return g(z)",
        "def make(k): return lambda z: z * k\nf = make({})",
        "def f(z, k={}): return z * k",
        "import math\ndef f(z): return math.exp(np.tanh(np.float64(z))) * np.pi * {}",
        "def f(z):\n def g(): return {}\n return z * g()",
    ],
)
def test_whatever_numba_would_freeze_changes_the_fingerprint(source):
    assert defined(source.format(2)) == defined(source.format(2)) != defined(source.format(3))


@pytest.mark.parametrize(
    "source",
    [
        "import numba\n@numba.vectorize\ndef g(z): return z * 2\ndef f(z): return g(z)",
        "import enum\nclass K(enum.IntEnum): A = 2\ndef f(z): return z * K.A.value",
    ],
)
def test_what_cannot_be_looked_into_is_never_cached(source):
    assert defined(source) is None


def test_an_address_is_the_one_numpy_reports():
    array = np.zeros((5, 5))[2:]
    assert address(array) == array.ctypes.data
