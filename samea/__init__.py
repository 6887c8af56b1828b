"""Optimise expensive black-box functions with a surrogate-assisted memetic algorithm.

Names are imported on first use, so that the command line and worker processes start quickly.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from samea import plot as plot
    from samea import surrogates as surrogates
    from samea.comparison import compare_surrogates as compare_surrogates
    from samea.errors import BadReturn as BadReturn
    from samea.errors import EvaluationFailed as EvaluationFailed
    from samea.errors import Interrupted as Interrupted
    from samea.errors import JournalError as JournalError
    from samea.errors import SameaError as SameaError
    from samea.errors import WorkersLost as WorkersLost
    from samea.evaluation.command import Command as Command
    from samea.integrations.scipy import scipy_method as scipy_method
    from samea.journal.reader import load as load
    from samea.optimizer import Optimizer as Optimizer
    from samea.report import write_report as write_report
    from samea.result import Result as Result
    from samea.run import optimize as optimize
    from samea.strategies import Auto as Auto
    from samea.strategies import Memetic as Memetic
    from samea.summary import summarize as summarize
    from samea.trial import Outcome as Outcome
    from samea.trial import Trial as Trial
    from samea.variables import Choice as Choice
    from samea.variables import Integer as Integer
    from samea.variables import Real as Real

_HOMES = {
    "Auto": "strategies",
    "BadReturn": "errors",
    "Choice": "variables",
    "Command": "evaluation.command",
    "EvaluationFailed": "errors",
    "Integer": "variables",
    "Interrupted": "errors",
    "JournalError": "errors",
    "Memetic": "strategies",
    "Optimizer": "optimizer",
    "Outcome": "trial",
    "Real": "variables",
    "Result": "result",
    "SameaError": "errors",
    "Trial": "trial",
    "WorkersLost": "errors",
    "compare_surrogates": "comparison",
    "load": "journal.reader",
    "optimize": "run",
    "scipy_method": "integrations.scipy",
    "summarize": "summary",
    "write_report": "report",
}
_MODULES = ["plot", "surrogates"]

__all__ = [*_HOMES, *_MODULES]
__version__ = "0.1.0"


def __getattr__(name: str) -> Any:
    if name in _MODULES:
        return import_module(f"samea.{name}")
    if name in _HOMES:
        return getattr(import_module(f"samea.{_HOMES[name]}"), name)
    raise AttributeError(f"module 'samea' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
