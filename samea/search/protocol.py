"""What a search is.

A search is a generator. It yields a `Proposal` and is sent the finished trial, or yields a list of proposals and
searches to run side by side and is sent the list of their results. The trial's point may differ from the one
proposed, which is clipped, rounded and repaired, and a proposal that is refused comes back at once as a failure.
If a model breaks down in one of a list of searches, its `LinAlgError` is raised at the yield, once all have ended.
"""

from collections.abc import Generator
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol, TypeVar

import numpy as np

from samea.support.arrays import Array
from samea.trials.archive import Indices
from samea.trials.ledger import Ledger
from samea.trials.trial import Trial

T = TypeVar("T")
Search = Generator[Any, Any, T]


class Proposal(NamedTuple):
    point: Array
    origin: str
    predicted: float | None = None


@dataclass(frozen=True)
class Context:
    """What the searches of one run share."""

    ledger: Ledger
    rng: np.random.Generator
    budget: int

    @property
    def discrete_share(self) -> float:
        """Of the free variables."""
        space = self.ledger.space
        return 1 - int(space.continuous.sum()) / max(space.free, 1)

    def seed(self) -> int:
        """A seed for a part that keeps its own random numbers."""
        return int(self.rng.integers(2**32))


class Algorithm(Protocol):
    """A strategy at work. It goes on from whatever the archive holds when it starts."""

    def run(self) -> Search[None]:
        """The main search, which never ends."""

    def spare(self) -> Search[Any]:
        """A short search for a worker that would be idle, because every other search is waiting."""


class Strategy(Protocol):
    """Frozen settings."""

    def start(self, context: Context) -> Algorithm: ...


class Start(NamedTuple):
    """Where a descent begins: an individual, the rows of the archive that its models may use, and its first spread."""

    individual: Trial
    rows: Indices
    spread: float


def random_point(context: Context) -> Search[Trial]:
    return (yield Proposal(context.rng.random(context.ledger.space.dimension), "random"))
