"""Goes on with one search for a network, from its checkpoint."""

from __future__ import annotations

from gatelearn_core import versions
from gatelearn_core.kinds.synthesis import OneSearch
from gatelearn_core.synthesis.options import SynthesisOptions
from gatelearn_store.queue.leases import Claim
from gatelearn_store.queue.slices import Slice
from gatelearn_store.results.synthesis import NewSearch, require_network
from gatelearn_workers.dataset_cache import DatasetCache
from gatelearn_workers.kinds.contract import Work


class SynthesisWork(Work):
    what = "the search"

    def __init__(self, claim: Claim, datasets: DatasetCache) -> None:
        from gatelearn_core.synthesis.search import Search, rank  # other kinds need none of it

        options = SynthesisOptions.model_validate_json(claim.settings)
        self._number, self._rank = OneSearch(**claim.part).number, rank
        dataset = datasets.dataset(claim.digest)
        self._search = Search(dataset, options, self._number, claim.checkpoint)
        self.versions = versions.of_packages("gatelearn", "numba")

    def prepare(self) -> None:
        self._search.compiled()

    def advance(self, spent: int) -> Slice:
        search = self._search
        search.advance()
        best = search.best
        return Slice(
            rows=NewSearch(self._number, best, self._rank(best) if best else (), search.shortfall),
            runs_done=search.progress,
            checkpoint=None if search.done else search.checkpoint(),
            check_end=require_network,
        )

    def stop(self, *, abandon: bool) -> None:
        self._search.stop(abandon=abandon)

    @property
    def beats(self) -> int:
        return self._search.beats
