"""samea and its peers behind one call, each with the key under which its runs are kept."""

import ast
import hashlib
import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

import samea
from benchmarks import peers
from benchmarks.problem import Function
from samea.support.arrays import Array

# Parts of the package that cannot change which points a serial run evaluates.
EDGES = {"__main__", "analysis", "cli", "evaluation", "integrations", "plot", "run", "storage", "support", "tables"}


@dataclass(frozen=True)
class Solver:
    """`solve(function, bounds, budget, seed)`. Unless it `reads_budget`, a long run also serves as a short one."""

    name: str
    key: str
    solve: Callable[[Function, Array, int, int], object]
    package: str = "samea"
    reads_budget: bool = False
    slow: bool = False

    def obstacle(self) -> str | None:
        """Why this solver cannot run in this environment, if it cannot."""
        if self.package == "nevergrad" and np.lib.NumpyVersion(np.__version__) >= "2.3.0":
            return "it needs nevergrad with NumPy below 2.3, in an environment of its own (see docs/benchmarks.md)"
        if find_spec(self.package) is None:
            return f"{self.package} is not installed (see docs/benchmarks.md)"
        return None


def _peer(key: str, name: str, run: Callable[[peers.Task], None], package: str, **traits: bool) -> Solver:
    return Solver(name, key, partial(peers.solve, run), package, **traits)


PEERS = {
    peer.key: peer
    for peer in [
        _peer("slsqp", "SLSQP", peers.slsqp, "scipy"),
        _peer("lq-cma", "lq-CMA-ES", peers.lq_cma, "cma"),
        _peer("slsqp+lq", "SLSQP, then lq-CMA-ES", peers.slsqp_then_lq_cma, "cma"),
        _peer("ipop-cma", "IPOP-CMA-ES", peers.ipop_cma, "cma"),
        _peer("annealing", "Dual annealing", peers.dual_annealing, "scipy"),
        _peer("cobyqa", "COBYQA", peers.cobyqa, "scipy", slow=True),
        _peer("pybads", "PyBADS", peers.pybads, "pybads", slow=True),
        _peer("dycors", "pySOT DYCORS", peers.dycors, "pySOT", slow=True, reads_budget=True),
        _peer("ngioh", "Nevergrad NgIohTuned", peers.ngioh_tuned, "nevergrad", slow=True, reads_budget=True),
    ]
}


def source_digest(package: Path) -> str:
    """A digest of the code that decides where samea searches. Comments and layout do not count."""
    files = sorted(package.rglob("*.py"))
    searching = [file for file in files if file.relative_to(package).parts[0].removesuffix(".py") not in EDGES]
    return _digest("".join(ast.unparse(ast.parse(file.read_bytes())) for file in searching))


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:12]


def _optimize(strategy: str | Mapping[str, Any], function: Function, bounds: Array, budget: int, seed: int) -> None:
    samea.optimize(function, bounds, max_evals=budget, seed=seed, strategy=strategy, progress=False)


def samea_solver(strategy: str | Mapping[str, Any] = "auto") -> Solver:
    """samea with a strategy's name or mapping. Its runs are made again when its source changes."""
    settings = strategy if isinstance(strategy, str) else json.dumps(strategy, sort_keys=True)
    key = f"samea/{source_digest(Path(samea.__file__).parent)}-{_digest(settings)}"
    return Solver(f"samea {settings}", key, partial(_optimize, strategy), reads_budget=strategy != "auto")


def solver_named(text: str) -> Solver:
    """A peer's key, the name of one of samea's strategies, or a strategy as a JSON mapping."""
    return PEERS.get(text) or samea_solver(json.loads(text) if text.lstrip().startswith("{") else text)
