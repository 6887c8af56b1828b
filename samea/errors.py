"""What samea raises in mid-run. Each carries the result so far, so that no paid evaluation is lost."""

from signal import Signals
from typing import Any


class SameaError(Exception):
    """The base of samea's own errors. `result` is the run so far, or None if it had not begun."""

    result: Any = None


class BadReturn(SameaError, TypeError):
    """The function returned something other than numbers, or not in the form of its earlier results."""


class BadQuestion(SameaError, ValueError):
    """`objective` or `subject_to` does not fit the outputs."""


class EvaluationFailed(SameaError, RuntimeError):
    """The run stopped because the function failed."""


class JournalError(SameaError, RuntimeError):
    """The journal cannot be read, written or resumed. The file is as it was."""


class FunctionChanged(JournalError):
    """The check call did not give what a journal or a known run has recorded, so `result` is of another function."""


class WorkersLost(SameaError, RuntimeError):
    """The workers can run no more trials. `crashed` says that a running trial may be the cause."""

    def __init__(self, message: str, crashed: bool = False) -> None:
        super().__init__(message)
        self.crashed = crashed


class Interrupted(KeyboardInterrupt):
    """The run was interrupted, by `signal`. `result` is the run so far."""

    result: Any = None

    def __init__(self, signal: Signals | None = None) -> None:
        super().__init__(signal or Signals.SIGINT)
        self.signal = Signals(self.args[0])

    def __str__(self) -> str:
        return f"{self.signal.name} stopped the run; the finished trials are in this exception's `result`"
