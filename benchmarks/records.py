"""The best values known on the real problems, and the instances and targets that follow from them."""

import json
from dataclasses import asdict, dataclass, replace
from functools import cache
from pathlib import Path

import numpy as np

from benchmarks.problem import Problem, instance_generator
from benchmarks.real import SIMULATIONS

RECORDS = Path(__file__).with_suffix(".json")
TARGET_SHARES = np.logspace(0, -4, 41)  # Of the distance from the best value known up to a small random design's.
TRIM = 0.2  # The most that an instance cuts from the room between a bound and the best point.
NEGLIGIBLE = 1e-6  # Of that same distance: a hundredth of the last target.


@dataclass(frozen=True)
class Record:
    """`typical` is what a small random design reaches. `point` is the best one that `find_records` met."""

    best: float
    typical: float
    point: list[float]

    def is_beaten_by(self, value: float) -> bool:
        return value < self.best - NEGLIGIBLE * (self.typical - self.best)


@cache
def records() -> dict[str, Record]:
    return {name: Record(**fields) for name, fields in json.loads(RECORDS.read_text()).items()}


def store(name: str, record: Record) -> None:
    records()[name] = record
    lines = [f'  "{name}": {json.dumps(asdict(record))}' for name, record in sorted(records().items())]
    RECORDS.write_text("{\n" + ",\n".join(lines) + "\n}\n")


def lower_record(name: str, value: float) -> None:
    """Keep a value that beats a real problem's record, so that all runs are scored against it from now on."""
    record = records().get(name)
    if record and record.is_beaten_by(value):
        store(name, replace(record, best=value))


def real_problem(name: str, instance: int) -> Problem:
    """Each instance trims the box differently, so that a solver with no randomness does not repeat one run."""
    (function, bounds), record = SIMULATIONS[name], records()[name]
    lower, upper = np.array(bounds, dtype=float).T
    place = (record.point - lower) / (upper - lower)
    room = np.floor(10 * np.array([place, 1 - place])) / 10  # In tenths, so that polishing the point moves no box.
    below, above = (upper - lower) * room * instance_generator(name, instance).uniform(0, TRIM, room.shape)
    targets = record.best + TARGET_SHARES * (record.typical - record.best)
    return Problem(name, function, lower + below, upper - above, targets)
