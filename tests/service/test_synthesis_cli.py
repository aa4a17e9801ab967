import json
import subprocess
import sys

import pytest

import gatelearn
from gatelearn import cli
from gatelearn.proofs import th
from tests.servers import clean_environment

HALF_ADDER = ".i 2\n.o 2\n.ilb a b\n.ob sum carry\n00 00\n01 10\n10 10\n11 01\n.e\n"


@pytest.fixture
def run(tmp_path, monkeypatch, capfd):
    """Runs a command line beside a half adder's file, and returns both of its streams."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "adder.pla").write_text(HALF_ADDER)

    def run(line, status=0):
        assert cli.run(line.split()) == status
        return capfd.readouterr()

    return run


def test_a_report_has_every_measure_and_the_files_predict(run, tmp_path):
    report = run("synthesize adder.pla -o net.json --verilog a.v --blif a.blif --th a.th").out
    assert "2 gates (minimal, lower bound 2), depth 2, fan-in 3, largest weight 2" in report
    assert run("show 1").out == report
    network = gatelearn.Network.load("net.json")
    assert (tmp_path / "a.th").read_text() == th("adder.pla", network)
    for predictor in ("net.json", 1):
        assert run(f"predict {predictor} --row 1,1 --row 0,1").out == "sum,carry\n0,1\n1,0\n"
        assert run(f"predict {predictor} adder.pla --score").out == "accuracy 1\n"
    for suffix in ("v", "blif", "th"):
        run(f"export 1 -o b.{suffix}")
        assert (tmp_path / f"b.{suffix}").read_text() == (tmp_path / f"a.{suffix}").read_text()
    run("plot 1")
    assert 'id="figure-network"' in (tmp_path / "job-1.html").read_text()


def test_json_has_the_measures_and_the_network_file(run):
    job = json.loads(run("synthesize xor --max-fanin 2 --json").out)
    network = gatelearn.Network.from_json(json.dumps(job["network"]).encode())
    assert network == gatelearn.synthesize("xor", max_fanin=2)
    assert (job["size"], job["fanin"], job["minimal"]) == (network.size, 2, network.minimal)
    assert ("minimal" in run("show 1").out) == network.minimal


def test_refusals_are_one_line(run):
    assert "nearest has" in run("synthesize xor --max-depth 1", status=1).err
    assert json.loads(run("show 1 --json", status=1).out)["network"] is None
    for line in ("synthesize xor --max-fanin 1", "synthesize xor --th a --blif a", "export 1"):
        assert run(line, status=2).err.count("\n") == 1


def test_a_failed_job_is_reported_once(run, caplog):
    assert run("synthesize xor --max-depth 1", status=1).err.count("\n") == 1
    assert not caplog.records


def test_a_network_is_evaluated_but_has_no_runs_or_probabilities(run):
    run("synthesize xor")
    assert json.loads(run("predict 1 or --evaluate --json").out)["confusion"] == [[1, 0], [1, 2]]
    assert "no runs" in run("predict 1 xor --run 0", status=2).err
    assert "no probabilities" in run("predict 1 xor --probabilities", status=2).err


def test_a_network_scores_by_its_labels():
    rows = gatelearn.Dataset.rows_of(2)
    network = gatelearn.synthesize(gatelearn.Dataset(rows, ["none", "one", "one", "both"]))
    assert network.score(gatelearn.Dataset(rows, ["none", "one", "both", "both"])) == 0.75
    assert gatelearn.synthesize("xor").score("or") == 0.75


@pytest.mark.parametrize("command", ["train", "analyze"])
def test_not_separable_leads_to_a_network(run, tmp_path, command):
    assert "2 gates (minimal, lower bound 2)" in run(f"{command} xor").out
    large = run(f"{command} xor:6").out
    assert "`gatelearn synthesize`" in large and "lower bound" not in large
    (tmp_path / "reals.csv").write_text("x,y\n0.5,0\n1.5,1\n2.5,0\n")
    (tmp_path / "clash.csv").write_text("x,y\n0,0\n1,1\n1,0\n")
    for dataset in ("and", "reals.csv", "clash.csv"):
        assert "synthesize" not in run(f"{command} {dataset}").out


def test_an_export_that_leaves_outputs_out_says_so(run):
    for line in ("analyze adder.pla --verilog a.v", "export 1 -o a.blif", "export 1 -o a.json"):
        assert "leaves out 1 output with no single gate ('sum')" in run(line).err
    assert "leaves out" not in run("analyze and --verilog a.v").err


def test_training_a_gate_does_not_import_the_search(tmp_path):
    script = "import sys; from gatelearn import cli; cli.run(['train', 'and']); print(*sys.modules)"
    command = [sys.executable, "-c", script]
    printed = subprocess.check_output(command, cwd=tmp_path, env=clean_environment(), text=True)
    assert "converged" in printed and "gatelearn_core.synthesis.options" in printed
    assert "gatelearn_core.synthesis.search" not in printed
