"""What is measured of one model on one case, and the running and keeping of those measurements."""

import os
import time
import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import cast

import numpy as np
import pandas as pd
from scipy.optimize import differential_evolution

from benchmarks.harness import Job, cache_folder, run_jobs
from benchmarks.papers.metamodels.design import FUNCTIONS, Case, Setting
from samea import surrogates
from samea.support.arrays import Array
from samea.surrogates import Surrogate

# Sections 4, 5 and 7: points to train on, to score by R², to score by ranking preservation, and to time.
TRAINING = 100
VALIDATION = 200
RANKING = 1000
TIMED = 100
# Section 5's DE/rand/1/bin.
POPULATION = 100
GENERATIONS = 100
CROSSOVER = 0.8
WEIGHT = 0.5

Measure = Callable[[Surrogate, Case], dict[str, float]]

sample = cache(Case.sample)


def accuracy(model: Surrogate, case: Case) -> dict[str, float]:
    """Experiments 1 to 4: R², ranking preservation, and the CPU time to fit and predict."""
    training, (X, y), (queries, values) = (sample(case, size) for size in (TRAINING, VALIDATION, RANKING))
    start = time.process_time()
    model.fit(*training).predict(X[:TIMED])
    return {
        "milliseconds": 1e3 * (time.process_time() - start),
        "r2": surrogates.r2(y, model.predict(X)),
        "rp": surrogates.ranking_preservation(values, model.predict(queries)),
    }


def suitability(model: Surrogate, case: Case) -> dict[str, float]:
    """Experiments 2 and 3: how far the model's minimum is from the function's, in place and in value."""
    function, reach, solution = FUNCTIONS[case.function]
    X, y = sample(case, TRAINING)
    best = evolve(model.fit(X, y), reach, case)
    diagonal = 2 * reach * case.dimension**0.5
    return {"distance": float(np.linalg.norm(best - solution)) / diagonal, "value": function(best) / float(y.mean())}


def evolve(model: Surrogate, reach: float, case: Case) -> Array:
    generator = np.random.default_rng(case.repeat)
    return differential_evolution(
        lambda population: model.estimate(population.T),
        [(-reach, reach)] * case.dimension,
        strategy="rand1bin",
        init=generator.uniform(-reach, reach, (POPULATION, case.dimension)),
        maxiter=GENERATIONS,
        mutation=WEIGHT,
        recombination=CROSSOVER,
        tol=0,
        polish=False,
        vectorized=True,
        updating="deferred",
        rng=generator,
    ).x


def locality(model: Surrogate, case: Case) -> dict[str, float]:
    """Experiment 5: the mean squared error, over the function's variance."""
    return {"error": 1 - model.fit(*sample(case, TRAINING)).score(*sample(case, VALIDATION))}


@cache
def source_digest() -> int:
    """Changes with the code that a measurement depends on."""
    here = Path(__file__)
    files = [*sorted(Path(surrogates.__file__).parent.glob("*.py")), here, here.with_name("design.py")]
    return zlib.crc32(b"".join(file.read_bytes() for file in files))


@dataclass(frozen=True, eq=False)
class Task:
    """One measure of several settings on one case, kept as a small table."""

    measure: Measure
    settings: Sequence[Setting]
    case: Case

    @property
    def path(self) -> Path:
        labels = zlib.crc32(repr([setting[:2] for setting in self.settings]).encode())
        stem = "-".join(map(str, (self.measure.__name__, *self.case, f"{labels:08x}")))
        return cache_folder() / f"metamodels-{source_digest():08x}" / f"{stem}.csv"

    def load(self) -> pd.DataFrame | None:
        return pd.read_csv(self.path) if self.path.exists() else None

    def execute(self) -> None:
        rows = [
            self.case._asdict()
            | {"family": family, "setting": label}
            | self.measure(surrogates.build(model, self.case.repeat), self.case)
            for family, label, model in self.settings
        ]
        self.path.parent.mkdir(parents=True, exist_ok=True)
        draft = self.path.with_suffix(f".{os.getpid()}")
        pd.DataFrame(rows).to_csv(draft, index=False)
        draft.replace(self.path)


def run(measure: Measure, settings: Sequence[Setting], cases: Sequence[Case], workers: int | None) -> pd.DataFrame:
    """A row for each setting and case. Only those not yet on disk are measured."""
    tasks = [Task(measure, settings, case) for case in cases]
    run_jobs(cast(list[Job], tasks), workers, measure.__name__)  # it needs only `path`, `load` and `execute`
    return pd.concat([task.load() for task in tasks], ignore_index=True)
