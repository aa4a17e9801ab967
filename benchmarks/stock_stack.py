"""The peer of the queue's benchmarks: Celery tasks with scikit-learn."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from itertools import product
from typing import Any

import numpy as np
import sqlalchemy as sa
from celery import Celery
from sklearn.linear_model import Perceptron

from tests.servers import Process, clean_environment

stock_runs = sa.Table(
    "stock_runs",
    sa.MetaData(),
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("seed", sa.Integer),
    sa.Column("weights", sa.JSON),
    sa.Column("bias", sa.Double),
)


def application(broker: str) -> Celery:
    app = Celery("stock", broker=broker, backend=broker, set_as_current=False)
    app.task(name="fit")(fit)
    app.task(name="fit_rows_and_store", ignore_result=True)(fit_rows_and_store)
    app.task(name="sweep_and_store", ignore_result=True)(sweep_and_store)
    return app


@contextmanager
def running(url: str, broker: str) -> Iterator[tuple[Celery, Callable[[], int]]]:
    """A worker of two processes. Gives the app, and a function that counts the stored rows."""
    engine = sa.create_engine(url)
    stock_runs.create(engine)
    environment = clean_environment(STOCK_URL=url, STOCK_BROKER=broker, C_FORCE_ROOT=1)
    worker = Process([sys.executable, "-m", __name__], env=environment)

    def stored() -> int:
        with engine.connect() as connection:
            return connection.scalar(sa.select(sa.func.count()).select_from(stock_runs))

    try:
        yield application(broker), stored
    finally:
        worker.kill()
        engine.dispose()


@cache
def _at_least(ones: int, inputs: int) -> tuple[Any, Any]:
    rows = np.array(list(product((0.0, 1.0), repeat=inputs)))
    return rows, rows.sum(axis=1) >= ones


@cache
def _engine() -> sa.Engine:
    return sa.create_engine(os.environ["STOCK_URL"])


def fit(ones: int, inputs: int, seed: int) -> dict[str, Any]:
    """scikit-learn stops by its own default rule, as it would for its users."""
    model = Perceptron(max_iter=100, eta0=0.1, random_state=seed).fit(*_at_least(ones, inputs))
    return {"seed": seed, "weights": model.coef_[0].tolist(), "bias": float(model.intercept_[0])}


def sweep_and_store(ones: int, inputs: int, first_seed: int, count: int) -> None:
    rows = [fit(ones, inputs, first_seed + each) for each in range(count)]
    with _engine().begin() as connection:
        connection.execute(stock_runs.insert(), rows)


def fit_rows_and_store(inputs: list[list[float]], labels: list[int]) -> None:
    model = Perceptron().fit(inputs, labels)
    row = {"weights": model.coef_[0].tolist(), "bias": float(model.intercept_[0])}
    with _engine().begin() as connection:
        connection.execute(stock_runs.insert(), row)


if __name__ == "__main__":
    application(os.environ["STOCK_BROKER"]).worker_main(["worker", "--concurrency", "2"])
