"""What the portfolio asks of a search for new basins."""

from collections.abc import Iterator
from typing import NamedTuple, Protocol

import numpy as np

from samea.problem.space import Space
from samea.search.lineage import Lineage
from samea.search.protocol import Search, Start
from samea.support.arrays import Array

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


def choices(space: Space) -> Iterator[tuple[slice, Array]]:
    """For each choice: its genes, and their values for each option."""
    for variable, genes in zip(space.variables, space.genes):
        if not space.ordered[genes].all():
            yield genes, np.array([variable.encode(level) for level in variable.levels()])
