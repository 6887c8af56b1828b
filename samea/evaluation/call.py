"""One call of the function, wherever it runs."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from samea.trials.trial import Report


@dataclass(frozen=True)
class Call:
    """The function with its extra arguments. An exception becomes a failed report; a bad return is raised."""

    f: Callable[..., Any]
    args: tuple[Any, ...] = ()

    def __call__(self, x: Any) -> Report:
        start = time.perf_counter()
        try:
            returned = self.f(x, *self.args)
        except Exception as error:
            return Report.of(error, time.perf_counter() - start)
        return Report.of(returned, time.perf_counter() - start)
