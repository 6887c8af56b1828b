"""`load`: a journal's result."""

import os
from typing import Any

from samea.errors import JournalError
from samea.problem.question import Directions, Question
from samea.result import Result
from samea.storage.journal.collector import collector_paused
from samea.storage.journal.events import Start, Stop
from samea.storage.journal.file import read
from samea.storage.journal.past import Past
from samea.storage.journal.spelling import Spelling, space_of
from samea.storage.journal.transcript import Transcript
from samea.support import options
from samea.trials.ledger import Ledger


@collector_paused()
def load(
    path: str | os.PathLike[str], *, objective: Any = None, subject_to: Any = None, maximize: Any = None
) -> Result:
    """The result of the run in a journal, which may still be going. No code of the run is needed, and none is run.

    An option of a `Choice` that is no string, number, truth value or None appears as its label. `objective`,
    `subject_to` and `maximize` take the place of the journal's own, which stays as it is.
    """
    file = options.path("path", path)
    past = Past(file, read(file))
    if not past.records:
        raise JournalError(f"The journal {file} is empty: no run has begun in it.")
    start = past.every(Start)[-1]
    last = past.last
    space = space_of(start)
    message = last.message if isinstance(last, Stop) else "The run is still going, or was killed."
    recorded = past.question()
    question = Question.of(
        recorded.objective if objective is None else objective,
        recorded.subject_to if subject_to is None else subject_to,
    )
    maximize = _recorded_directions(question, recorded, start.maximize) if maximize is None else maximize
    ledger = Ledger(space, maximize, bool(start.noisy), question=question)
    ledger.barred = past.barred()
    return Result.of(Transcript(past, Spelling(space), ledger, only_reading=True).fill(), start.seed, message)


def _recorded_directions(question: Question, recorded: Question, maximize: Directions) -> Directions:
    """Where the run's objectives had different directions, each keeps its own."""
    if not isinstance(maximize, tuple) or question.objective == recorded.objective:
        return maximize
    if len(set(maximize)) == 1:
        return maximize[0]
    by_objective = dict(zip(recorded.objectives, maximize))
    if not all(objective in by_objective for objective in question.objectives):
        raise ValueError("the journal's objectives have different directions, so say by maximize which the new has")
    return tuple(by_objective[objective] for objective in question.objectives)
