"""Runs whose features are all drawn at random, and the promises that every such run must keep."""

import math
import random
import threading
import zlib
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import numpy as np
import pytest
from scipy.optimize import LinearConstraint, NonlinearConstraint

import samea
from samea import Choice, Integer, Real

SMOOTH = [Real(-1, 1), Real(0.3, 0.9), Real(0, 1e-9), Real(-1e9, 1e9), Real(1e6, 1e6 + 1), Real(1e-5, 0.1, log=True)]
STEPPED = [Real(0.1, 0.75, step=0.1), Integer(0, 1), Integer(-2, 2), Integer(1, 1000, log=True), Integer(0, 10**9)]
CHOICES = [Choice(["a", "b"]), Choice([(8, 8), None, "off", 2.5]), Choice(list("abcdefg"))]
FIXED = [Real(2, 2), Integer(3, 3), Choice(["only"])]
MODELS = ["gp", "rbf", "pr", "elm", "gppr", "gppr+pr", "quadratic", "svr", "kriging"]
# Each takes the offsets from the optimum, as shares of the ranges.
LANDSCAPES = {
    "bowl": lambda d: d @ d,
    "cone": lambda d: np.abs(d).sum(),
    "slope": lambda d: d.sum(),
    "first only": lambda d: d[0] ** 2,
    "constant": lambda d: 0.0,
    "plateau": lambda d: min(d @ d, 0.05),
    "stairs": lambda d: np.floor(8 * np.abs(d)).sum(),
    "rugged": lambda d: d @ d - np.cos(30 * d).sum(),
    "steep": lambda d: math.exp(50 * (d @ d)),
    "penalty": lambda d: np.finfo(float).max if d[0] > 0.1 else d @ d,
    "pit": lambda d: -1e300 if d[0] > 0.1 else d @ d,
}
SIMULATED = [
    lambda d: d[0] + 0.1,
    lambda d: 1e9 * (0.05 - d @ d),
    lambda d: 1e-9 * (d @ d - 0.01),
    lambda d: 1 + d @ d,
    lambda d: 0.0,
    lambda d: float(d[-1] > 0),
    lambda d: 1e300 if d[-1] < -0.1 else -1,
]


def share(variable, value):
    """Where a value lies in its range. It fails on one that the variable cannot take."""
    if isinstance(variable, Choice):
        return variable.options.index(value) / len(variable.options)
    assert variable.low <= value <= variable.high
    assert not variable.step or abs(math.remainder((value - variable.low) / variable.step, 1)) < 1e-9
    return (value - variable.low) / (variable.high - variable.low or 1)


def values(x):
    return tuple(x.values() if isinstance(x, dict) else x)


class Crossing:
    def __init__(self, seed, most=40):
        rng = self.rng = random.Random(seed)
        kinds = rng.choice([SMOOTH, SMOOTH, STEPPED + CHOICES, SMOOTH + STEPPED + CHOICES + FIXED])
        self.variables = rng.choices(kinds, k=rng.choice([1, 2, 2, 3, 5, 9]))
        self.named, self.anchor = rng.random() < 0.5, self.draw()
        self.optimum = np.array([rng.choice([0, 1, rng.random(), rng.random()]) for _ in self.variables])
        self.landscape, self.scale = rng.choice(list(LANDSCAPES)), rng.choice([1, 1, 1e-200, 1e-12, -1])
        self.simulated = rng.choices(SIMULATED, k=rng.choice([0, 0, 0, 1, 3]))
        self.failing, self.noise = rng.choice([None, None, "region", "scattered"]), rng.choice([0, 0, 0, 0.1])
        self.budget, self.calls, self.returned, self.lock = rng.randint(1, most), [], [], threading.Lock()
        self.interrupts, self.cheap = set(), []
        self.noisy = rng.random() < (0.8 if self.noise else 0.05)
        self.options = {
            "bounds": self.x(self.variables),
            "strategy": self.strategy(),
            "seed": seed,
            "maximize": rng.random() < 0.3,
            "noisy": self.noisy,
            "constraints": [self.constraint() for _ in range(rng.choice([0, 0, 0, 1, 2]))],
        }
        self.options["x0"] = self.x(self.anchor) if self.cheap or rng.random() < 0.2 else None
        points = [self.draw() for _ in range(rng.choice([0, 0, 1, 15]))]
        self.options["known"] = (list(map(self.x, points)), list(map(self.outcome, points))) if points else None

    def x(self, entries):
        return {f"v{index}": entry for index, entry in enumerate(entries)} if self.named else list(entries)

    def draw(self):
        return [each.value(each.decode([self.rng.random() for _ in range(each.width)])) for each in self.variables]

    def shares(self, x):
        return np.array(list(map(share, self.variables, values(x))))

    def strategy(self):
        name = "ga" if self.noisy else self.rng.choice(["ga", "ma", f"msama-{self.rng.choice(MODELS)}"])
        return "auto" if self.rng.random() < 0.65 else {"name": name, "population": self.rng.choice([4, 10])}

    def constraint(self):
        """One that the anchor meets."""
        rng, kind = self.rng, self.rng.choice(["plane", "side", "ball"])
        if kind == "ball":
            centre, radius = self.shares(self.anchor), rng.choice([0.01, 0.5])
            self.cheap.append(lambda x: np.linalg.norm(self.shares(x) - centre) <= radius)
            return NonlinearConstraint(lambda x: np.linalg.norm(self.shares(x) - centre), -np.inf, radius)
        spans = [each.high - each.low if isinstance(each, Real) else 0 for each in self.variables]
        if kind == "plane":  # On a fine lattice, an equality is a puzzle that takes seconds a point.
            spans = [span * (not 100 < each.size < math.inf) for span, each in zip(spans, self.variables)]
        weights = [span and rng.choice([-1, 0, 1, 2]) / span for span in spans]

        def total(x):
            return sum(weight * value for weight, value in zip(weights, values(x)) if weight)

        high = total(self.anchor) + (kind == "side") * 0.1
        low = high if kind == "plane" else -np.inf
        self.cheap.append(lambda x: low - 1e-8 <= total(x) <= high + 1e-8)
        return LinearConstraint([weights], low, high)

    def outcome(self, x):
        offsets = self.shares(x) - self.optimum
        scattered = zlib.crc32(offsets.tobytes()) % 3 == 0
        if {"region": offsets[-1] > 0.05, "scattered": scattered}.get(self.failing):
            return None
        value = self.scale * (LANDSCAPES[self.landscape](offsets) + self.rng.gauss(0, self.noise))
        return samea.Outcome(value, [each(offsets) for each in self.simulated])

    def __call__(self, x):
        with self.lock:
            self.calls.append(values(x))
            if len(self.calls) in self.interrupts:
                raise KeyboardInterrupt
            self.returned.append((values(x), outcome := self.outcome(x)))
            return outcome

    def definition(self):
        return {}

    def by_optimize(self, journal):
        """Interrupted some times, and perhaps resumed with another strategy."""
        self.interrupts = {self.rng.randint(1, self.budget) for _ in range(self.rng.choice([0, 1, 3]))}
        options = {"max_evals": self.budget, "journal": journal, "max_failures": 10**6}
        options["batch"], self.threads = self.rng.choice([None, None, 3, 8]), self.rng.choice([0, 0, 3])
        while True:
            with suppress(samea.Interrupted), ThreadPoolExecutor(self.threads or 1) as pool:
                return samea.optimize(self, **self.options, **options, workers=pool if self.threads else 1)
            self.options["strategy"] = self.rng.choice([self.options["strategy"], self.strategy()])

    def by_hand(self, journal):
        """Asked in bunches and told in any order, over several sittings."""
        self.threads = 0
        while True:
            with samea.Optimizer(**self.options, max_evals=self.budget, journal=journal) as optimizer:
                while self.rng.random() > 2 / (self.budget + 2):
                    optimizer.ask(self.rng.choice([0, 1, 1, 7]) or int(not optimizer.pending))
                    if not (pending := optimizer.pending):
                        return optimizer.result()
                    for trial in self.rng.sample(pending, self.rng.randint(1, len(pending))):
                        optimizer.tell(trial.id, self(trial.x))

    def check(self, journal):
        result = self.rng.choice([self.by_optimize, self.by_optimize, self.by_hand])(journal)
        self.check_calls(result)
        self.check_answer(result)
        loaded = samea.load(journal)
        assert sorted((t.id, t.value, t.constraints) for t in loaded.history) == sorted(
            (t.id, t.value, t.constraints) for t in result.history
        )
        assert loaded.fun == result.fun or result.stderr is not None or not result.feasible
        assert str(samea.summarize(loaded))
        return result

    def check_calls(self, result):
        paid = [trial for trial in result.history if trial.origin != "known"]
        assert all(len(self.shares(x)) and holds(x) for x in self.calls for holds in [len, *self.cheap])
        assert len(paid) == result.nfev <= self.budget and not result.pending
        returned = Counter((x, outcome and outcome.value) for x, outcome in self.returned)
        recorded = Counter((values(trial.x), trial.value) for trial in paid)
        assert recorded <= returned
        repeats = (self.threads + 1) * len(self.interrupts) + 2 * bool(self.failing)
        assert (returned - recorded).total() <= repeats
        places = {values(trial.x) for trial in result.history}
        if not self.options["noisy"]:
            known = {values(trial.x) for trial in result.history if trial.origin == "known"}
            assert sum(trial.origin != "check" for trial in paid) == len(places - known)
        assert result.nfev == self.budget or self.cheap or len(places) == math.prod(v.size for v in self.variables)

    def check_answer(self, result):
        sign = -1 if self.options["maximize"] else 1
        ranks = [(trial.maxcv, sign * trial.value) for trial in result.history if not trial.failed]
        assert result.success == (min(ranks, default=[1])[0] == 0) or result.stderr is not None
        if ranks:
            assert result.best in result.history and values(result.best.x) == values(result.x)
            assert math.isfinite(result.fun) and result.maxcv >= min(ranks)[0]
            assert result.best is result.ranked()[0] or result.stderr is not None
        if result.success:
            assert sign * result.fun == min(ranks)[1] or ((self.noise or self.options["noisy"]) and result.stderr >= 0)


@pytest.mark.parametrize("seed", range(70))
def test_any_mix_of_features_keeps_the_promises(seed, tmp_path):
    Crossing(seed).check(tmp_path / "run.jsonl")
