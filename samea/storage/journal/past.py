"""What a journal's records add up to, once later ones have corrected earlier ones."""

import itertools
from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

from samea.problem.question import Question
from samea.storage.journal.events import (
    Ask,
    Checking,
    Known,
    Posed,
    Record,
    Reopen,
    Retry,
    Search,
    Start,
    Stop,
    Tell,
    Withdraw,
)
from samea.storage.journal.numbers import question_from_json
from samea.storage.journal.soundness import check
from samea.trials.places import Breach
from samea.trials.trial import ADDED

Event = Search | Ask | Tell | Known | Withdraw
R = TypeVar("R", bound=Record)


class Past:
    """The records by line number, checked to make sense together."""

    def __init__(self, path: Path, records: dict[int, Record]) -> None:
        check(path, records)
        self.path = path
        self.records = records

    @property
    def last(self) -> Record | None:
        return next(reversed(self.records.values()), None)

    def add(self, record: Record) -> None:
        self.records[next(reversed(self.records), 1) + 1] = record

    def every(self, kind: type[R]) -> list[R]:
        return [record for record in self.records.values() if type(record) is kind]

    def since(self, kind: type[Record]) -> list[Record]:
        """The records after the last one of this kind."""
        backwards = reversed(self.records.values())
        return list(itertools.takewhile(lambda record: type(record) is not kind, backwards))[::-1]

    def posed(self) -> Posed:
        """The last question."""
        questions = [start.question for start in self.every(Start) if start.question]
        return questions[-1] if questions else Posed(subject_to=[])

    def question(self) -> Question:
        posed = self.posed()
        return question_from_json(posed.objective, posed.subject_to)

    def assumed(self) -> dict[str, Any]:
        """For each variable that has joined the run, the value that it had before."""
        return {name: value for start in self.every(Start) for name, value in (start.assume or {}).items()}

    def events(self) -> list[tuple[int, Event]]:
        """The last word on each trial, in the order that the search heard of it, each with its line."""
        void = {number for start in self.every(Start) for number in start.void}
        endings, withdrawn = self._last_words()
        events: list[tuple[int, Event]] = []
        for line, record in self.records.items():
            if isinstance(record, Search):
                events.append((line, record))
            elif isinstance(record, Ask) and record.id not in void:
                events.append((line, record))
                if record.id in withdrawn:
                    events.append((line, Withdraw(ids=(record.id,))))
            elif (ending := endings.get(line)) and ending.id not in void and ending.id not in withdrawn:
                events.append((line, ending))
        groups = itertools.groupby(events, key=lambda pair: getattr(pair[1], "batch", None))
        return [pair for batch, pairs in groups for pair in (sorted(pairs, key=_id) if batch else pairs)]

    def revised(self) -> bool:
        """Whether the trials have changed under the last search, other than by results that it waited for."""
        return any(map(_is_revision, self.since(Search)))

    def barred(self) -> dict[int, Breach]:
        """The trials that break the last cheap constraints."""
        start = self.every(Start)[-1]
        breaches: dict[int, Breach | None] = dict.fromkeys(start.barred or (), "far")
        breaches.update(dict.fromkeys(start.nearly or (), "near"))
        breaches.update((end.id, end.barred) for end in self.since(Start) if isinstance(end, Tell | Known))
        return {number: broken for number, broken in breaches.items() if broken}

    def next_id(self) -> int:
        backwards = reversed(self.records.values())
        return next((record.id + 1 for record in backwards if isinstance(record, Ask | Known)), 0)

    def own_seconds(self) -> float:
        backwards = reversed(self.records.values())
        return next((record.own_seconds for record in backwards if isinstance(record, Ask)), 0.0)

    def suspects(self) -> tuple[int, ...]:
        """The failures for which the last process blamed the function."""
        return self.last.suspect if isinstance(self.last, Stop) else ()

    def unchecked(self) -> set[int]:
        """The trials whose function is in doubt: borrowed, or made beside a check, with no check passed since."""
        doubtful: set[int] = set()
        checking = False
        trusting = False
        for record in self.records.values():
            if isinstance(record, Start):
                checking = False
                trusting = bool(record.keep_trials)
            elif isinstance(record, Checking):
                checking = record.state != "passed"
                doubtful = doubtful if checking else set()
            elif isinstance(record, Tell | Known) and (checking or getattr(record, "borrowed", False)):
                doubtful.add(record.id)
            if trusting:
                doubtful.clear()
        return doubtful

    def last_unrefuted(self) -> Start:
        """The last start whose function no check has refuted."""
        starts: list[Start] = []
        for record in self.records.values():
            if isinstance(record, Start):
                starts.append(record)
            elif isinstance(record, Checking) and record.state == "failed" and len(starts) > 1:
                starts.pop()
        return starts[-1]

    def vouched(self) -> tuple[set[int], bool]:
        """The trials that the user has kept by their word, and whether the function had plainly changed then."""
        told: set[int] = set()
        vouched: set[int] = set()
        changed = False
        definition = None
        for record in self.records.values():
            if isinstance(record, Tell | Known):
                told.add(record.id)
            elif isinstance(record, Start):
                if record.keep_trials:
                    changed = record.definition != definition or (changed and vouched == told)
                    vouched = set(told)
                definition = record.definition
        return vouched, changed

    def set_aside(self) -> list[Tell]:
        """The results that came in beside a check that failed, for trials that are still open."""
        told: dict[int, Tell] = {}
        aside: dict[int, Tell] = {}
        for record in self.records.values():
            if isinstance(record, Tell):
                told[record.id] = record
                aside.pop(record.id, None)
            elif isinstance(record, Reopen) and record.cause == "check":
                aside |= {number: told[number] for number in record.ids if number in told}
            elif isinstance(record, Withdraw):
                aside = {number: tell for number, tell in aside.items() if number not in record.ids}
        return list(aside.values())

    def crashes(self) -> Counter[int]:
        """For each open trial, how many processes died while it was running."""
        crashes = Counter[int]()
        running = set[int]()
        for record in self.records.values():
            if isinstance(record, Ask | Retry):
                running.add(record.id)
            elif isinstance(record, Tell):
                running.discard(record.id)
            elif isinstance(record, Start | Stop):
                crashes.update(running if isinstance(record, Start) else ())
                running.clear()
        return crashes + Counter(running)

    def _last_words(self) -> tuple[dict[int, Tell | Known], set[int]]:
        """The results that count, by line, and the withdrawn trials. A correction takes the line of the original."""
        lines: dict[int, int] = {}
        endings: dict[int, Tell | Known] = {}
        withdrawn: set[int] = set()
        for line, record in self.records.items():
            if isinstance(record, Tell | Known):
                if not (getattr(record, "replace", False) and record.id in lines):
                    lines[record.id] = line
                endings[record.id] = record
                withdrawn.discard(record.id)
            elif isinstance(record, Reopen | Withdraw):
                withdrawn.update(record.ids if isinstance(record, Withdraw) else ())
                for number in record.ids:
                    lines.pop(number, None)
            elif isinstance(record, Start) and record.question:
                values = record.question.values or {}
                endings |= {number: replace(endings[number], value=values[number]) for number in values.keys() & lines}
        return {line: endings[number] for number, line in lines.items()}, withdrawn


def _is_revision(record: Record) -> bool:
    if isinstance(record, Ask):
        return record.origin == ADDED
    return isinstance(record, Known | Withdraw | Reopen) or (isinstance(record, Tell) and bool(record.replace))


def _id(pair: tuple[int, Event]) -> int:
    return getattr(pair[1], "id", -1)
