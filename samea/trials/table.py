"""Trials as a table, whose columns `known` reads back."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from samea.problem.goal import Goal
from samea.problem.outputs import Layout
from samea.support.labels import label, unhidden_label
from samea.trials.trial import Trial

# The columns after the results. A variable or an output of such a name gets the prefix "x." or "y.".
DETAILS = ("feasible", "error", "seconds", "origin", "predicted", "info")
ON_FRONT = "on_front"


def to_frame(trials: Sequence[Trial], goal: Goal, front: Sequence[Trial]) -> pd.DataFrame:
    """The constraints of `subject_to` have no columns, since their outputs have."""
    if not trials:
        return pd.DataFrame()
    inputs = pd.DataFrame([_inputs(trial) for trial in trials])
    results = pd.DataFrame([_results(trial, goal) for trial in trials])
    details = pd.DataFrame([{name: getattr(trial, name) for name in DETAILS} for trial in trials])
    if goal.several:
        members = {trial.id for trial in front}
        details.insert(0, ON_FRONT, [trial.id in members for trial in trials])
    taken = {"id", *results, *details}
    inputs = _prefixed(inputs, "x.", taken)
    outputs = _prefixed(_outputs(trials, goal), "y.", taken.union(inputs))
    ids = pd.DataFrame({"id": [trial.id for trial in trials]})
    return pd.concat([ids, inputs, results, outputs, details], axis="columns")


def _inputs(trial: Trial) -> dict[str, Any]:
    x = trial.x
    named = x if isinstance(x, dict) else {f"x[{index}]": value for index, value in enumerate(x)}
    return {name: _shareable(value) for name, value in named.items()}


def _shareable(value: Any) -> Any:
    """An option itself, unless its repr would show a secret."""
    if isinstance(value, float | int | str):
        return value
    return value if label(value) == unhidden_label(value) else label(value)


def _results(trial: Trial, goal: Goal) -> dict[str, Any]:
    own = trial.report.constraints if trial.report else ()
    values = {"value": trial.value}
    if goal.several:
        values = {f"value[{place}]": trial.value and trial.value[place] for place in range(len(goal.signs))}
    return values | {f"constraints[{index}]": value for index, value in enumerate(own)}


def _outputs(trials: Sequence[Trial], goal: Goal) -> pd.DataFrame:
    if goal.question.objective is None:
        return pd.DataFrame()
    groups: dict[str, tuple[Layout, dict[int, Any]]] = {}  # Known trials may have fewer outputs than the others.
    for place, trial in enumerate(trials):
        if trial.report and (outputs := trial.report.outputs) is not None:
            layout = Layout.of(outputs)
            layout, rows = groups.setdefault(repr(layout), (layout, {}))
            rows[place] = layout.flatten(outputs)
    blocks = [pd.DataFrame(np.array([*rows.values()]), list(rows), layout.labels) for layout, rows in groups.values()]
    table = pd.concat(blocks).reindex(range(len(trials))) if blocks else pd.DataFrame()
    return table.drop(columns="value", errors="ignore") if goal.question.objective == "value" else table


def _prefixed(table: pd.DataFrame, prefix: str, taken: set[str]) -> pd.DataFrame:
    return table.rename(columns={name: prefix + name for name in taken.intersection(table.columns)})
