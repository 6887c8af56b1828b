"""What a journal's records add up to."""

import itertools
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from numbers import Real as Number
from pathlib import Path
from typing import TypeVar

import numpy as np

from samea.errors import BadReturn
from samea.problem.space import Space
from samea.problem.variables import Choice
from samea.storage.journal.problem import space_of
from samea.storage.journal.records import Ask, Known, Record, Retry, Search, Start, Stop, Tell, X, damaged
from samea.trials.ledger import KNOWN, Ledger
from samea.trials.trial import Trial

Event = Search | Ask | Tell | Known
R = TypeVar("R", bound=Record)


class Past:
    """The records by line number, checked to make sense together."""

    def __init__(self, path: Path, records: dict[int, Record]) -> None:
        self.path, self.records = path, records
        self._check()

    @property
    def last(self) -> Record | None:
        return next(reversed(self.records.values()), None)

    def add(self, record: Record) -> None:
        self.records[next(reversed(self.records), 1) + 1] = record

    def every(self, kind: type[R]) -> list[R]:
        return [record for record in self.records.values() if type(record) is kind]

    def events(self) -> list[tuple[int, Event]]:
        """What the search heard, in the order that it heard it, each with its line. Void trials are left out."""
        void = {number for start in self.every(Start) for number in start.void}
        events = [
            (line, record)
            for line, record in self.records.items()
            if isinstance(record, Event) and (isinstance(record, Search) or record.id not in void)
        ]
        groups = itertools.groupby(events, key=lambda pair: getattr(pair[1], "batch", None))
        return [pair for batch, pairs in groups for pair in (sorted(pairs, key=_id) if batch else pairs)]

    def fill(self, ledger: Ledger, labelled: Space) -> Ledger:
        """Enter every trial in a blank ledger."""
        ledger.barred = self.barred()
        for line, event in self.events():
            try:
                enter(ledger, labelled, event)
            except (ValueError, OverflowError, BadReturn) as error:
                raise damaged(self.path, line, str(error)) from None
        return self.rounded_off(ledger)

    def barred(self) -> frozenset[int]:
        return frozenset(self.every(Start)[-1].barred or ())

    def breaking(self, ledger: Ledger, labelled: Space) -> Iterator[int]:
        """The trials that break the ledger's cheap constraints."""
        designs = {}
        for record in self.records.values():
            if ledger.constraints and isinstance(record, Ask | Known):
                with suppress(ValueError, OverflowError):
                    designs[record.id] = labelled.design(record.x)
        return (number for number, design in designs.items() if not ledger.allows(design))

    def rounded_off(self, ledger: Ledger) -> Ledger:
        """Carry over the counts that void trials are part of too."""
        backwards = self.records.values().__reversed__
        ledger.next_id = next((record.id + 1 for record in backwards() if isinstance(record, Ask | Known)), 0)
        ledger.own_seconds = next((record.own_seconds for record in backwards() if isinstance(record, Ask)), 0.0)
        return ledger

    def suspects(self) -> tuple[int, ...]:
        """The failures for which the last process blamed the function."""
        return self.last.suspect if isinstance(self.last, Stop) else ()

    def crashes(self) -> Counter[int]:
        """For each open trial, how many processes died while it was running."""
        crashes, running = Counter[int](), set[int]()
        for record in self.records.values():
            if isinstance(record, Ask | Retry):
                running.add(record.id)
            elif isinstance(record, Tell):
                running.discard(record.id)
            elif isinstance(record, Start | Stop):
                crashes.update(running if isinstance(record, Start) else ())
                running.clear()
        return crashes + Counter(running)

    def _check(self) -> None:
        newest, pending, started = -1, set(), False
        for line, record in self.records.items():
            if isinstance(record, Start):
                with self._blaming(line):
                    started = bool(space_of(record))
            elif not started:
                raise damaged(self.path, line, "no start record comes before it")
            elif isinstance(record, Ask | Known):
                if record.id <= newest:
                    raise damaged(self.path, line, f"trial {record.id} comes after trial {newest}")
                newest = record.id
                pending.update([newest] if isinstance(record, Ask) else [])
            elif isinstance(record, Tell):
                if record.id not in pending:
                    raise damaged(self.path, line, f"trial {record.id} is not open")
                pending.remove(record.id)

    @contextmanager
    def _blaming(self, line: int) -> Iterator[None]:
        try:
            yield
        except (ValueError, TypeError, ArithmeticError) as error:
            raise damaged(self.path, line, str(error)) from None


def enter(ledger: Ledger, labelled: Space, event: Event) -> Trial | None:
    """Enter one event, and return the trial that it closes, if any."""
    if isinstance(event, Ask):
        _open(ledger, labelled, event, event.origin).predicted = event.predicted
    elif isinstance(event, Tell | Known):
        trial = ledger.trials[event.id] if isinstance(event, Tell) else _open(ledger, labelled, event, KNOWN)
        ledger.close(trial, event.report())
        return trial
    return None


def _open(ledger: Ledger, labelled: Space, event: Ask | Known, origin: str) -> Trial:
    ledger.next_id = event.id
    try:
        design = None if event.id in ledger.barred else labelled.design(event.x)
    except ValueError:
        design = None
    return ledger.open(design, origin) if design else ledger.open_outside(_outside(event.x, labelled), origin)


def _outside(x: X, space: Space) -> object:
    """The `x` of a trial that today's bounds leave out."""
    values = space.values(x)
    numeric = [isinstance(value, Number) for value in values]
    if not all(number or isinstance(variable, Choice) for number, variable in zip(numeric, space.variables)):
        raise ValueError(f"x = {x} does not fit the variables")
    if space.named:
        return dict(zip(space.names, values))
    return np.fromiter(values, float if all(numeric) else object, len(values))


def _id(pair: tuple[int, Event]) -> int:
    return getattr(pair[1], "id", -1)
