"""Rebuilds a search by running it again on the recorded results.

Nothing about the search is stored or compared: if today's search asks for the recorded points, it is the same one.
"""

import time
from collections.abc import Callable
from typing import TYPE_CHECKING

from samea.storage.journal.events import Ask, Search
from samea.storage.journal.past import Past
from samea.storage.journal.spelling import Spelling
from samea.storage.journal.transcript import Transcript
from samea.trials.ledger import Ledger
from samea.trials.trial import CHECK, X0

if TYPE_CHECKING:
    from samea.search.scheduler import Scheduler

# A replay's pace is judged once it has used this share of the time that it may take.
PROBE = 0.3

Starter = Callable[[Ledger, int, int], "Scheduler"]


class Diverged(Exception):
    """The search cannot be rebuilt, for the reason given."""


def replay(past: Past, ledger: Ledger, spelling: Spelling, start: Starter, seconds: float) -> "Scheduler":
    """The last search of a journal as it stood. `start(ledger, budget, stream)` makes one; `ledger` is blank."""
    if past.revised():
        raise Diverged("trials have been added, corrected or withdrawn")
    events = [event for _, event in past.events()]
    first, search = [(place, event) for place, event in enumerate(events) if isinstance(event, Search)][-1]
    transcript = Transcript(past, spelling, ledger)
    for event in events[:first]:
        transcript.enter(event)
    ledger.refresh()
    scheduler = start(ledger, search.budget, search.stream)
    began = time.thread_time()
    for done, event in enumerate(events[first:], start=1):
        if isinstance(event, Ask) and event.origin not in (X0, CHECK):
            _ask_again(scheduler, spelling, event)
        elif trial := transcript.enter(event):
            if trial.asked and not trial.informs:
                raise Diverged(f"trial {trial.id} was made far from where it was asked for")
            scheduler.tell(trial)
        _check_pace(time.thread_time() - began, done / (len(events) - first), seconds)
    transcript.finish()
    return scheduler


def _check_pace(spent: float, share_done: float, allowed: float) -> None:
    if spent > allowed * max(PROBE, share_done):
        raise Diverged(f"replaying it would take about {spent / share_done:.2g} s")


def _ask_again(scheduler: "Scheduler", spelling: Spelling, recorded: Ask) -> None:
    scheduler.ledger.next_id = recorded.id
    trial = scheduler.ask()
    if trial is None or trial.design is None or spelling.x(trial.design) != recorded.x:
        raise Diverged(
            f"it parts from the journal at trial {recorded.id}, as it does with another question, other settings, "
            "bounds, seed, release or processor"
        )
    trial.origin = recorded.origin
    trial.predicted = recorded.predicted
