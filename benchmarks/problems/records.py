"""The best values known where there is no known optimum, and the targets that follow from them."""

import json
from dataclasses import asdict, dataclass, replace
from functools import cache
from pathlib import Path

import numpy as np

from benchmarks.problems import least_squares, real
from samea.support.arrays import Array

RECORDS = Path(__file__).with_suffix(".json")
SIMULATIONS = real.SIMULATIONS | least_squares.SIMULATIONS

# Targets, as shares of the distance from the best value known up to a small random design's.
REAL_SHARES = np.logspace(0, -4, 41)
LEAST_SQUARES_SHARES = np.logspace(0, -10, 51)
CAMPAIGN_SHARES = np.logspace(0, -2, 21)
NEGLIGIBLE = 0.01  # Of the last target's distance from the record.


def target_shares(name: str) -> Array:
    if name in least_squares.SIMULATIONS:
        return LEAST_SQUARES_SHARES
    return REAL_SHARES if name in real.SIMULATIONS else CAMPAIGN_SHARES


@dataclass(frozen=True)
class Record:
    """`typical` is what a small random design reaches. `point` is the best one that `find_records` met."""

    best: float
    typical: float
    point: list[float]

    def at(self, shares: Array) -> Array:
        return self.best + shares * (self.typical - self.best)

    def is_beaten_by(self, value: float, name: str) -> bool:
        return value < self.at(-NEGLIGIBLE * target_shares(name)[-1])


@cache
def records() -> dict[str, Record]:
    return {name: Record(**fields) for name, fields in json.loads(RECORDS.read_text()).items()}


def targets(name: str) -> Array:
    return records()[name].at(target_shares(name))


def store(name: str, record: Record) -> None:
    records()[name] = record
    lines = [f'  "{name}": {json.dumps(asdict(record))}' for name, record in sorted(records().items())]
    RECORDS.write_text("{\n" + ",\n".join(lines) + "\n}\n")


def lower_record(name: str, value: float) -> None:
    """Keep a value that beats a problem's record, so that all runs are scored against it from now on."""
    record = records().get(name)
    if record and record.is_beaten_by(value, name):
        store(name, replace(record, best=value))
