"""What the harness knows of a solver."""

from collections.abc import Callable
from dataclasses import dataclass
from importlib.util import find_spec
from typing import Any

import numpy as np

from benchmarks.meter import Meter


@dataclass(frozen=True)
class Solver:
    """`solve(meter, seed)` runs until the meter stops it, or returns its answer. Runs are kept under `key`."""

    name: str
    key: str
    solve: Callable[[Meter, int], Any]
    package: str = "samea"
    reads_budget: bool = False  # If it does not, a long run also serves as a short one.
    slow: bool = False
    lenience: float = 0.0  # By how much it may break a constraint.

    def obstacle(self) -> str | None:
        """Why this solver cannot run in this environment, if it cannot."""
        if self.package == "nevergrad" and np.lib.NumpyVersion(np.__version__) >= "2.3.0":
            return "it needs nevergrad with NumPy below 2.3, in an environment of its own (see docs/benchmarks.md)"
        if find_spec(self.package) is None:
            return f"{self.package} is not installed (see docs/benchmarks.md)"
        return None
