"""A global search along one variable at a time, for functions that are sums of one term per variable.

Along each, it takes turns between parabolas through a dip and splitting the interval that most easily hides a better
point, after Baudiš and Pošík's Brent-STEP. It works on the continuous variables, and first tests that they act apart.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from samea.search.lineage import Lineage
from samea.search.modelling.neighbors import ROUNDING
from samea.search.modelling.parabolas import parabolas
from samea.search.protocol import Proposal, Search
from samea.support.arrays import Array

ORIGIN = "one-gene"
# The loss at each place tried along one variable, but for a constant.
Profile = dict[float, float]


@dataclass(frozen=True)
class CoordinateTuning:
    first_turn: float = 60.0
    """In proposals per variable. It must end, since what looks like a sum may not be."""
    earliest: int = 20
    """The test is not worth its cost in a shorter descent."""
    test_move: float = 0.2
    additive: float = 1e-3
    """Effects add up if, over moves of about `test_move`, their sum is right to this share."""
    patience: int = 16
    """The search is done after so many sweeps without a gain."""
    convincing: int = 7
    """So many points on a line, with a single dip among them, are taken to mean that it has no other."""
    worthwhile: float = 1e-2
    """A better point is one lower by this share of the line's median height."""
    end: float = 0.15
    """A line has been seen to its ends when it has a point within this of each."""
    finest: float = 1e-7
    """Finer steps are left to the other searches."""


class CoordinateSearch:
    def __init__(self, lineage: Lineage, tuning: CoordinateTuning) -> None:
        self.lineage = lineage
        self.tuning = tuning
        self.genes: list[int] = np.flatnonzero(lineage.ledger.space.continuous).tolist()
        self.profiles: dict[int, Profile] = {gene: {} for gene in self.genes}
        self.additive: bool | None = None
        self.sweeps = 0
        self.idle_sweeps = 0
        self.done = False
        self.spent = False
        """It has been done once, so no other descent need try."""
        self.was_under_way = False
        if lineage.clock:
            self._recall()

    def resume(self) -> None:
        self.idle_sweeps = 0
        self.done = self.additive is False

    def step(self) -> Search[None]:
        if self.additive is None:  # Interactions can cancel by chance, but hardly twice.
            self.additive = (yield from self._adds_up()) and (yield from self._adds_up())
            self.spent = not self.additive
            self.resume()
            return
        before = self.lineage.best
        self.sweeps += 1
        explore = self.sweeps < self.tuning.convincing - 2 or self.sweeps % 2 == 0
        yield [self._vary(gene, explore) for gene in self.genes]
        self.idle_sweeps = self.idle_sweeps + 1 if self.lineage.best is before else 0
        self.done = self.idle_sweeps >= self.tuning.patience or all(map(self._has_one_dip, self.profiles.values()))
        self.spent |= self.done

    def spare(self) -> Search[None]:
        yield from self._vary(self.lineage.rng.choice(self.genes), explore=True)

    def _recall(self) -> None:
        """Take up the lines of an earlier search: the trials that differ in one gene from the best before them."""
        trials = [trial for trial in self.lineage.archive.trials if trial.feasible]
        recalled = []
        base = next(iter(trials), self.lineage.best)
        for trial in trials:
            moved = np.flatnonzero(np.abs(trial.point - base.point) > ROUNDING)
            recalled.append(len(moved) == 1 and moved[0] in self.profiles)
            if recalled[-1]:
                profile = self.profiles[moved[0]]
                level = _level(profile, base.point[moved[0]])
                profile[trial.point[moved[0]]] = level + (trial.loss - base.loss)
            if trial.loss < base.loss:
                base = trial
        sweeps = sum(recalled) // len(self.genes)
        self.was_under_way = sweeps > self.tuning.convincing and all(recalled[-len(self.genes) // 2 :])

    def _adds_up(self) -> Search[bool]:
        """Whether moving two random halves of the variables together has the sum of their separate effects."""
        base, rng = self.lineage.best, self.lineage.rng
        moves = np.zeros((2, len(base.point)))
        for move, half in zip(moves, np.array_split(rng.permutation(self.genes), 2)):
            move[half] = rng.uniform(0.5, 1.5, len(half)) * rng.choice([-1, 1], len(half)) * self.tuning.test_move
        moves[np.abs(base.point + moves - 0.5) > 0.5] *= -1
        points = base.point + np.vstack([moves, moves.sum(axis=0)])
        trials = yield [self.lineage.evaluate(Proposal(point, "additivity")) for point in points]
        first, second, both = (trial.loss - base.loss for trial in trials)
        return bool(abs(both - first - second) < self.tuning.additive * (abs(first) + abs(second)) < np.inf)

    def _vary(self, gene: int, explore: bool) -> Search[None]:
        base, profile = self.lineage.best, self.profiles[gene]
        if profile and _place(profile, base.point[gene]) is None:
            yield from self._relevel(gene)
            return
        level = _level(profile, base.point[gene])
        places, heights = np.array(sorted(profile.items())).T
        point = base.point.copy()
        if heights.min() < level:  # A gain made side by side with another, which came back first.
            point[gene] = places[heights.argmin()]
        else:
            vertex = None if explore else self._vertex(places, heights - level)
            point[gene] = self._gap(places, heights - level) if vertex is None else vertex
        trial = yield from self.lineage.evaluate(Proposal(point, ORIGIN))
        worse = trial.failed or self.lineage.archive.violation(trial) > self.lineage.archive.violation(base)
        profile[point[gene] if worse else trial.point[gene]] = (
            max(profile.values()) if worse else level + (trial.loss - base.loss)
        )

    def _relevel(self, gene: int) -> Search[None]:
        """Another search has moved the gene. A visit to the line's lowest place tells the height of the new one."""
        base, profile = self.lineage.best, self.profiles[gene]
        lowest = min(profile, key=profile.__getitem__)
        point = base.point.copy()
        point[gene] = lowest
        trial = yield from self.lineage.evaluate(Proposal(point, ORIGIN))
        change = base.loss - trial.loss if trial.feasible else 0.0
        profile[base.point[gene]] = profile[lowest] + change

    def _gap(self, places: Array, heights: Array) -> float:
        """A place in the interval where a better point would need the least curvature."""
        rng, end = self.lineage.rng, self.tuning.end
        if places[0] > end or places[-1] < 1 - end:
            inset = end * rng.uniform(0.15, 0.8)
            return inset if places[0] > end else 1 - inset
        roots = np.sqrt(heights + self.tuning.worthwhile * np.sort(heights)[len(heights) // 2] + 1e-300)
        widths = places[1:] - places[:-1]
        easiest = np.argmin((roots[1:] + roots[:-1]) / widths)
        return places[easiest] + widths[easiest] * rng.uniform(0.4, 0.6)

    def _vertex(self, places: Array, heights: Array) -> float | None:
        """The bottom of the dip whose parabola goes lowest, if that is below the best."""
        vertices, bends = parabolas(places, heights)
        moves = vertices - places[1:-1]
        worth_a_step = _dips(heights) & (np.abs(moves) > self.tuning.finest)
        lows = np.where(worth_a_step, heights[1:-1] - bends * moves**2, np.inf)
        return vertices[lows.argmin()] if lows.min(initial=np.inf) < 0 else None

    def _has_one_dip(self, profile: Profile) -> bool:
        heights = np.array([np.inf, *(height for _, height in sorted(profile.items())), np.inf])
        return len(profile) >= self.tuning.convincing and _dips(heights).sum() <= 1


def _place(profile: Profile, place: float) -> float | None:
    """The one in the profile that is the same but for rounding."""
    return next((each for each in profile if abs(each - place) <= ROUNDING), None)


def _level(profile: Profile, place: float) -> float:
    """The height where the best trial stands. A line whose heights cannot be related to it starts anew."""
    if (known := _place(profile, place)) is None:
        profile.clear()
        return profile.setdefault(place, 0.0)
    return profile[known]


def _dips(heights: Array) -> NDArray[np.bool_]:
    return (heights[1:-1] < heights[:-2]) & (heights[1:-1] < heights[2:])
