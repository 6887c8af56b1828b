"""`load`: a journal's result."""

import os
from typing import Any

from samea.errors import JournalError
from samea.problem.question import Question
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
    path: str | os.PathLike[str], *, objective: Any = None, subject_to: Any = None, maximize: bool | None = None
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
    maximize = start.maximize if maximize is None else options.flag("maximize", maximize)
    ledger = Ledger(space, maximize, bool(start.noisy), question=question)
    ledger.barred = past.barred()
    return Result.of(Transcript(past, Spelling(space), ledger, only_reading=True).fill(), start.seed, message)
