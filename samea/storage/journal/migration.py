"""Records of format version 1, as version 2 has them. Nothing else reads the old format."""

from collections.abc import Iterable
from typing import Any

from samea.storage.journal.events import Ending, Posed, Record, Start

# Version 1 also described a function by what it used from its own file. The check call has taken that over.
USED = "definition of "

Limits = dict[str, dict[str, Any]]  # A command's constraints by name: where each is read, and its `min` or `max`.


def migrate(records: list[Record]) -> None:
    """Version 1 holds until a start record gives another, since a journal is only ever appended to."""
    names = _limited_outputs(records)
    limits: Limits = {}
    for record in records:
        if isinstance(record, Start):
            limits = _migrate_start(record, names) if record.version is None else {}
        elif isinstance(record, Ending) and limits and record.value is not None:
            _give_outputs(record, limits)
    questions = [record.question for record in records if isinstance(record, Start) and record.question]
    if questions:
        adopt_limits(records, questions[0])


def adopt_limits(records: Iterable[Record], question: Posed) -> None:
    """A problem file that was only asked and told left no limits in version 1. They are those of its first question."""
    if question.objective != "value":
        return
    limits = {name: _ends(low, high) for name, low, high in question.subject_to}
    count = sum(map(len, limits.values()))
    old = False
    for record in records:
        if isinstance(record, Start):
            old = record.version is None
        elif old and isinstance(record, Ending) and _is_plain(record, count):
            _give_outputs(record, limits)


def _is_plain(ending: Ending, constraints: int) -> bool:
    return ending.value is not None and ending.outputs is None and len(ending.constraints or ()) == constraints


def _ends(low: Any, high: Any) -> dict[str, float]:
    return {side: end for side, end in {"min": low, "max": high}.items() if isinstance(end, float)}


def _give_outputs(ending: Ending, limits: Limits) -> None:
    ending.outputs = {"value": ending.value} | _measured(ending, limits)
    ending.constraints = None


def _limited_outputs(records: Iterable[Record]) -> list[str]:
    """A command had the outputs behind its constraints in `info`, after its folder and in their order."""
    infos = (record.info for record in records if isinstance(record, Ending) and isinstance(record.info, dict))
    return next((list(info)[1:] for info in infos if list(info)[:1] == ["folder"]), [])


def _migrate_start(start: Start, names: list[str]) -> Limits:
    """A command's limits move from its definition to the question."""
    if not start.definition:
        return {}
    start.definition = {key: part for key, part in start.definition.items() if not key.startswith(USED)}
    listed = start.definition.get("constraints") if "command" in start.definition else None
    if not isinstance(listed, list) or not all(isinstance(limit, dict) for limit in listed):
        return {}
    del start.definition["constraints"]
    limits = dict(zip(names, listed))
    for name, limit in limits.items():
        start.definition[f"output {name}"] = {key: limit[key] for key in limit if key not in ("min", "max")}
    if limits:
        ranges = [[name, own.get("min", "-Infinity"), own.get("max", "Infinity")] for name, own in limits.items()]
        start.question = Posed(objective="value", subject_to=ranges)
    return limits


def _measured(ending: Ending, limits: Limits) -> dict[str, float]:
    """From `info`; or for a row of a table, back from its constraints."""
    constraints = iter(ending.constraints or ())
    info = ending.info if isinstance(ending.info, dict) else {}
    measured = {}
    for name, limit in limits.items():
        if "min" in limit:
            measured[name] = limit["min"] - next(constraints, 0.0)
        if "max" in limit:
            measured[name] = limit["max"] + next(constraints, 0.0)
        if isinstance(info.get(name), float):
            measured[name] = info[name]
    return measured
