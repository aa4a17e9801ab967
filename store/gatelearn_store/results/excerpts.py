"""Reads a bounded part of a job, for pages that must stay quick however large the job is."""

from __future__ import annotations

import numpy as np
import sqlalchemy as sa
from numpy.typing import NDArray
from sqlalchemy import func

from gatelearn_core.training.runs import History, RunRow
from gatelearn_store.database.connection import Database, Row
from gatelearn_store.database.tables import dataset_chunks, jobs
from gatelearn_store.results.history_json import joined
from gatelearn_store.results.training import history_slices


def dataset_size(database: Database, job_id: int) -> int:
    """The bytes of the job's encoded dataset."""
    digest = sa.select(jobs.c.digest).filter_by(id=job_id).scalar_subquery()
    size = sa.select(func.sum(func.length(dataset_chunks.c.data)))
    return int(database.read(size.where(dataset_chunks.c.digest == digest))[0][0] or 0)


def history(
    database: Database, job_id: int, run: RunRow, most_numbers: int
) -> tuple[NDArray[np.int64], History]:
    """Epochs' numbers and their history: all, or slices spread from the first to the last."""
    first_epoch, points, snapshots = history_slices.c[-3:]
    of_run = (history_slices.c.job_id == job_id) & (history_slices.c.run == run.run)
    listed = sa.select(first_epoch, snapshots.is_not(None)).where(of_run).order_by(first_epoch)
    rows: list[Row] = []
    if slices := database.read(listed):
        numbers = max(run.epochs, 1) * (len(run.weights) + 3 if slices[0][1] else 2)
        count = min(max(2, len(slices) * most_numbers // numbers), len(slices), 10_000)
        chosen = [slices[round(at)][0] for at in np.linspace(0, len(slices) - 1, count)]
        texts = sa.select(first_epoch, sa.cast(points, sa.Text), sa.cast(snapshots, sa.Text))
        rows = database.read(texts.where(of_run, first_epoch.in_(chosen)).order_by(first_epoch))
    if not rows:
        return np.zeros(0, np.int64), History.of([], [])
    firsts, *stored = zip(*rows, strict=True)
    lengths, found = joined(*stored)
    return np.concatenate([at + np.arange(n) for at, n in zip(firsts, lengths, strict=True)]), found
