"""The progress bar: the best value or the front's size, the failures and the time left."""

import sys
from contextlib import AbstractContextManager

from samea.engine import Engine
from samea.run.stopping import Stopping

LAYOUT = "{percentage:3.0f}%|{bar}| {n_fmt}/{total_fmt} [{elapsed}{postfix}]"


def watched() -> bool:
    """Whether there is a terminal or a notebook to show a bar in."""
    return "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())


class Progress:
    def __init__(self, engine: Engine, stopping: Stopping) -> None:
        from tqdm import tqdm

        self._engine = engine
        self._stopping = stopping
        self._before = engine.ledger.spent
        self._bar = tqdm(total=engine.budget, initial=self._before, bar_format=LAYOUT, miniters=1)
        self._bar.set_postfix_str(self._status())

    def update(self) -> None:
        self._bar.set_postfix_str(self._status(), refresh=False)
        self._bar.update(self._engine.ledger.spent - self._bar.n)

    def aside(self) -> AbstractContextManager[None]:
        """Takes the bar off the screen while something else is written."""
        return self._bar.external_write_mode(sys.stderr)

    def close(self) -> None:
        self._bar.close()

    def _status(self) -> str:
        return ", ".join(filter(None, [self._time_left(), self._best(), self._failed()]))

    def _time_left(self) -> str | None:
        if (spent := self._engine.ledger.spent) == self._before:
            return None
        pace = self._bar.format_dict["elapsed"] / (spent - self._before)
        seconds = min(pace * (self._bar.total - spent), self._stopping.seconds_left)
        return f"{self._bar.format_interval(max(seconds, 0))} left"

    def _best(self) -> str | None:
        best = self._engine.ledger.best
        if best and self._engine.ledger.goal.several:
            return self._front()
        name = "best draw" if self._engine.ledger.noisy else "best"
        return f"{name} {best.value:.6g}{'' if best.feasible else ' (infeasible)'}" if best else None

    def _front(self) -> str:
        ledger = self._engine.ledger
        if not ledger.front.trials:
            return "nothing feasible"
        return f"{len(ledger.front.trials)} on the front{' of draws' if ledger.noisy else ''}"

    def _failed(self) -> str | None:
        return f"{self._engine.ledger.failures} failed" if self._engine.ledger.failures else None
