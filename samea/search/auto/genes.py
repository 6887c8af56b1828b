"""A global search along one variable at a time, for functions that are sums of one term a variable.

Along each, it takes turns between parabolas through a dip and splitting the interval that most easily hides a better
point, after Baudiš and Pošík's Brent-STEP.
"""

import numpy as np
from numpy.typing import NDArray

from samea.search.auto.line import parabolas
from samea.search.auto.lineage import Lineage
from samea.search.protocol import Search
from samea.support.arrays import Array

# The search is done after so many sweeps without a gain.
PATIENCE = 16
# So many points on a line, with a single dip among them, are taken to mean that it has no other.
CONVINCING = 7
# A better point is one lower by this share of the line's median height.
WORTHWHILE = 1e-2
# A line has been seen to its ends when it has a point within this of each.
END = 0.15
# Finer steps are left to the other searches.
FINEST = 1e-7


# The loss at each place tried along one variable, but for a constant.
Profile = dict[float, float]


class OneGene:
    def __init__(self, lineage: Lineage) -> None:
        self.lineage = lineage
        self.profiles: list[Profile] = [{} for _ in range(lineage.dimension)]
        self.sweeps, self.idle, self.done = 0, 0, False

    def resume(self) -> None:
        """Where another search has moved a gene, it is taken to have refined the best dip."""
        self.idle, self.done = 0, False
        for place, profile in zip(self.lineage.best.point, self.profiles):
            profile[place] = profile.pop(min(profile, key=profile.__getitem__)) if profile else 0.0

    def step(self) -> Search[None]:
        before = self.lineage.best
        self.sweeps += 1
        yield [
            self.vary(gene, explore=self.sweeps < CONVINCING - 2 or self.sweeps % 2 == 0)
            for gene in range(len(self.profiles))
        ]
        self.idle = self.idle + 1 if self.lineage.best is before else 0
        self.done = self.idle >= PATIENCE or all(map(_has_one_dip, self.profiles))

    def spare(self) -> Search[None]:
        yield from self.vary(int(self.lineage.rng.integers(len(self.profiles))), explore=True)

    def vary(self, gene: int, explore: bool) -> Search[None]:
        base, profile = self.lineage.best, self.profiles[gene]
        level = profile.setdefault(base.point[gene], min(profile.values(), default=0.0))
        places, heights = np.array(sorted(profile.items())).T
        point = base.point.copy()
        if heights.min() < level:  # A gain made side by side with another, which came back first.
            point[gene] = places[heights.argmin()]
        else:
            point[gene] = (not explore and _vertex(places, heights - level)) or self.gap(places, heights - level)
        trial = yield from self.lineage.evaluate(point, "one-gene")
        profile[trial.point[gene]] = max(profile.values()) if trial.failed else level + (trial.loss - base.loss)

    def gap(self, places: Array, heights: Array) -> float:
        """A place in the interval where a better point would need the least curvature."""
        rng = self.lineage.rng
        if places[0] > END or places[-1] < 1 - END:
            inset = END * rng.uniform(0.15, 0.8)
            return inset if places[0] > END else 1 - inset
        roots = np.sqrt(heights + WORTHWHILE * np.sort(heights)[len(heights) // 2] + 1e-300)
        widths = places[1:] - places[:-1]
        easiest = np.argmin((roots[1:] + roots[:-1]) / widths)
        return places[easiest] + widths[easiest] * rng.uniform(0.4, 0.6)


def _vertex(places: Array, heights: Array) -> float | None:
    """The bottom of the dip whose parabola goes lowest, if that is below the best."""
    vertices, bends = parabolas(places, heights)
    middle, moves = heights[1:-1], vertices - places[1:-1]
    lows = np.where(_dips(heights) & (np.abs(moves) > FINEST), middle - bends * moves**2, np.inf)
    return vertices[lows.argmin()] if lows.min(initial=np.inf) < 0 else None


def _dips(heights: Array) -> NDArray[np.bool_]:
    return (heights[1:-1] < heights[:-2]) & (heights[1:-1] < heights[2:])


def _has_one_dip(profile: Profile) -> bool:
    heights = np.array([np.inf, *(height for _, height in sorted(profile.items())), np.inf])
    return len(profile) >= CONVINCING and _dips(heights).sum() <= 1
