"""Compares results bit for bit."""

import sqlalchemy as sa

import gatelearn
from gatelearn_store.database.connection import Database


def bits(run):
    history = run.history
    arrays = run.weights, history.errors, history.loss, history.weights, history.bias
    return tuple(run), [None if array is None else array.tobytes() for array in arrays]


def same_runs(results, expected):
    return [bits(run) for run in results.runs] == [bits(run) for run in expected.runs]


def is_as_undisturbed(job):
    return same_runs(job, gatelearn.fit(job.dataset, **job.settings))


_open = {}  # the last database: tests ask it again and again while they wait


def sql(url, statement, **parameters):
    database = _open.pop(url, None) or Database(url)
    while _open:
        _open.popitem()[1].close()
    try:
        return database.write(
            lambda link: (
                [tuple(row) for row in result.all()]
                if (result := link.execute(sa.text(statement), parameters)).returns_rows
                else None
            )
        )
    finally:
        if database.is_sqlite:  # its file may be copied or replaced
            database.close()
        else:
            _open[url] = database
