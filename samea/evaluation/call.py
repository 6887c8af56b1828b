"""One call of the function, wherever it runs."""

import inspect
import time
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from subprocess import CalledProcessError
from typing import TYPE_CHECKING, Any

from samea.evaluation import shutdown
from samea.trials.trial import Report

if TYPE_CHECKING:
    from samea.problem.space import Space


class Program(ABC):
    """A function with more to say than a value, as an outside program has."""

    @abstractmethod
    def evaluate(self, x: Any, trial: int | None) -> Any:
        """One call, for the trial with this id."""

    @abstractmethod
    def bounds_as_written(self, space: "Space") -> Any:
        """Bounds whose variables take only values that reach the program unchanged."""

    @abstractmethod
    def question(self) -> dict[str, Any]:
        """The defaults for `objective` and `subject_to`."""


@dataclass(frozen=True)
class Call:
    """The function with its extra arguments. An exception becomes a failed report; a bad return is raised."""

    f: Callable[..., Any]
    args: tuple[Any, ...] = ()

    def __call__(self, x: Any, trial: int | None = None) -> Report:
        start = time.perf_counter()
        try:
            returned = self._evaluate(x, trial)
        except Exception as error:
            seconds = time.perf_counter() - start
            if isinstance(error, CalledProcessError) and shutdown.stopped(error.returncode):
                shutdown.wait(seconds)
            return Report.of(error, seconds)
        return Report.of(returned, time.perf_counter() - start)

    def _evaluate(self, x: Any, trial: int | None) -> Any:
        if isinstance(self.f, Program):
            return self.f.evaluate(x, trial)
        returned = self.f(x, *self.args)
        if not inspect.isawaitable(returned):
            return returned
        from samea.evaluation.coroutines import complete  # asyncio would slow every worker's start.

        return complete(returned)
