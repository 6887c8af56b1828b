"""`load`: a journal's result."""

import os

from samea.errors import JournalError
from samea.result import Result
from samea.storage.journal.collector import collector_paused
from samea.storage.journal.file import read
from samea.storage.journal.past import Past
from samea.storage.journal.problem import space_of
from samea.storage.journal.records import Start, Stop
from samea.support import options
from samea.trials.ledger import Ledger


@collector_paused()
def load(path: str | os.PathLike[str]) -> Result:
    """The result of the run in a journal, which may still be going. No code of the run is needed, and none is run.

    An option of a `Choice` that is no string, number, truth value or None appears as its label.
    """
    file = options.path("path", path)
    past = Past(file, read(file))
    if not past.records:
        raise JournalError(f"The journal {file} is empty: no run has begun in it.")
    start, last = past.every(Start)[-1], past.last
    space = space_of(start)
    message = last.message if isinstance(last, Stop) else "The run is still going, or was killed."
    return Result.of(past.fill(Ledger(space, start.maximize, bool(start.noisy)), space), start.seed, message)
