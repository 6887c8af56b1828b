"""`optimize`: the one loop that joins ask, the function and tell."""

import time
from collections.abc import Callable
from typing import Any

from samea.optimizer import Optimizer
from samea.result import Result


def optimize(f: Callable[..., Any], bounds: Any, *, progress: bool | None = None, **options: Any) -> Result:
    optimizer = Optimizer(bounds, **options)
    while len(optimizer.ledger.history) < optimizer.budget and (trials := optimizer.ask()):
        start = time.perf_counter()
        try:
            returned = f(trials[0].x)
        except Exception as error:
            returned = error
        optimizer.tell(trials[0], returned, seconds=time.perf_counter() - start)
    return optimizer.result("The budget is spent.")
