"""Whether a journal's records, each of them well formed, make sense together."""

from pathlib import Path

from samea.storage.journal.events import Ask, Known, Record, Reopen, Start, Tell, Withdraw
from samea.storage.journal.numbers import question_from_json
from samea.storage.journal.records import damaged
from samea.storage.journal.spelling import space_of


def check(path: Path, records: dict[int, Record]) -> None:
    """Raise a `JournalError` that names the first line at fault."""
    trials = _Trials()
    for place, (line, record) in enumerate(records.items()):
        try:
            if isinstance(record, Start):
                _check_start(record)
            elif place == 0:
                raise ValueError("no start record comes before it")
            else:
                trials.follow(record)
        except (ValueError, TypeError, KeyError, ArithmeticError) as error:
            raise damaged(path, line, str(error)) from None


def _check_start(start: Start) -> None:
    space_of(start)
    if start.question:
        question_from_json(start.question.objective, start.question.subject_to)


class _Trials:
    def __init__(self) -> None:
        self._newest = -1
        self._asked: set[int] = set()
        self._told: set[int] = set()
        self._open: set[int] = set()

    def follow(self, record: Record) -> None:
        if isinstance(record, Ask | Known):
            if record.id <= self._newest:
                raise ValueError(f"trial {record.id} comes after trial {self._newest}")
            self._newest = record.id
        if isinstance(record, Ask):
            self._asked.add(record.id)
            self._open.add(record.id)
        elif isinstance(record, Tell):
            if record.id not in (self._asked if record.replace else self._open):
                raise ValueError(f"trial {record.id} is not open")
            self._told.add(record.id)
            if not record.unfit:
                self._open.discard(record.id)
        elif isinstance(record, Reopen):
            if untold := self._asked.intersection(record.ids) - self._told:
                raise ValueError(f"trial {min(untold)} has no result")
            self._open.update(self._asked.intersection(record.ids))
        elif isinstance(record, Withdraw):
            self._open.difference_update(record.ids)
