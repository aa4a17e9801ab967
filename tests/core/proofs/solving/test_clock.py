import signal
import threading
from concurrent.futures import ThreadPoolExecutor

import highspy
import numpy as np
import pytest

from gatelearn import Dataset, analyze, load
from gatelearn_core.proofs.analysis import iter_verdicts
from gatelearn_core.proofs.options import AnalysisOptions
from gatelearn_core.proofs.solving import clock

ENDLESS = AnalysisOptions(minimize=True, time_limit=600)


@pytest.fixture
def hard_then_easy(hard_gate):
    bits = hard_gate.inputs
    columns = [hard_gate.targets[:, 0], bits[:, 0] & bits[:, 1], bits[:, 0] ^ bits[:, 1]]
    return Dataset(bits, np.column_stack(columns))


def solvers_end():
    solvers = [each for each in threading.enumerate() if each.name.startswith("gatelearn-highs")]
    for solver in solvers:
        solver.join(60)
    return not any(solver.is_alive() for solver in solvers)


def test_what_is_not_proved_in_time_is_undecided():
    (verdict,) = analyze("comparator:4", time_limit=1e-9)
    assert (verdict.separable, verdict.weights, verdict.witness) == (None, None, None)


def test_a_hard_output_does_not_starve_the_others(hard_then_easy):
    hard, easy, impossible = analyze(hard_then_easy, minimize=True, time_limit=2)
    assert (hard.minimal, easy.minimal, impossible.separable) == (False, True, False)


def test_an_output_that_overran_its_turn_gets_the_time_left_over(monkeypatch):
    now = 0
    monkeypatch.setattr(clock, "time", type("Time", (), {"monotonic": lambda: now}))

    def work(output, poll):
        nonlocal now
        for _ in range([50, 1, 1, 1000][output]):
            now += 1
            poll()

    finished = clock.Clock(180, None).round_robin([3, 0, 1, 2], work)
    assert [output for output, _ in finished] == [1, 2]
    finished = clock.Clock(120, None).round_robin([0, 1, 2], work)
    assert [output for output, _ in finished] == [1, 2, 0]


def test_an_interrupt_inside_the_solver_drops_only_unfinished_outputs(hard_then_easy):
    seen, questions = [], []

    def interrupt():
        questions.extend(seen)
        return len(questions) > 5

    for output, _ in iter_verdicts(hard_then_easy, ENDLESS, interrupt=interrupt):
        seen.append(output)
    assert seen == [2]
    assert solvers_end()


def test_ctrl_c_ends_a_long_solve(hard_gate):
    timer = threading.Timer(0.5, signal.raise_signal, [signal.SIGINT])
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            timer.start()
            list(iter_verdicts(hard_gate, ENDLESS))
    finally:
        timer.cancel()
        signal.signal(signal.SIGINT, before)
    assert solvers_end()


def test_verdicts_are_the_same_in_any_subset_and_from_several_threads():
    dataset = load("all:3")

    def part(first):
        return dict(iter_verdicts(dataset, ENDLESS, outputs=range(255 - first, -1, -4)))

    with ThreadPoolExecutor(4) as pool:
        found = {at: each for some in pool.map(part, range(4)) for at, each in some.items()}
    assert found == dict(iter_verdicts(dataset, ENDLESS))


def test_a_host_may_use_highs_with_its_own_thread_count():
    def own_solve():
        solver = highspy.Highs()
        solver.silent()
        solver.setOptionValue("threads", 2)
        return solver.minimize(solver.addVariable())

    def host():
        return analyze("comparator")[0].weights, own_solve(), analyze("comparator")[0].weights

    with ThreadPoolExecutor(1) as pool:
        weights = (2, 1, -2, -1)
        assert pool.submit(host).result() == (weights, highspy.HighsStatus.kOk, weights)
