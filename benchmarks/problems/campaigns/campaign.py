"""What a small campaign is."""

from collections.abc import Callable
from dataclasses import dataclass

from benchmarks.problems.variables import Settings, Variables


@dataclass(frozen=True)
class Campaign:
    """A loss to minimise in `budget` experiments, `batch` at a time. Each is measured with a deviation of `noise`."""

    function: Callable[[Settings], float]
    variables: Variables
    budget: int
    batch: int = 1
    noise: float = 0.0
