"""Drives the compiled loop over one range of runs, a slice at a time."""

from __future__ import annotations

import struct
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gatelearn_core.compiler.arguments import ABANDON, CONTROL, PAUSE, address, aligned_zeros
from gatelearn_core.compiler.kernels import Compiled, compiled, raised_by
from gatelearn_core.formats import CHECKPOINT
from gatelearn_core.jobs import Abandoned
from gatelearn_core.plugins import registry
from gatelearn_core.training import arguments
from gatelearn_core.training.plan import Floats, Plan
from gatelearn_core.training.sweep import RunRange, block_size, group_size

MOST_EPOCHS_IN_A_SLICE = 250_000
MOST_SNAPSHOT_NUMBERS_IN_A_SLICE = 1_000_000

_KEEPS = {
    None: arguments.KEEP_BEST,
    "best": arguments.KEEP_BEST,
    "last": arguments.KEEP_LAST,
    "average": arguments.KEEP_AVERAGE,
}
_CHECKPOINT_HEADER = struct.Struct("<3q")  # format, group, cursor


@dataclass(slots=True)
class Epochs:
    """The epochs that one slice trained, in the order in which they ended."""

    records: NDArray[Any]  # of arguments.EPOCH, whose `run` counts within the batch
    snapshots: Floats | None


class Batch:
    """The state of a range of runs. A checkpoint holds all that is needed to go on."""

    def __init__(self, plan: Plan, run_range: RunRange, checkpoint: bytes | None = None) -> None:
        self.plan, self.run_range = plan, run_range
        self.activation = plan.settings.activation[run_range.activation]
        self.runs = np.zeros(run_range.size, arguments.RUN)
        self.kept = np.zeros((run_range.size, plan.width + 1))
        self.control = np.zeros(1, CONTROL)
        self.cursor = 0
        self.group = min(run_range.size, group_size(plan.dataset, plan.shuffle))
        if checkpoint:
            version, self.group, self.cursor = _CHECKPOINT_HEADER.unpack_from(checkpoint)
            CHECKPOINT.check(version)

        self._stride = plan.padded + 8
        self._vectors_each = arguments.AVERAGE + 1 if plan.averages else arguments.SAMPLES
        self._live = aligned_zeros(self.group * self._vectors_each * self._stride)
        if checkpoint:
            self._restore(checkpoint)

    def compiled(self) -> Compiled:
        """The loop. The first call in a process may take seconds."""
        return compiled(arguments.TRAIN, self.plan.dataset.inputs.dtype, self.activation)

    @property
    def done(self) -> bool:
        return self.cursor == self.run_range.size

    @property
    def started(self) -> int:
        """How many runs have begun."""
        if self.done or not self.runs["epochs"][self._in_flight].any():
            return self.cursor
        return min(self.cursor + self.group, self.run_range.size)

    @property
    def runs_done(self) -> float:
        """Ended runs, plus the share of their budget that the others have used."""
        runs = self.runs[self._in_flight]
        used = runs["epochs"] / self.plan.settings.budget
        return self.cursor + float(np.where(runs["outcome"], 1.0, used).sum())

    @property
    def beats(self) -> int:
        """Grows for as long as the loop gets on. For other threads, like `stop`."""
        return int(self.control["beats"][0])

    def stop(self, *, abandon: bool = False) -> None:
        """Make `advance` return at the end of the epoch or, to abandon the batch, raise at once."""
        self.control["stop"] = ABANDON if abandon else PAUSE

    def advance(
        self, most_epochs: int, *, to_store: bool = False, steps: Floats | None = None
    ) -> Epochs:
        """Train until the runs end, `stop` is called, or about `most_epochs` epochs are done.

        With `to_store`, unfinished runs are left with weights and an accuracy that can be shown.
        """
        plan, settings, width = self.plan, self.plan.settings, self.plan.width
        activation = registry.activation(self.activation)
        rates, margins, grids = plan.rates(self.activation)
        capacity = min(most_epochs, MOST_EPOCHS_IN_A_SLICE, self.run_range.size * settings.budget)
        if plan.record_weights:
            capacity = min(capacity, MOST_SNAPSHOT_NUMBERS_IN_A_SLICE // (width + 1))
        capacity = max(capacity, self.group)
        records = np.empty(capacity, arguments.EPOCH)
        snapshots = np.empty((capacity, width + 1)) if plan.record_weights else None
        order = np.zeros(plan.rows, np.uint32) if plan.shuffle else None
        tallies = np.zeros(self.group, arguments.TALLY)
        to_log_odds = plan.averages and activation.turning_point == (0, 1)
        scratch = np.empty((3, plan.rows)) if to_log_odds else None
        centre, scale = plan.padded_scaling
        block = block_size(plan.dataset, self.group)
        staged = aligned_zeros((block + 1) * plan.padded) if self.group >= 16 else None
        written = self.compiled()(
            arguments.Training(
                inputs=address(plan.dataset.inputs),
                marks=address(plan.marks),
                rows=plan.rows,
                width=width,
                centre=address(centre),
                scale=address(scale),
                standardize=plan.standardize,
                start=address(plan.start),
                start_step=_step(plan.start),
                weighted=plan.row_weights is not None,
                row_weights=address(plan.row_weights),
                row_weights_step=_step(plan.row_weights),
                low=activation.low,
                high=activation.high,
                budget=settings.budget,
                learn_bias=settings.learn_bias,
                shuffle=plan.shuffle,
                keep=_KEEPS[settings.keep],
                sample_mask=plan.sample_interval - 1 if plan.averages else -1,
                to_log_odds=to_log_odds,
                scratch=address(scratch),
                extras=plan.has_extras or steps is not None,
                block=block,
                staged=address(staged),
                staged_step=0 if staged is None else plan.padded,
                runs=address(self.runs),
                kept=address(self.kept),
                run_count=self.run_range.size,
                offset=self.run_range.first,
                rates=address(rates),
                margins=address(margins),
                grids=address(grids),
                rate_count=len(rates),
                seeds=address(plan.seeds),
                seed_count=len(plan.seeds),
                group=self.group,
                stride=self._stride,
                bias_at=plan.padded,
                live=address(self._live),
                vectors_each=self._vectors_each,
                tallies=address(tallies),
                order=address(order),
                history=address(records),
                snapshots=address(snapshots),
                record_weights=plan.record_weights,
                capacity=capacity,
                score_at_pause=to_store,
                steps=address(steps),
                trace=steps is not None,
                control=address(self.control),
            )
        )
        raised, raised_at, self.cursor, _, stop = self.control.item()
        if stop == ABANDON:
            raise Abandoned
        if raised:
            raise raised_by(self.activation, raised_at)
        return Epochs(
            _trimmed(records, written), None if snapshots is None else _trimmed(snapshots, written)
        )

    def checkpoint(self) -> bytes:
        header = _CHECKPOINT_HEADER.pack(CHECKPOINT.version, self.group, self.cursor)
        return header + b"".join(array.tobytes() for array in self._state())

    def _restore(self, checkpoint: bytes) -> None:
        self.control["cursor"] = self.cursor
        offset = _CHECKPOINT_HEADER.size
        for array in self._state():
            array[:] = np.frombuffer(checkpoint, array.dtype, array.size, offset).reshape(
                array.shape
            )
            offset += array.nbytes

    def _state(self) -> list[NDArray[Any]]:
        """Views of what an unfinished group needs. The runs before it are already stored."""
        return [self.runs[self._in_flight], self.kept[self._in_flight], self._live]

    @property
    def _in_flight(self) -> slice:
        return slice(self.cursor, self.cursor + self.group)


def _step(by_output: Floats | None) -> int:
    """How far apart the outputs' rows lie. One row serves all outputs."""
    return 0 if by_output is None or len(by_output) == 1 else int(by_output.shape[1])


def _trimmed(array: NDArray[Any], length: int) -> NDArray[Any]:
    """A view would keep the whole buffer alive for a run that ended early."""
    return array if length == len(array) else array[:length].copy()
