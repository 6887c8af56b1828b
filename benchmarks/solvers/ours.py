"""samea as a solver, and the key under which its runs are kept."""

import ast
import hashlib
import json
import os
from collections.abc import Mapping
from functools import cache, partial
from pathlib import Path
from typing import Any

import samea
from benchmarks.meter import Meter
from benchmarks.solvers.solver import Solver

Strategy = str | Mapping[str, Any]

SEARCHING = ("search", "surrogates")  # The folders that decide which points a run evaluates.
TAG_VARIABLE = "SAMEA_BENCH_TAG"


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:12]


def source_digest(package: Path) -> str:
    """A digest of the code that decides where samea searches. Comments and layout do not count."""
    files = sorted(file for folder in SEARCHING for file in (package / folder).rglob("*.py"))
    return _digest("".join(ast.unparse(ast.parse(file.read_bytes())) for file in files))


@cache
def _installed_digest() -> str:
    return source_digest(Path(samea.__file__).parent)


def version(tag: str | None = None) -> str:
    """What samea's runs are kept under: a tag, which outlasts edits, or else the digest of its source."""
    return tag or os.environ.get(TAG_VARIABLE) or _installed_digest()


def _question(meter: Meter, outputs: bool) -> tuple[Any, dict[str, Any]]:
    """The function to give samea, and the options that go with it."""
    problem = meter.problem
    if outputs:
        return meter.outputs, {"objective": samea.LeastSquares() if problem.is_least_squares else problem.formula}
    if problem.objectives:
        positions = list(range(len(problem.objectives(problem.lower)[0])))
        return lambda x: samea.Outcome(*meter.objectives(x)), {"objective": positions}
    if problem.constraints:
        return lambda x: samea.Outcome(*meter.constrained(x)), {}
    return meter.value, {}


def _optimize(strategy: Strategy, outputs: bool, batch: int | None, meter: Meter, seed: int) -> Any:
    """A batch run is the same on any number of workers, so one process can measure it."""
    problem = meter.problem
    function, options = _question(meter, outputs)
    if (batch := batch or problem.batch) > 1:
        options["batch"] = batch
    options |= {"strategy": strategy, "max_evals": meter.budget, "seed": seed, "noisy": problem.noisy}
    return samea.optimize(function, problem.variables or problem.bounds, progress=False, **options).x


def samea_solver(
    strategy: Strategy = "auto", *, outputs: bool = False, batch: int | None = None, tag: str | None = None
) -> Solver:
    """samea with a strategy's name or mapping. With `outputs` it sees them and the formula, and not just the value."""
    settings = strategy if isinstance(strategy, str) else json.dumps(strategy, sort_keys=True)
    name = f"samea {settings}"
    key = f"samea/{version(tag)}-{_digest(settings)}"
    if outputs:
        key += "-outputs"
    if batch:
        name += f", {batch} at a time"
        key += f"-batch{batch}"
    is_auto = (strategy if isinstance(strategy, str) else strategy.get("name")) == "auto"
    return Solver(name, key, partial(_optimize, strategy, outputs, batch), reads_budget=not is_auto)
