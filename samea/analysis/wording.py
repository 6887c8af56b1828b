"""An explanation in tables and sentences, for the terminal, the notebook and the report alike."""

import itertools
import math
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from samea.analysis.digits import MISSING, shown, to_precision
from samea.analysis.history import named
from samea.analysis.section import Section
from samea.analysis.summary import summarize
from samea.problem.variables import Choice, Variable
from samea.trials.trial import Trial

if TYPE_CHECKING:
    from samea.analysis.explanation import Explanation

# Up to so many parameters the correlations are a matrix, and past that a list of the strongest.
MATRIX_SIZE = 8
LISTED = 12
# The digits of a parameter that the data do not determine.
ROUGH_DIGITS = 3
# A value is shown to the second digit of this share of the run's gain, or of itself if that is less.
VALUE_PRECISION = 1e-3


def sections(explanation: "Explanation") -> list[Section]:
    makers = (_answer, _importance, _correlation, _constraints, _alternatives, _model)
    return [section for make in makers if (section := make(explanation)).rows or section.notes]


def levels(explanation: "Explanation", trial: Trial) -> list[str]:
    """A trial's variables, each to the precision that the answer has in it."""
    return [_level(explanation, name, level) for name, level in named(explanation.result, trial).items()]


def value(explanation: "Explanation", number: float) -> str:
    noise = explanation.result.stderr
    if noise and math.isfinite(noise):
        return to_precision(number, noise)
    precision = VALUE_PRECISION * min(explanation.gain or math.inf, 10 * abs(number))
    text = to_precision(number, precision)
    return shown(float(text), 15) if float(text) == number else text


def _level(explanation: "Explanation", name: str, level: Any) -> str:
    variable = explanation.result.variables[name]
    if variable.size < math.inf or level in (variable.low, variable.high):
        return shown(level)
    if any(name in group for group in explanation.undetermined):
        return shown(level, ROUGH_DIGITS)
    return to_precision(level, _precision(explanation, name))


def _precision(explanation: "Explanation", name: str) -> float:
    """The standard error; or else the mean way to the ends of the tolerance."""
    if explanation.stderr[name] > 0:
        return float(explanation.stderr[name])
    result = explanation.result
    ways = (explanation.tolerance.loc[name] - named(result, result.best)[name]).abs()
    return float(ways.mean())


def _answer(explanation: "Explanation") -> Section:
    result = explanation.result
    names = list(result.variables)
    at_bounds = summarize(result).at_bounds
    columns = {"variable": names, "value": levels(explanation, result.best)}
    if result.goal.is_least_squares:
        columns["standard error"] = [_error(error) for error in explanation.stderr]
        notes = [*_undetermined(explanation), *_withheld(explanation, stderr="Standard errors"), *explanation.remarks]
    else:
        columns["tolerance"] = [_tolerance(explanation, name) for name in names]
        notes = [*_tolerance_note(explanation), *_withheld(explanation, tolerance="Tolerances")]
    columns["range"] = [_range(variable) for variable in result.variables.values()]
    if at_bounds:
        columns["at a bound"] = [at_bounds.get(name, "") for name in names]
    return Section("Answer", list(columns), list(zip(*columns.values())), notes)


def _error(error: float) -> str:
    return "undetermined" if error == math.inf else to_precision(error, error)


def _tolerance(explanation: "Explanation", name: str) -> str:
    ends = explanation.tolerance.loc[name]
    if ends.isna().all():
        return MISSING
    return " to ".join("?" if math.isnan(end) else _level(explanation, name, end) for end in ends)


def _tolerance_note(explanation: "Explanation") -> Iterator[str]:
    if explanation.tolerance.notna().any(axis=None):
        limits = " and breaks no simulated constraint" if len(explanation.constraints) else ""
        yield (
            f"Moved alone within its tolerance, a variable costs at most {explanation.gain / 100:.2g}, "
            f"which is 1% of the run's gain{',' if limits else ''}{limits}."
        )


def _range(variable: Variable) -> str:
    if isinstance(variable, Choice):
        return ", ".join(map(shown, variable.options))
    return f"{variable.low:g} to {variable.high:g}{', log scale' if variable.log else ''}"


def _undetermined(explanation: "Explanation") -> Iterator[str]:
    for *others, last in explanation.undetermined:
        if others:
            yield f"The data cannot tell {', '.join(others)} and {last} apart: other values of them fit as well."
        else:
            yield f"The data do not determine {last}."


def _importance(explanation: "Explanation") -> Section:
    shares = {"over the box": explanation.importance, "near the answer": explanation.local_importance}
    table = pd.DataFrame(shares).dropna(axis="columns")
    table = table.sort_values(list(table.columns), ascending=False)
    rows = [[name, *(f"{share:.0%}" for share in own)] for name, own in table.iterrows() if len(own)]
    notes = ["Each variable's share of the variation in the value, its interactions included."] if rows else []
    notes += _withheld(explanation, importance="Shares over the box", local_importance="Shares near the answer")
    return Section("Importance", ["variable", *table.columns], rows, notes)


def _correlation(explanation: "Explanation") -> Section:
    known = explanation.correlation.notna().any()
    table = explanation.correlation.loc[known, known]
    if len(table) <= MATRIX_SIZE:
        rows = [[name, *map(_coefficient, own)] for name, own in table.iterrows() if len(table) > 1]
        return Section("Correlations", ["", *table.columns], rows)
    pairs = sorted(itertools.combinations(table.columns, 2), key=lambda pair: -abs(table.at[pair]))
    rows = [[*pair, _coefficient(table.at[pair])] for pair in pairs[:LISTED]]
    return Section("Strongest correlations", ["parameter", "with", "correlation"], rows)


def _coefficient(number: float) -> str:
    return f"{number:+.3f}" if 0.99 < abs(number) < 1 - 1e-12 else f"{number:+.2f}"


def _constraints(explanation: "Explanation") -> Section:
    table = explanation.constraints
    tightest = np.lexsort([table["margin"] / table["limit"].abs().replace(0, 1), ~table["active"].astype(bool)])
    rows = [_constraint(row) for row in table.iloc[tightest[:LISTED]].itertuples()]
    notes = [f"These are the tightest of {len(table)} constraints."] if len(table) > LISTED else []
    if (table["price"] > 0).any():
        name = explanation.result.goal.question.name
        notes.append(f"The price is by how much {name} would improve for each unit by which the limit gave way.")
    notes += _withheld(explanation, constraints="Prices")
    return Section("Constraints", ["constraint", "limit", "value", "margin", "price"], rows, notes)


def _constraint(row: Any) -> list[str]:
    limit = f"{'<=' if row.side == 'max' else '>='} {row.limit:.8g}"
    margin = "active" if row.active else shown(row.margin, 3)
    if row.margin < 0:
        margin = f"BROKEN by {-row.margin:.3g}"
    return [row.Index, limit, shown(row.value, 5), margin, shown(row.price, 2)]


def _alternatives(explanation: "Explanation") -> Section:
    wanted = list(explanation.alternatives.index)
    by_id = {trial.id: trial for trial in explanation.result.history}
    notes = _withheld(explanation, alternatives="Alternatives")
    if not wanted and not notes:
        notes = ["The trials show no other basin. One may lie where the run did not look."]
    return trials_section(explanation, "Alternatives", [by_id[number] for number in wanted], notes)


def trials_section(explanation: "Explanation", title: str, trials: Sequence[Trial], notes: Sequence[str]) -> Section:
    result = explanation.result
    rows = [[str(trial.id), _trial_value(explanation, trial), *levels(explanation, trial)] for trial in trials]
    return Section(title, ["trial", result.goal.question.name, *result.variables], rows, notes)


def _trial_value(explanation: "Explanation", trial: Trial) -> str:
    return value(explanation, trial.value or 0.0) + ("" if trial.feasible else " (infeasible)")


def _model(explanation: "Explanation") -> Section:
    if explanation.model is None:
        return Section("Model", notes=_withheld(explanation, model="The model and its scores"))
    if "quality" in explanation.withheld:
        return Section("Model", notes=_withheld(explanation, quality="The model's scores"))
    scores = explanation.quality
    fit = f"R² is {scores['r2']:.2f}" if scores["r2"] > 0 else "it is no better than their mean"
    error = to_precision(scores["rmse"], scores["rmse"])
    note = (
        f"On {scores['trials']:.0f} held-out trials that lie well apart, {fit}. Its typical error is {error}, "
        f"it puts {scores['ranking']:.0%} of pairs in the right order, "
        f"and {scores['coverage']:.0%} of the values lie within two of its deviations."
    )
    return Section("Model", notes=[note])


def _withheld(explanation: "Explanation", **titles: str) -> list[str]:
    reasons = explanation.withheld
    return [f"{title} are withheld. {reasons[name]}" for name, title in titles.items() if name in reasons]
