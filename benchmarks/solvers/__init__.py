"""samea and its peers behind one call."""

import json
from dataclasses import replace

from benchmarks.solvers.ours import samea_solver
from benchmarks.solvers.peers import PEERS
from benchmarks.solvers.solver import Solver

__all__ = ["PEERS", "VALUE_ALONE", "Solver", "samea_solver", "solver_named"]

VALUE_ALONE = "value:"


def solver_named(text: str, *, outputs: bool = False, batch: int | None = None, tag: str | None = None) -> Solver:
    """A peer's key, the name of one of samea's strategies, or a strategy as a JSON mapping.

    A strategy written after `VALUE_ALONE` never sees outputs.
    """
    if text in PEERS:
        return PEERS[text]
    if text.startswith(VALUE_ALONE):
        solver = solver_named(text.removeprefix(VALUE_ALONE), batch=batch, tag=tag)
        return replace(solver, name=f"{solver.name}, on the value alone")
    strategy = json.loads(text) if text.lstrip().startswith("{") else text
    return samea_solver(strategy, outputs=outputs, batch=batch, tag=tag)
