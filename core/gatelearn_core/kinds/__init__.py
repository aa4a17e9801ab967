"""The kinds of job."""

from typing import Any

from gatelearn_core.kinds.analysis import ANALYSIS as ANALYSIS
from gatelearn_core.kinds.contract import Kind
from gatelearn_core.kinds.synthesis import SYNTHESIS as SYNTHESIS
from gatelearn_core.kinds.training import TRAINING as TRAINING

_ALL: list[Kind[Any]] = [TRAINING, ANALYSIS, SYNTHESIS]
KINDS = {kind.name: kind for kind in _ALL}
