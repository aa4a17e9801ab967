import json
import os
import pty
import re
import shlex
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest

from gatelearn import cli
from tests import packages
from tests.servers import GATELEARN, clean_environment, free_port


@pytest.fixture
def run(tmp_path, monkeypatch, capfd):
    """Runs a command line in an empty folder, and returns what it printed."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments, status=0):
        assert cli.run(list(map(str, arguments))) == status
        printed = capfd.readouterr()
        return printed.err if status else printed.out

    return run


def test_train_shows_outcome_rule_table_and_curve(run):
    lines = run("train", "and", "--weights", 0, "--bias", 0).splitlines()
    assert "Job 1: converged after 6 epochs, accuracy 100%" in lines
    assert "y = step(0.2·x0 + 0.1·x1 - 0.2)" in lines
    assert " 1   1       1          1" in lines
    assert lines[-1] == "errors by epoch  ▄██▆▄▁  1 → 0"


def test_settings_are_options_and_results_are_json(run):
    options = [
        "--activation",
        "heaviside",
        "--weights",
        "0.2,0.2",
        "--bias",
        -0.7,
        "--no-learn-bias",
    ]
    job = json.loads(run("train", "and", *options, "--trace", "--json"))
    assert (job["state"], job["accuracy"], len(job["trace"])) == ("done", 1, 12)
    assert job["runs"][0]["history"]["errors"] == [1, 1, 0]
    assert json.loads(run("show", job["id"], "--json")) | {"trace": job["trace"]} == job


def test_a_sweep_is_summed_up_by_its_settings(run):
    text = run(
        "train",
        "or",
        "--seed",
        "0..9",
        "--learning-rate",
        0.5,
        "--learning-rate",
        0.25,
        "--holdout",
        0.25,
    )
    assert "Job 1: 20 runs" in text
    assert [line.split()[:2] for line in text.splitlines()[4:6]] == [["0.5", "10"], ["0.25", "10"]]


def test_an_unconverged_run_gets_its_verdict(run, data_dir):
    assert "(0,1) + (1,0) = (0,0) + (1,1)" in run("train", "xor")
    assert "give it more epochs" in run("train", "majority:5", "--epochs", 1)
    noisy = run("train", data_dir / "sonar.all-data", "--keep", "best")
    assert "may fit the noise" in noisy and "take these weights" not in noisy
    diverged = run("train", "and", "--activation", "linear", "--learning-rate", 9)
    assert "lower the learning rate" in diverged and "more epochs" not in diverged
    assert "with --learn-bias" in run("train", "and", "--no-learn-bias", "--bias", 0)


def test_a_report_on_a_table_shows_the_guess_and_says_when_it_is_as_good(run):
    lines = (f"{row * 37 % 101},{'yes' if row % 10 == 0 else 'no'}" for row in range(200))
    Path("rare.csv").write_text("\n".join(["age,buys", *lines]))
    text = run("train", "rare.csv", "--holdout", 0.25)
    assert "averaged over 100 epochs, accuracy 90.0% on training rows, 90.0% on held-out" in text
    assert "Training standardized the inputs and shuffled the rows." in text
    assert "balanced accuracy 50.0%. The majority guess, always 'no', gets 90.0%." in text
    assert ["yes", "5", "0", "0%", "-"] in [line.split() for line in text.splitlines()]
    assert "no better than the majority guess" in text and "--class-weight balanced" in text
    assert "exhausted" not in text and "separable" not in text


def test_a_model_gives_probabilities_is_evaluated_and_trained_on(run):
    Path("in.csv").write_text("size,hue,kind\n1.5,red,a\n1.7,red,a\n4.4,blue,b\n5,red,b\n")
    run("train", "in.csv", "--seed", "0..1")
    header, line = run("predict", 1, "--row", "5,blue", "--probabilities", "--run", 1).splitlines()
    assert header == "a,b" and 0.5 < float(line.split(",")[1]) < 1
    assert "'pink'" in run("predict", 1, "--row", "5,pink", status=2)
    assert run("predict", 1, "--row", "5,pink", "--unknown", "ignore") == "prediction\nb\n"
    assert "On the 4 given rows" in run("predict", 1, "in.csv", "--evaluate")
    run("export", 1, "--output", "model.json", "--run", 1)
    for start in (1, "model.json"):
        assert "converged after 1 epoch," in run("train", "in.csv", "--start", start)


def test_an_unreachable_database_and_a_failed_job_exit_with_1(run, install):
    url = f"postgresql://me:hunter2@127.0.0.1:{free_port()}/x"
    assert "cannot reach the database" in run("jobs", "--url", url, status=1)
    install("faulty", packages.FAULTY, activations=["raises"])
    assert "job 1 failed" in run("train", "and", "--activation", "raises", status=1)
    assert "no sums today" in run("jobs", "--state", "failed")
    assert "no sums today" in run("show", 1, status=1)


def test_the_life_of_a_job(run):
    assert run("submit", "and", "--key", "k") == run("submit", "and", "--key", "k") == "1\n"
    assert "no worker is alive" in run("show", 1)
    assert "--wait" in run("predict", 1, "and", status=2)
    assert "no job" in run("cancel", 1, 2, status=2)
    assert json.loads(run("jobs", "--json"))[0]["state"] == "queued"
    assert run("cancel", 1) == "Job 1 is cancelled.\n"
    assert json.loads(run("retry", 1, "--wait", "--json"))["state"] == "done"
    assert run("delete", 1) == "Job 1 is deleted.\n"
    assert "No jobs yet" in run("jobs")


def test_a_table_goes_from_file_to_model_to_predictions(run):
    Path("in.csv").write_text("id;size;kind\n1;1,5;=rose\n2;1,7;=rose\n3;4,4;iris\n4;5,0;iris\n")
    Path("new.csv").write_text("size\n1.2\n6\n")
    assert "4 rows, 1 input, label column 'kind'" in run("train", "in.csv", "--ignore", "id")
    run("export", 1, "--output", "model.json")
    assert run("predict", "model.json", "new.csv") == "prediction\n'=rose\niris\n"
    assert json.loads(run("predict", 1, "--row", 1.2, "--json")) == {"predictions": ["=rose"]}
    assert run("predict", 1, "in.csv", "--score") == "accuracy 1\n"
    assert run("export", 1, "--format", "runs").startswith("run,output,activation,")
    assert "has no 'verilog'; choose from" in run("export", 1, "--format", "verilog", status=2)
    run("plot", 1)
    assert "plotly" in Path("job-1.html").read_text()


def test_analyze_writes_gates(run):
    text = run("analyze", "majority:5", "--minimize", "--verilog", "a.v", "--model", "a.json")
    assert "x0 + x1 + x2 + x3 + x4 >= 3" in text
    assert run("export", 1, "--format", "verilog") == Path("a.v").read_text()
    assert run("predict", "a.json", "majority:5", "--score") == "accuracy 1\n"
    assert "16 outputs: 14 separable, 2 not separable" in run("analyze", "all:2")


def test_names_are_printed_as_text(run):
    Path("in.csv").write_text("[bold]a,\x1b[2Jb,[/y]\n0,0,0\n0,1,0\n1,0,0\n1,1,1\n")
    text = run("train", "in.csv")
    assert "[bold]a" in text and "[/y] = step" in text and "\x1b" not in text


def test_plugins_and_db_upgrade(run):
    listed = {each["name"]: each for each in json.loads(run("plugins", "--json"))}
    assert (listed["at-least"]["usage"], listed["step"]["package"]) == (
        "at-least:K,INPUTS",
        "gatelearn",
    )
    assert [json.loads(run("db", "upgrade", "--json"))["changed"] for _ in range(2)] == [
        True,
        False,
    ]


def test_long_work_gets_a_progress_bar_on_a_terminal(tmp_path):
    terminal, other_end = pty.openpty()
    command = [GATELEARN, "train", "xor:16", "--epochs", "1e9"]
    environment = clean_environment(TERM="xterm")
    process = subprocess.Popen(command, cwd=tmp_path, env=environment, stderr=other_end)
    os.close(other_end)
    shown = b""
    with suppress(OSError):
        while b"job 1: running" not in shown:
            shown += os.read(terminal, 4096)
    process.kill()
    process.wait()
    assert "━" in shown.decode(errors="ignore")


def test_help_and_import_load_nothing_heavy():
    script = "import sys, gatelearn.cli; gatelearn.cli.run(['--help']); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    heavy = {"celery", "fastapi", "highspy", "numba", "numpy", "polars", "pydantic", "sqlalchemy"}
    assert "typer" in loaded
    assert heavy.isdisjoint(loaded)


def test_a_refusal_can_be_pasted_as_options(run):
    Path("a.csv").write_text("sold on,n,share,y\n1/2/20,1,5%,0\n2/2/20,2,6%,1\n")
    Path("a.pla").write_text(f".i 30\n.o 2\n.ob s[0] t\n1{'-' * 29} 10\n{'-' * 28}11 01\n")
    Path("b.csv").write_text("area,y\nNA,0\nEU,1\n")
    for name, pattern, inputs in (
        ("a.csv", "set (.*) or", "1 input"),
        ("a.csv", "or (--categorical.*)", "3 inputs"),
        ("a.pla", r"as in (.*) \(", "1 input"),
        ("b.csv", "or (--missing-words.*) if", "1 input"),
    ):
        options = re.search(pattern, run("analyze", name, status=2))[1]
        assert f"2 rows, {inputs}" in run("analyze", name, *shlex.split(options))


def test_later_files_take_their_options(run):
    Path("a.csv").write_text("id,u,v,w,y\n1,0,0,0,0\n2,0,1,0,1\n3,1,0,0,0\n4,0,0,1,0\n")
    Path("a.svm").write_text("0 1:1\n")
    run("analyze", "a.csv", "--model", "m.json")
    assert "--index-base 0 or --index-base 1" in run("predict", "m.json", "a.svm", status=2)
    for base in (0, 1):
        assert run("predict", "m.json", "a.svm", "--index-base", base).split()[1] == str(1 - base)
    assert "4 inputs" in run("analyze", "a.csv", "--keep-columns", "id")
    Path("b.csv").write_text("n,hue,y\n1,red,p\n90,red,q\n2,blue,p\n91,blue,q\n")
    run("analyze", "b.csv", "--model", "m.json")
    assert "--unknown ignore" in run("predict", "m.json", "--row", "95,pink", status=2)
    assert run("predict", "m.json", "--row", "95,pink", "--unknown", "ignore").split()[1] == "q"


def test_a_witness_is_shown_by_the_lines_of_its_file(run):
    Path("a.csv").write_text("n,y\n?,a\n\n1,a\n1,b\n2,c\n3,d\n4,e\n")
    assert "lines 4, 5 conflict" in run("analyze", "a.csv", "--missing", "drop")
    verdict = json.loads(run("show", 1, "--json"))["verdicts"][0]
    assert verdict["witness_lines"] == {"0": 4, "1": 5}
