"""Optimise expensive black-box functions with a surrogate-assisted memetic algorithm.

Names are imported on first use, so that the command line and worker processes start quickly.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from samea import plot as plot
    from samea import surrogates as surrogates
    from samea.analysis.comparison import compare_surrogates as compare_surrogates
    from samea.analysis.explanation import explain as explain
    from samea.analysis.report import write_report as write_report
    from samea.analysis.summary import summarize as summarize
    from samea.errors import BadQuestion as BadQuestion
    from samea.errors import BadReturn as BadReturn
    from samea.errors import EvaluationFailed as EvaluationFailed
    from samea.errors import FunctionChanged as FunctionChanged
    from samea.errors import Interrupted as Interrupted
    from samea.errors import JournalError as JournalError
    from samea.errors import SameaError as SameaError
    from samea.errors import WorkersLost as WorkersLost
    from samea.evaluation.command.program import Command as Command
    from samea.integrations.optuna.sampler import OptunaSampler as OptunaSampler
    from samea.integrations.scipy import scipy_method as scipy_method
    from samea.optimizer import Optimizer as Optimizer
    from samea.problem.least_squares import LeastSquares as LeastSquares
    from samea.problem.variables import Choice as Choice
    from samea.problem.variables import Integer as Integer
    from samea.problem.variables import Real as Real
    from samea.result import Result as Result
    from samea.run.optimize import optimize as optimize
    from samea.search.strategies import Auto as Auto
    from samea.search.strategies import Memetic as Memetic
    from samea.storage.journal.reader import load as load
    from samea.trials.trial import Outcome as Outcome
    from samea.trials.trial import Trial as Trial

_HOMES = {
    "Auto": "search.strategies",
    "BadQuestion": "errors",
    "BadReturn": "errors",
    "Choice": "problem.variables",
    "Command": "evaluation.command.program",
    "EvaluationFailed": "errors",
    "FunctionChanged": "errors",
    "Integer": "problem.variables",
    "Interrupted": "errors",
    "JournalError": "errors",
    "LeastSquares": "problem.least_squares",
    "Memetic": "search.strategies",
    "Optimizer": "optimizer",
    "Outcome": "trials.trial",
    "Real": "problem.variables",
    "Result": "result",
    "SameaError": "errors",
    "Trial": "trials.trial",
    "WorkersLost": "errors",
    "compare_surrogates": "analysis.comparison",
    "explain": "analysis.explanation",
    "load": "storage.journal.reader",
    "optimize": "run.optimize",
    "scipy_method": "integrations.scipy",
    "summarize": "analysis.summary",
    "write_report": "analysis.report",
}
# These need an extra, so `import *` and the tools that go by `dir` must not touch them.
_OPTIONAL = {"OptunaSampler": "integrations.optuna.sampler"}
_MODULES = ["plot", "surrogates"]

__all__ = [*_HOMES, *_MODULES]
__version__ = "0.1.0"


def __getattr__(name: str) -> Any:
    if name in _MODULES:
        return import_module(f"samea.{name}")
    if home := (_HOMES | _OPTIONAL).get(name):
        return getattr(import_module(f"samea.{home}"), name)
    raise AttributeError(f"module 'samea' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
