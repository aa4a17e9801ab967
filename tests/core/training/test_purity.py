"""A run is a pure function of its dataset and settings."""

import pickle
import subprocess
import sys
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gatelearn import Dataset, fit, load
from gatelearn_core.kinds import TRAINING
from gatelearn_core.models.neurons import Neurons
from gatelearn_core.training.batch import Abandoned, Batch
from gatelearn_core.training.plan import Plan
from gatelearn_core.training.settings import Settings
from gatelearn_core.training.sweep import RunRange, batches
from tests.sameness import bits, same_runs
from tests.servers import clean_environment

SETTINGS = st.fixed_dictionaries(
    {
        "shuffle": st.booleans(),
        "standardize": st.booleans(),
        "learn_bias": st.booleans(),
        "keep": st.sampled_from(["average", "best", "last"]),
        "margin": st.sampled_from([None, 0.3]),
        "class_weight": st.sampled_from([None, "balanced", {"1": 2.5}]),
        "holdout": st.sampled_from([0, 0.25]),
        "epochs": st.integers(1, 25),
    }
)


@st.composite
def datasets(draw):
    rows, width = draw(st.sampled_from([6, 30, 600])), draw(st.integers(1, 40))
    generator = np.random.default_rng(draw(st.integers(0, 1000)))
    inputs = generator.normal(size=(rows, width))
    targets = inputs @ generator.normal(size=(width, 2)) + generator.normal(size=(rows, 2)) > 0
    targets[:2] = [[True], [False]]
    return Dataset(inputs, targets, cares=generator.random((rows, 2)) < 0.9)


def without_number(run):
    fields, arrays = bits(run)
    return fields[1:], arrays


@given(datasets(), SETTINGS, st.booleans())
def test_a_run_in_a_sweep_has_the_bits_of_that_run_alone(dataset, settings, in_groups):
    swept = {
        "activation": ["sigmoid", "step"],
        "learning_rate": [1e200, 0.1],
        "seed": [9, 2, 5, 7, 1],
    }
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("gatelearn_core.training.sweep.CACHE_BYTES", 0 if in_groups else 2**40)
        patch.setattr("gatelearn_core.training.sweep.BLOCK_BYTES", 999)
        runs = list(fit(dataset, **swept, **settings).runs)
    alone = [
        fit(dataset, **dict(zip(swept, values, strict=True)), **settings).runs
        for values in product(*swept.values())
    ]
    assert [run.run for run in runs] == list(range(40))
    expected = [each[output] for output in range(2) for each in alone]
    assert list(map(without_number, runs)) == list(map(without_number, expected))


@given(datasets(), SETTINGS, st.integers(1, 9), st.booleans())
def test_resuming_from_checkpoints_changes_no_bit(dataset, settings, slice_epochs, in_groups):
    plan, span = Plan(dataset, Settings(seed=range(3), **settings)), RunRange(0, 1, 5)
    whole = Batch(plan, span)
    expected = np.sort(whole.advance(10**5).records, order="run", kind="stable")
    runs, kept, records, checkpoint = whole.runs.copy(), np.zeros_like(whole.kept), [], None
    runs[:] = 0
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("gatelearn_core.training.sweep.CACHE_BYTES", 0 if in_groups else 2**40)
        while checkpoint != b"":
            batch = Batch(plan, span, checkpoint)
            first = batch.cursor
            records.append(batch.advance(slice_epochs, to_store=True).records)
            touched = slice(first, batch.started)
            runs[touched], kept[touched] = batch.runs[touched], batch.kept[touched]
            checkpoint = b"" if batch.done else batch.checkpoint()
    assert (runs.tobytes(), kept.tobytes()) == (whole.runs.tobytes(), whole.kept.tobytes())
    assert (
        np.sort(np.concatenate(records), order="run", kind="stable").tolist() == expected.tolist()
    )


@pytest.mark.parametrize("start", [{"weights": 0.1, "bias": 0}, {"start": "or:3"}])
def test_an_exercise_resumes_with_its_decimals(start):
    start = {"start": fit("or:3", weights=0, bias=0).model()} if "start" in start else start
    request = TRAINING.request("xor:3", start | {"margin": 0.1, "epochs": 9, "keep": "last"})
    plan, checkpoint = Plan(request.dataset, request.options), None
    for _ in range(9):
        batch = Batch(plan, RunRange(0, 0, 1), checkpoint)
        batch.advance(1, to_store=True)
        checkpoint = batch.checkpoint()
    (run,) = fit("xor:3", **request.options.model_dump()).runs
    assert batch.done and batch.kept[0].tolist() == [*run.weights, run.bias]
    assert batch.kept.round(1).tolist() == batch.kept.tolist()


@pytest.mark.parametrize("width", [3, 16, 45])
def test_the_input_type_changes_no_bit(width):
    generator = np.random.default_rng(width)
    inputs, labels = generator.integers(0, 256, (700, width)), generator.integers(0, 2, 700)
    first, *others = (
        bits(fit(Dataset(inputs.astype(dtype), labels), epochs=9).runs[0])
        for dtype in ("uint8", "float32", "float64")
    )
    assert others == [first, first]


def test_the_cpus_vector_width_changes_no_bit():
    script = """
import gatelearn, numpy as np
for width in (7, 16, 45):
    inputs = np.sin(np.arange(700 * width)).reshape(-1, width)
    run = gatelearn.fit(gatelearn.Dataset(inputs, np.arange(700) % 3 == 0), epochs=9).runs[0]
    print(run, run.history.weights.tolist())
"""
    native, generic = (
        subprocess.check_output([sys.executable, "-c", script], env=clean_environment(**cpu))
        for cpu in ({}, {"NUMBA_CPU_NAME": "generic"})
    )
    assert native == generic
    assert native.count(b"exhausted") == 3


@given(st.integers(1, 50_000), st.integers(1, 3), st.sampled_from([1, 1000, 10**12]))
def test_batches_cover_every_run_once(seeds, activations, epochs):
    dataset = Dataset([[0], [1]], [[0, 1], [1, 0]])
    settings = Settings(seed=range(seeds), activation=["step"] * activations, epochs=epochs)
    spans = batches(dataset, settings)
    numbers = np.concatenate([span.run_numbers(settings) for span in spans])
    assert np.array_equal(np.sort(numbers), np.arange(2 * seeds * activations))
    assert len(spans) < 300
    assert all(span.size for span in spans)


@pytest.mark.parametrize("dtype", ["uint8", "float64"])
@given(st.integers(1, 40), st.integers(1, 70), st.sampled_from([1, 2, -1]))
def test_the_rows_layout_in_memory_changes_no_sum(dtype, width, rows, step):
    generator = np.random.default_rng(rows)
    neurons = Neurons(["step"] * 3, generator.normal(size=(3, width)), generator.normal(size=3))
    inputs = np.asfortranarray(generator.uniform(0, 255, (rows, width)).astype(dtype))[::step]
    assert neurons.respond(inputs)[0].tobytes() == neurons.respond(inputs.copy())[0].tobytes()


def test_a_fit_can_be_pickled():
    trained = fit("or", seed=range(3))
    assert same_runs(pickle.loads(pickle.dumps(trained)), trained)


@pytest.mark.parametrize("shuffle", [False, True])
def test_an_abandoned_batch_stops_within_its_epoch_and_gives_nothing(shuffle):
    batch = Batch(Plan(load("xor:18"), Settings(shuffle=shuffle)), RunRange(0, 0, 1))
    batch.stop(abandon=True)
    with pytest.raises(Abandoned):
        batch.advance(10)
    assert batch.beats <= 2  # of the 512 in an epoch
