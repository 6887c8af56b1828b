"""What the real problems share."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from benchmarks.problem import Function


class Simulation(NamedTuple):
    """A function to minimise, finite all over its natural box."""

    function: Function
    bounds: Sequence[tuple[float, float]]


def excess(usage: ArrayLike) -> float:
    """How far some quantities, each as a share of its limit, go over in all. It has a kink at every limit."""
    return float(np.maximum(np.asarray(usage) - 1, 0).sum())
