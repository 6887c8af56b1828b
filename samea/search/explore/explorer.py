"""What the portfolio asks of a search for new basins."""

from typing import NamedTuple, Protocol

from samea.search.lineage import Lineage
from samea.search.protocol import Search, Start

OFFSPRING = "offspring"


class Standing(NamedTuple):
    """How the leading descent is doing."""

    struggling: bool
    """Few of its proposals gain: the function may be rugged."""
    stalled: bool
    """It has also all but stopped moving and gaining."""


class Explorer(Protocol):
    def share(self, standing: Standing) -> float:
        """Its claim on the evaluations, where a leader that has not stalled has 1."""

    def step(self, leader: Lineage) -> Search[Start | None]:
        """Look a little further, and perhaps return a start for a descent. It may also improve the leader directly."""

    def spare(self, leader: Lineage) -> Search[object]:
        """One more useful point while the step waits."""
