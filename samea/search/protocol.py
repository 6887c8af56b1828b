"""What a search is.

A search is a generator. It yields a `Proposal` and is sent the finished trial, or yields a list of proposals and
searches to run side by side and is sent the list of their results. The trial's point may differ from the one
proposed, which is clipped, rounded and repaired, and a proposal that is refused comes back at once as a failure.
"""

from collections.abc import Generator
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol, TypeVar

import numpy as np

from samea.support.arrays import Array
from samea.trials.ledger import Ledger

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
