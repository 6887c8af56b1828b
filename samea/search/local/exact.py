"""The local search of the standard memetic algorithm: SLSQP on the exact function.

SciPy's solver calls its objective and cannot yield. So it is run against the trials at hand, stopped at the first
points that it lacks, and run again once they are in.
"""

import numpy as np
from scipy.optimize import minimize

from samea.search.protocol import Context, Proposal, Search
from samea.support.arrays import Array
from samea.trials.trial import Trial

# Near the square root of the machine's precision, where rounding and truncation errors balance.
DIFFERENCE = 1e-8
# SLSQP closes in on a constraint from outside, so it aims this far inside.
MARGIN = 1e-6


class _Lacking(Exception):
    """The solver wants these points."""


class ExactSearch:
    def __init__(self, context: Context, iterations: int) -> None:
        self.archive, self.iterations = context.ledger.archive, iterations

    def refine(self, start: Trial) -> Search[Trial]:
        seen = {start.point.tobytes(): start}
        while not any(trial.failed for trial in seen.values()):
            try:
                self._solve(start.point, seen)
                break
            except _Lacking as lack:
                trials = yield [Proposal(point, "exact") for point in lack.args]
                seen |= {point.tobytes(): trial for point, trial in zip(lack.args, trials)}
        return min(seen.values(), key=self.archive.rank)

    def _solve(self, start: Array, seen: dict[bytes, Trial]) -> None:
        def outputs(*points: Array) -> Array:
            """One row a point: the loss, then the constraints."""
            points = tuple(point.clip(0, 1) for point in points)
            if lacking := [point for point in points if point.tobytes() not in seen]:
                raise _Lacking(*lacking)
            return np.array([(seen[point.tobytes()].loss, *seen[point.tobytes()].constraints) for point in points])

        def jacobian(point: Array) -> Array:
            steps = np.where(point < 0.5, DIFFERENCE, -DIFFERENCE)
            return (outputs(*(point + np.diag(steps))) - outputs(point)).T / steps

        size = np.linalg.norm(jacobian(start), axis=1)  # SLSQP's tolerance is absolute.
        size[~(size > 0)] = 1
        limits = {
            "type": "ineq",
            "fun": lambda point: -(outputs(point)[0] / size)[1:] - MARGIN,
            "jac": lambda point: -(jacobian(point) / size[:, None])[1:],
        }
        minimize(
            lambda point: (outputs(point) - outputs(start))[0, 0] / size[0],
            start,
            jac=lambda point: jacobian(point)[0] / size[0],
            method="SLSQP",
            bounds=[(0, 1)] * len(start),
            constraints=[limits] if len(size) > 1 else [],
            options={"maxiter": self.iterations, "ftol": 1e-12},
        )
