"""Whatever the table and the limits, a search ends with a right network or with a reason."""

import subprocess
import sys

import numpy as np
import pytest

import gatelearn
from gatelearn import Dataset, InputError, LimitError, synthesize
from gatelearn_core.jobs import Abandoned
from gatelearn_core.synthesis import naming
from gatelearn_core.synthesis.options import SynthesisOptions
from gatelearn_core.synthesis.search import Search, count_searches, rank
from tests.core.synthesis.cases import judge, random_limits, random_table


def noise(inputs, outputs=1):
    return Dataset.from_outputs(np.random.default_rng(0).integers(2, size=(2**inputs, outputs)))


@pytest.mark.parametrize("first", range(0, 160, 40))
def test_random_tables_come_out_right_within_random_limits(hurried, first):
    found = 0
    for seed in range(first, first + 40):
        rng = np.random.default_rng(seed)
        table, limits = random_table(rng), random_limits(rng)
        try:
            network = synthesize(table, seed=seed, **limits)
        except InputError as error:
            # Only a limit on depth can stand in the way.
            assert "max_depth" in limits and "the nearest has" in str(error)
        else:
            judge(network, table, **limits)
            found += 1
    assert found >= 32


@pytest.mark.parametrize("limits", [{}, {"max_fanin": 3, "max_weight": 2}, {"max_depth": 2}])
def test_a_search_that_is_resumed_from_every_checkpoint_ends_the_same(hurried, limits):
    table, options = noise(5, 2), SynthesisOptions(**limits)
    undisturbed, search = Search(table, options, 0), Search(table, options, 0)
    undisturbed.advance()
    progress = []
    while not search.done:
        search.stop()
        search.advance()
        search = Search(table, options, 0, search.checkpoint())
        progress.append(search.progress)
    assert search.best == undisturbed.best and search.best.check(table)
    assert len(progress) > 20 and progress == sorted(progress) and progress[-1] == 1


def test_an_abandoned_search_stops():
    search = Search(noise(6), SynthesisOptions(), 0)
    search.stop(abandon=True)
    with pytest.raises(Abandoned):
        search.advance()


def test_the_seed_decides_and_more_effort_finds_more(hurried):
    table = noise(7)
    first = synthesize(table)
    assert first == synthesize(table) != synthesize(table, seed=1)
    assert rank(synthesize(table, effort=6)) < rank(first)
    counts = [count_searches(table, SynthesisOptions(effort=effort)) for effort in (1, 2, 6)]
    assert counts == [2, 4, 8]


def test_dont_cares_save_gates_and_let_outputs_share_one():
    xor, rows = gatelearn.load("xor:3"), Dataset.rows_of(3)
    assert synthesize(Dataset(rows, xor.targets, cares=rows.sum(axis=1)[:, None] > 1)).size == 1
    both = np.column_stack([rows.sum(axis=1) >= 2] * 2)
    cares = np.column_stack([np.arange(8) != 0, np.arange(8) != 7])
    network = synthesize(Dataset(rows, both, cares=cares))
    assert network.size == len(set(network.outputs.values())) == 1


def test_constants_wires_and_inverters_cost_nothing():
    rows = Dataset.rows_of(2)
    table = Dataset(rows, np.column_stack([[0] * 4, [1] * 4, rows[:, 0], 1 - rows[:, 1]]))
    judge(network := synthesize(table, max_depth=1), table)
    assert (network.size, network.depth, network.minimal) == (0, 0, True)


def test_one_gate_gets_the_smallest_weights_that_an_analysis_proves():
    rng, rows = np.random.default_rng(0), Dataset.rows_of(8)
    for _ in range(10):
        table = Dataset.from_outputs(rows @ rng.normal(size=8) > 0)
        (gate,), (verdict,) = synthesize(table).gates, gatelearn.analyze(table)
        assert sum(map(abs, gate.weights)) == sum(map(abs, verdict.weights))


def test_an_adder_takes_one_gate_for_each_output():
    sums = np.add.outer(np.arange(32), np.arange(32)).reshape(-1, 1)
    network = synthesize(Dataset.from_outputs(sums >> np.arange(6) & 1))
    assert (network.size, network.minimal) == (6, True) and network.largest_weight <= 32


def test_blocks_of_inputs_are_split_off(hurried):
    rows = Dataset.rows_of(12)
    a, b, c, d = (rows[:, at::4].sum(axis=1) >= 2 for at in range(4))
    assert synthesize(Dataset.from_outputs((a ^ b) & (c ^ d))).size <= 9


def test_a_large_network_shrinks_and_stays_right():
    search = Search(noise(9), SynthesisOptions(max_fanin=6), 0)
    sizes = []
    while search.progress < 0.15:
        search.stop()
        search.advance()
        sizes += [search.best.size] if search.best else []
    judge(search.best, noise(9), max_fanin=6)
    assert sizes[-1] < sizes[0] / 2


def test_a_table_wider_than_any_fit_gets_its_gate():
    rng = np.random.default_rng(0)
    table = Dataset(rng.integers(2, size=(200, 500)), rng.integers(2, size=200))
    assert synthesize(table).size == 1


@pytest.mark.parametrize(
    ("name", "limits", "size"),
    [
        ("xor:8", {"max_depth": 2}, 5),
        ("xor:10", {"max_depth": 2, "max_weight": 1}, 11),
        ("xor:9", {"max_depth": 4, "max_fanin": 4}, 8),
        ("and:9", {"max_depth": 2, "max_fanin": 3}, 4),
    ],
)
def test_limits_that_a_textbook_meets_are_met(hurried, name, limits, size):
    judge(network := synthesize(name, **limits), gatelearn.load(name), **limits)
    assert network.size <= size


@pytest.mark.parametrize(
    ("name", "limits", "words"),
    [
        ("xor", {"max_depth": 1}, "impossible, as no single gate .* 2 gates at depth 2"),
        ("and:5", {"max_depth": 2, "max_fanin": 2}, "impossible, as 'y' depends on 5 inputs"),
        ("xor:3", {"max_depth": 2, "max_fanin": 2}, "was not found; the nearest has 6 gates"),
    ],
)
def test_limits_that_are_not_met_are_refused_with_what_was_reached(hurried, name, limits, words):
    with pytest.raises(InputError, match=words):
        synthesize(name, **limits)


@pytest.mark.parametrize(
    ("table", "words"),
    [
        (Dataset([[0, 1], [1, 0.5]], [0, 1]), "'x1' is 0.5 in row 1"),
        (Dataset([[0], [1], [0]], [0, 1, 1]), "row 0 and row 2 have the same inputs"),
        ("xor:17", "131,072 rows .* limit of 65,536"),
        (Dataset(np.eye(2, 512), [0, 1]), "513 inputs and outputs .* limit of 512"),
    ],
)
def test_a_table_that_cannot_be_taken_is_refused(table, words):
    with pytest.raises((InputError, LimitError), match=words):
        synthesize(table)


def test_a_first_network_past_the_limit_is_a_reason(hurried, set_limit):
    set_limit("max_synthesis_gates", 20)
    with pytest.raises(InputError, match=r"limit of 20 gates.*GATELEARN_MAX_SYNTHESIS_GATES"):
        synthesize(noise(12))


def test_a_wrong_network_is_never_returned(monkeypatch):
    monkeypatch.setattr(naming, "Gate", lambda *fields: gatelearn.Gate(*fields[:3], fields[3] + 1))
    with pytest.raises(RuntimeError, match="the checker rejected"):
        synthesize("xor")


def test_a_second_process_loads_the_search_without_numba():
    synthesize("mux")
    script = "import sys, gatelearn as g; print(g.synthesize('mux').size, 'numba' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", script]).split() == [b"2", b"False"]


@pytest.mark.parametrize(
    ("name", "size", "minimal"),
    [("rd53", 3, True), ("5xp1", 9, True), ("bw", 27, True), ("con1", 5, False)],
)
def test_standard_circuits(hurried, data_dir, name, size, minimal):
    table = gatelearn.load(data_dir / f"{name}.pla")
    judge(network := synthesize(table), table)
    assert (network.size, network.minimal) == (size, minimal)
