"""What `explain` costs at 20 variables: `python -m benchmarks.speed.explain --help`."""

import time
from collections.abc import Callable
from typing import Annotated, Any

import numpy as np
import typer

import samea
from benchmarks.report import markdown
from samea.support.arrays import Array

DIMENSION = 20
BOUNDS = [(-2, 2)] * DIMENSION
MIXING = np.random.default_rng(0).normal(size=(100, DIMENSION)) / DIMENSION**0.5
READINGS = np.tanh(MIXING @ np.linspace(-1, 1, DIMENSION)) + np.random.default_rng(1).normal(0, 0.02, len(MIXING))
# Trials are drawn round so many basins, at distances from 1e-6 to the whole box, as a run leaves them.
BASINS = 16


def wells(x: Array) -> float:
    return float(np.square(x**2 - 1).sum() + x @ np.linspace(0.01, 0.02, DIMENSION))


def limited_wells(x: Array) -> samea.Outcome:
    return samea.Outcome(wells(x), np.append(-1 - x[:5], MIXING[:25] @ x - 4))


CASES: dict[str, tuple[Callable[[Array], Any], dict[str, Any]]] = {
    "A value with many basins": (wells, {}),
    "The same with 30 constraints": (limited_wells, {}),
    "A fit to 100 readings": (lambda x: np.tanh(MIXING @ x), {"objective": samea.LeastSquares(READINGS)}),
}


def crowded_result(function: Callable[[Array], Any], options: dict[str, Any], trials: int) -> samea.Result:
    """Searching for so many trials would take far longer than explaining them."""
    rng = np.random.default_rng(0)
    centres = rng.choice([-1.0, 1.0], (BASINS, DIMENSION))
    centres[: BASINS // 2] = np.linspace(-1, 1, DIMENSION) if options else -1
    offsets = 10 ** rng.uniform(-6, 0.3, (trials, 1)) * rng.normal(size=(trials, DIMENSION))
    optimizer = samea.Optimizer(BOUNDS, **options)
    for x in np.clip(centres[rng.integers(BASINS, size=trials)] + offsets, -2, 2):
        optimizer.add(x, function(x))
    return optimizer.result()


def seconds(result: samea.Result) -> float:
    began = time.process_time()
    samea.explain(result)
    return time.process_time() - began


def main(trials: Annotated[int, typer.Option(min=30, help="Of the smaller run.")] = 2000) -> None:
    """Print the processor seconds for so many trials and for ten times as many, without the imports."""
    seconds(crowded_result(wells, {}, 30))
    sizes = (trials, 10 * trials)
    rows = [[name, *(f"{seconds(crowded_result(*case, size)):.1f}" for size in sizes)] for name, case in CASES.items()]
    typer.echo(markdown(["Run", *(f"{size:,} trials" for size in sizes)], rows))


if __name__ == "__main__":
    typer.run(main)
