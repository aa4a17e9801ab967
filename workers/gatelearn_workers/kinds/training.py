"""One slice of a training job."""

from __future__ import annotations

from gatelearn_core import versions
from gatelearn_core.plugins import registry
from gatelearn_core.training.batch import Batch
from gatelearn_core.training.plan import Plan
from gatelearn_store.queue.leases import Claim, Slice
from gatelearn_store.results.bulk import TrainingRows
from gatelearn_workers.heartbeat import Heartbeat


def train_slice(plan: Plan, claim: Claim, heartbeat: Heartbeat) -> Slice:
    batch = Batch(plan, claim.span, claim.checkpoint)
    first, resumed = batch.cursor, batch.started - batch.cursor
    batch.compiled()  # before the slice and the patience for a hang begin
    heartbeat.watch(batch, f"the activation {batch.activation!r}")
    epochs = batch.advance(plan.history_room(claim.epochs_stored), to_store=True)
    heartbeat.committing()
    return Slice(
        rows=TrainingRows(batch, first, resumed, epochs),
        runs_done=batch.runs_done,
        checkpoint=None if batch.done else batch.checkpoint(),
        versions=versions.merged(
            claim.versions,
            versions.of_packages("gatelearn", "numba")
            | registry.versions("activation", batch.activation),
        ),
        epochs=len(epochs.records),
        check_epochs_stored=plan.history_room,
    )
