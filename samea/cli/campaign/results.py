"""A result on a sheet beside the one in the journal."""

from typing import Any

import numpy as np

from samea.problem.outputs import Output
from samea.trials.trial import Report

# A result that a spreadsheet computed has fewer digits in a CSV file than in a workbook.
SAME = 1e-8


def says_nothing_new(new: Report, old: Report) -> bool:
    """Whether both are failures, or the old one has every number that the new one has."""
    if new.outputs is None or old.outputs is None:
        return new.outputs is None and old.outputs is None
    olds = _numbers(old)
    return all(_covers(olds.get(name, np.nan), own) for name, own in _numbers(new).items())


def described(report: Report | None, x: dict[str, Any]) -> str:
    results = {name: own for name, own in _numbers(report).items() if not np.isnan(own).all()} if report else {}
    words = [f"{name} = {value}" for name, value in (x | results).items()]
    return ", ".join(words if results else [*words, "a failure"])


def _numbers(report: Report) -> dict[str, Output]:
    if report.outputs is None:
        return {}
    named = report.outputs if isinstance(report.outputs, dict) else {"value": report.outputs}
    return named | ({"constraints": np.array(report.constraints)} if report.constraints else {})


def _covers(old: Output, new: Output) -> bool:
    if np.shape(old) != np.shape(new):
        return bool(np.isnan(new).all())
    return bool(np.all(np.isnan(new) | np.isclose(new, old, rtol=SAME, atol=0)))
