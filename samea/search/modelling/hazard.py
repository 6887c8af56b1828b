"""Where the function fails, as learnt from the failures so far."""

from typing import NamedTuple

import numpy as np
from scipy.optimize import nnls

from samea.support.arrays import Array
from samea.trials.archive import Archive, Indices, smallest
from samea.trials.trial import Trial

# One failure may be a fluke. A point whose nearest trials all failed is in a region that fails.
WITNESSES = 2
# A fence stands this share of the way from the successes to the failures, so that most steps up to it succeed.
FENCE = 0.1
# A curved edge is flat only nearby: these shares of the nearest successes are tried in turn.
NEIGHBORHOODS = (1.0, 0.5, 0.25)
# At first, one step in so many may cross the fence. Each that fails there makes it this many times rarer.
FIRST_INTERVAL = 3
BACK_OFF = 5


class Fence(NamedTuple):
    """The function is expected to work where `normal @ point <= limit`."""

    normal: Array
    limit: float

    def behind(self, points: Array, margin: float, axes: Array) -> Array:
        """Points that are past the fence, or within a margin of it, moved back the shortest way in a metric."""
        across = axes.T @ self.normal
        back = axes @ across / (across @ across)
        safe = self.limit - margin * np.linalg.norm(across)
        return points - np.maximum(points @ self.normal - safe, 0)[..., None] * back


class Gate:
    """Lets a step through the fence now and then, since a few random failures also lie on one side of some plane.

    After a failure beyond the fence it stays shut for longer. After a success it stays open.
    """

    def __init__(self) -> None:
        self.interval = FIRST_INTERVAL
        self.steps = 0
        self.lifted: Fence | None = None

    def enforced(self, fence: Fence | None) -> Fence | None:
        """The fence that the next step must keep behind."""
        self.steps += fence is not None
        self.lifted = None
        if self.steps < self.interval:
            return fence
        self.steps = 0
        self.lifted = fence
        return None

    def learn(self, step: Trial) -> None:
        if self.lifted and step.point @ self.lifted.normal > self.lifted.limit:
            self.interval = BACK_OFF * self.interval if step.failed else 1


def likely_to_fail(archive: Archive, point: Array) -> bool:
    """Whether a point is too likely to fail to be worth paying for."""
    if not WITNESSES <= archive.failures < len(archive):
        return False
    return bool(np.isinf(archive.losses[archive.nearest(point, WITNESSES, np.arange(len(archive)))]).all())


def fence(archive: Archive, centre: Array, to_z: Array, successes: Indices) -> Fence | None:
    """The plane that best parts these successes from the failures among them, if one does.

    A search that keeps behind it slides along the edge of the failing region. The successes come nearest first, and
    distances are those of `to_z @ point`.
    """
    if archive.failures < WITNESSES:
        return None
    good = (archive.points[successes] - centre) @ to_z.T
    bad = (archive.points[np.isinf(archive.losses)] - centre) @ to_z.T
    distances = np.linalg.norm(bad, axis=1)
    for share in NEIGHBORHOODS:
        near = good[: max(int(share * len(good)), len(centre) + 1)]
        reach = np.linalg.norm(near[-1])
        failed = bad[smallest(distances, min(len(good), np.sum(distances < reach)))]
        if len(failed) < WITNESSES:
            return None
        normal = _between(near / reach, failed / reach)
        safe, unsafe = (near @ normal).max(), (failed @ normal).min()
        if safe < unsafe:
            return Fence(normal @ to_z, normal @ to_z @ centre + safe + FENCE * (unsafe - safe))
    return None


def _between(good: Array, bad: Array) -> Array:
    """The shortest vector from the convex hull of the one set to that of the other."""
    points = np.concatenate([-good, bad]).T
    sums = np.repeat(np.eye(2), [len(good), len(bad)], axis=1)
    try:
        shares = nnls(np.vstack([points, 10 * sums]), np.append(np.zeros(len(points)), [10, 10]))[0]
    except RuntimeError:  # It did not converge.
        return np.zeros(len(points))
    return points @ shares
