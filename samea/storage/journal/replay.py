"""Rebuilds a search by running it again on the recorded results.

Nothing about the search is stored or compared: if today's search asks for the recorded points, it is the same one.
"""

import time
from collections.abc import Callable
from typing import TYPE_CHECKING

from samea.storage.journal.past import Past, enter
from samea.storage.journal.problem import Spelling
from samea.storage.journal.records import Ask, Known, Search
from samea.trials.ledger import X0, Ledger

if TYPE_CHECKING:
    from samea.search.scheduler import Scheduler

# Processor seconds that a replay may take, and after how many its pace is judged.
ALLOWED, PROBE = 20.0, 3.0


class Diverged(Exception):
    """The search cannot be rebuilt, for the reason given."""


def replay(
    past: Past, ledger: Ledger, spelling: Spelling, start: Callable[[Ledger, int, int], "Scheduler"]
) -> "Scheduler":
    """The last search of a journal as it stood. `start(ledger, budget, stream)` makes one; `ledger` is blank."""
    events = [event for _, event in past.events()]
    first, search = [(place, event) for place, event in enumerate(events) if isinstance(event, Search)][-1]
    if any(isinstance(event, Known) for event in events[first:]):
        raise Diverged("there are new known points")
    ledger.barred = past.barred()
    for event in events[:first]:
        enter(ledger, spelling.labelled, event)
    scheduler, began = start(ledger, search.budget, search.stream), time.thread_time()
    for done, event in enumerate(events[first:], start=1):
        if isinstance(event, Ask) and event.origin != X0:
            _ask_again(scheduler, spelling, event)
        elif trial := enter(ledger, spelling.labelled, event):
            scheduler.tell(trial)
        if (spent := time.thread_time() - began) > max(PROBE, ALLOWED * done / (len(events) - first)):
            raise Diverged(f"replaying it would take about {spent / done * (len(events) - first):.0f} s")
    past.rounded_off(ledger)
    return scheduler


def _ask_again(scheduler: "Scheduler", spelling: Spelling, recorded: Ask) -> None:
    scheduler.ledger.next_id = recorded.id
    trial = scheduler.ask()
    if trial is None or trial.design is None or spelling.x(trial.design) != recorded.x:
        raise Diverged(
            f"it parts from the journal at trial {recorded.id}, as it does with other settings, bounds, seed, "
            "release or processor"
        )
    trial.origin, trial.predicted = recorded.origin, recorded.predicted
