import numpy as np
import pytest

import gatelearn
from gatelearn_store.database.connection import Database
from gatelearn_store.results import excerpts


def test_the_curves_are_the_runs_history():
    fit = gatelearn.fit("and", weights=0, bias=0)
    figures = fit.plot()
    assert list(figures) == ["boundary", "errors", "loss", "weights"]
    assert figures["errors"].data[0].y == (1, 3, 3, 2, 1, 0)
    assert figures["weights"].data[1].y == tuple(fit.runs[0].history.weights[:, 1])


@pytest.mark.parametrize(("activation", "level"), [("step", 0), ("tanh", 0), ("linear", 0.5)])
def test_each_epochs_line_lies_where_the_answer_turns(activation, level):
    fit = gatelearn.fit("or", activation=activation, epochs=30, seed=4)
    history, frames = fit.runs[0].history, fit.plot("boundary")["boundary"].frames
    sums = [
        np.column_stack([frame.data[1].x, frame.data[1].y]) @ weights + bias
        for frame, weights, bias in zip(frames, history.weights, history.bias, strict=False)
    ]
    assert len(frames) >= len(history) and len(np.concatenate(sums)) > 2
    assert np.allclose(np.concatenate(sums), level)


def test_a_million_epochs_are_thinned_with_their_extremes_kept():
    rows = np.random.default_rng(0).normal(size=(8, 1))
    fit = gatelearn.fit(gatelearn.Dataset(rows, [0, 1] * 4), epochs=10**6)
    errors, trace = fit.runs[0].history.errors, fit.plot("errors")["errors"].data[0]
    assert len(trace.x) < 1500 and (trace.x[0], trace.x[-1]) == (1, 10**6)
    assert trace.y == tuple(errors[np.array(trace.x) - 1])
    assert (min(trace.y), max(trace.y)) == (errors.min(), errors.max())


def test_a_page_reads_only_part_of_a_long_history(server, client):
    job = client.submit("xor", epochs=1_100_000, activation="sigmoid").wait()
    run, database = job.runs[0], Database(server.database_url)
    epochs, history = excerpts.history(database, job.id, run, most_numbers=1000)
    database.close()
    assert (epochs[0], epochs[-1]) == (1, run.epochs) and len(epochs) < run.epochs / 2
    assert np.array_equal(history.loss, run.history.loss[epochs - 1])


def test_a_sweep_shows_convergence_by_setting():
    fit = gatelearn.fit("and", learning_rate=[0.001, 0.5], seed=range(40), epochs=20)
    shares = [group["converged_share"] for group in fit.summary("learning_rate")]
    figures = fit.plot(run=41)
    assert shares[0] < shares[1] and list(figures["convergence"].data[1].x) == shares
    assert [trace.y[-1] for trace in figures["speed"].data] == shares
    assert figures["errors"].data[0].y == tuple(fit.runs[41].history.errors)


def test_a_diverged_run_still_has_its_figures():
    fit = gatelearn.fit("xor", activation="linear", learning_rate=50, keep="last")
    assert fit.runs[0].outcome == "diverged" and "boundary" in fit.plot()


def test_an_analysis_draws_its_witness(client):
    true_rows, false_rows, *_ = client.analyze("xor").wait().plot()["proof"].data
    assert (true_rows.x, true_rows.y, false_rows.x, false_rows.y) == (
        (0, 1),
        (1, 0),
        (0, 1),
        (0, 1),
    )


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"figure": "eror"}, "did you mean 'errors'"),
        ({"figure": "boundary"}, "needs a training job on two inputs; choose from 'errors'"),
        ({"run": 1}, "give a number from 0 to 0"),
    ],
)
def test_a_figure_that_cannot_be_drawn_says_why(arguments, words):
    with pytest.raises(gatelearn.InputError, match=words):
        gatelearn.fit("majority").plot(**arguments)


def test_a_written_page_draws_with_no_network_and_keeps_names_as_text(
    tab, hostile_dataset, tmp_path
):
    gatelearn.fit(hostile_dataset, epochs=10).plot().write_html(tmp_path / "job.html")
    tab.goto((tmp_path / "job.html").as_uri())
    tab.wait_for_selector("#figure-weights .legendtext")
    legend = tab.locator("#figure-weights .legendtext").all_text_contents()
    assert legend == [*hostile_dataset.features, "bias"]
    buttons = tab.locator("#figure-weights .modebar-btn")
    assert buttons.count() == 2 and tab.evaluate("window.hacked") is None
