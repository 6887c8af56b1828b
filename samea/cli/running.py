"""`samea run`."""

import traceback
from pathlib import Path
from typing import Any

from samea.cli.exits import Code, leave
from samea.cli.problem import Problem
from samea.cli.viewing import print_summary
from samea.errors import FunctionChanged, Interrupted, SameaError
from samea.evaluation.command.program import CommandFailed
from samea.run.optimize import optimize


def run(file: Path, as_json: bool, **overrides: Any) -> None:
    problem = Problem(file)
    try:
        result = optimize(problem.function(), problem.bounds, **problem.options(**overrides))
    except Interrupted as interrupt:
        print_summary(interrupt.result, as_json)
        raise leave(128 + interrupt.signal, "interrupted. The same command goes on from here.") from None
    except FunctionChanged:  # The result so far is of the old function, so it is not shown.
        raise
    except Exception as error:
        if (so_far := getattr(error, "result", None)) is None:
            raise
        print_summary(so_far, as_json)
        if not isinstance(error, SameaError | CommandFailed):
            traceback.print_exception(error)
        raise leave(Code.STOPPED, error) from None
    print_summary(result, as_json)
    raise leave(0 if result.success else Code.NO_ANSWER)
