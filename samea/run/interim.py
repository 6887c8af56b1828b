"""The answer so far, for those who want it after every trial: the callback and the target."""

from samea.trials.answer import Answer, answer, exact_answer
from samea.trials.ledger import Ledger

# Judging noise costs more the longer the run, so it is done again only when the run has grown by this factor.
GROWTH = 1.02


class Interim:
    """An exact answer is always the latest. An estimate under noise may leave out the last 2% of the trials."""

    def __init__(self) -> None:
        self._last: Answer | None = None
        self._due = 0.0

    def __call__(self, ledger: Ledger) -> Answer | None:
        best = ledger.best
        last = self._last
        count = len(ledger.history)
        if not (best and last and last.trial.told) or count >= self._due or best.feasible != last.trial.feasible:
            self._last = answer(ledger)
            self._due = count * GROWTH
        elif last.stderr is None:
            self._last = exact_answer(ledger, best)
        return self._last
