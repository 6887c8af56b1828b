"""What samea raises in mid-run. Each carries the result so far, so that no paid evaluation is lost."""

from typing import Any


class SameaError(Exception):
    """The base of samea's own errors. `result` is the run so far, or None if it had not begun."""

    result: Any = None


class BadReturn(SameaError, TypeError):
    """The function returned something that is neither a number nor an `Outcome`."""


class EvaluationFailed(SameaError, RuntimeError):
    """The run stopped because the function failed."""


class Interrupted(KeyboardInterrupt):
    """The run was interrupted. `result` is the run so far."""

    result: Any = None
