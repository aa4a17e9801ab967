import shutil
import subprocess

import pytest


@pytest.fixture
def simulate(tmp_path):
    if not shutil.which("iverilog"):
        pytest.skip("install Icarus Verilog (iverilog) to simulate exported gates")

    def simulate(gate, bench, standard="2001"):
        (tmp_path / "gate.v").write_text(gate + bench, "ascii")
        build = ["iverilog", "-Wall", f"-g{standard}", "-o", "gate", "gate.v"]
        built = subprocess.run(build, cwd=tmp_path, capture_output=True, text=True)
        assert (built.returncode, built.stderr) == (0, "")
        return subprocess.run(["vvp", "gate"], cwd=tmp_path, capture_output=True, text=True)

    return simulate
