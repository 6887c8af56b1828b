"""From the user's arguments to a run's book: what can be refused is refused before the journal is touched."""

import math
import os
import secrets
from collections import Counter
from collections.abc import Hashable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from samea.problem import repair
from samea.problem.constraints import Constraints
from samea.problem.question import Question
from samea.problem.space import Design, Space
from samea.storage import known
from samea.storage.book import Book
from samea.storage.journal.takeover import Terms
from samea.storage.journal.writer import Journal
from samea.support import options
from samea.support.secrets import Secrets
from samea.support.storable import storable
from samea.trials.ledger import Ledger


@dataclass(frozen=True, kw_only=True)
class Settings:
    """The arguments of `Optimizer` as they were given, and two that `optimize` adds."""

    objective: Any
    subject_to: Any
    strategy: Any
    seed: int | None
    max_evals: int | None
    x0: Any
    known: Any
    assume: Mapping[str, Any] | None
    constraints: Any
    maximize: Any
    noisy: bool
    journal: str | os.PathLike[str] | None
    keep_trials: bool
    definition: dict[str, Any] | None
    lock_timeout: float = 0
    replay_seconds: float = 0.5
    """Processor time for replaying the journal's search. By default, little enough for a person who waits."""
    secrets: Secrets = field(default_factory=Secrets)


class Opening:
    def __init__(self, space: Space, settings: Settings) -> None:
        self._space = space
        self._settings = settings
        self._noisy = options.flag("noisy", settings.noisy)
        self._keep_trials = options.flag("keep_trials", settings.keep_trials)
        self._question = Question.of(settings.objective, settings.subject_to)
        self._maximize = self._question.directions(settings.maximize)
        self._constraints = Constraints.of(settings.constraints, space)
        self._assume = space.assumed({} if settings.assume is None else settings.assume)
        self.seed = secrets.randbits(32) if settings.seed is None else options.whole("seed", settings.seed, least=0)
        self.max_evals = None if settings.max_evals is None else options.whole("max_evals", settings.max_evals, least=1)
        self.known = self._read_known()
        self.first = self._starting_designs()

    def blank_ledger(self) -> Ledger:
        return Ledger(self._space, self._maximize, self._noisy, self._constraints, self._question)

    @contextmanager
    def book(self) -> Iterator[Book]:
        """If the block raises, the journal is freed and left as it was."""
        hidden = self._secrets()
        if self._settings.journal is None:
            yield Book(self.blank_ledger(), None, hidden)
            return
        journal = Journal(options.path("journal", self._settings.journal), self._space, self._patience())
        try:
            if last := journal.last_start:
                self.seed = last.seed if self._settings.seed is None else self.seed
                self._noisy |= bool(last.noisy)  # Draws do not become exact by leaving out a flag.
            yield Book(journal.resume(self.blank_ledger, self._terms(hidden)), journal, hidden)
        except BaseException:
            journal.abandon()
            raise

    def _read_known(self) -> list[known.Row]:
        if self._settings.known is None:
            return []
        rows, noisy = known.read(self._settings.known, self.blank_ledger(), self._assume)
        self._noisy |= noisy
        return rows

    def _starting_designs(self) -> list[Design]:
        """They are moved inside the cheap constraints."""
        try:
            given = [] if self._settings.x0 is None else self._space.designs(self._settings.x0)
        except (TypeError, ValueError) as error:
            raise ValueError(f"x0: {error}") from None
        designs = [self._space.rounded(design) for design in given]
        if not (constraints := self._constraints):
            return designs
        valid = [row.levels for row in self.known if self._space.takes(row.levels)]
        if not any(map(constraints.hold, [*designs, *valid])):
            repair.check_possible(constraints)
        return [repair.starting_design(constraints, design) for design in designs]

    def _secrets(self) -> Secrets:
        settings = self._settings
        choices = [getattr(variable, "options", ()) for variable in self._space.variables]
        command = settings.definition.get("command") if isinstance(settings.definition, dict) else None
        arguments = map(str, command) if isinstance(command, list | tuple) else ()
        return settings.secrets | Secrets.of(*choices, settings.strategy, settings.definition, command=arguments)

    def _terms(self, hidden: Secrets) -> Terms:
        rows = Counter[tuple[Design | None, Hashable]]((row.levels, row.report.measured) for row in self.known)
        return Terms(
            seed=self.seed,
            definition=hidden.hide_in(storable(self._settings.definition)),
            keep_trials=self._keep_trials,
            assume=self._assume,
            known=None if self._settings.known is None else rows,
            hide=hidden.hide_in,
        )

    def _patience(self) -> float:
        timeout = self._settings.lock_timeout
        return -1 if timeout == math.inf else options.seconds("lock_timeout", timeout)
