"""A question on outputs of one layout: from a flat row of them to the value and the constraints."""

import math
from typing import Any, NamedTuple

import numpy as np

from samea.errors import BadReturn
from samea.problem.limits import Limits
from samea.problem.outputs import Layout, Outputs
from samea.problem.question import Question
from samea.problem.term import Term
from samea.support.arrays import Array

# The search models each simulated constraint, which at this many takes half a second per trial and gigabytes.
MAX_CONSTRAINTS = 10_000

# Under several objectives it has an entry for each.
Value = float | tuple[float, ...]


class Verdict(NamedTuple):
    """What a question makes of some outputs: a finite value and constraints, or else the error."""

    value: Value | None = None
    constraints: tuple[float, ...] = ()
    error: str | None = None


class Form:
    """It has a term for each objective. `columns` and `misfit` are those of the first."""

    def __init__(self, question: Question, layout: Layout, own_constraints: int) -> None:
        self.layout = layout
        self.own_constraints = own_constraints
        self.limits = Limits(question.subject_to, layout)
        self.terms = [Term(objective, layout) for objective in question.objectives]
        self.columns = self.terms[0].columns
        self.misfit = self.terms[0].misfit
        self._titles = [f"the objective {name}" for name in question.names] if question.several else ["the objective"]
        used = [term.columns for term in self.terms if not term.formula]
        self._needed = np.concatenate([*used, self.limits.columns]).astype(int)
        _check_count(own_constraints + len(self.limits.each))

    @np.errstate(all="ignore")
    def verdict(self, outputs: Outputs, own: tuple[float, ...], x: Any, recorded: Value | None) -> Verdict:
        row = self.layout.flatten(outputs)
        if missing := self._missing(row, self._needed):
            return Verdict(error=missing)
        values = []
        for term, title, old in zip(self.terms, self._titles, self._for_each_term(recorded)):
            value = term.value(row, x, old)
            if not math.isfinite(value):
                return Verdict(error=self._missing(row, term.columns) or f"{title} is {value}")
            values.append(value)
        constraints = (*own, *self.limits.constraints(row).tolist())
        return Verdict(tuple(values) if len(values) > 1 else values[0], constraints)

    def _for_each_term(self, recorded: Value | None) -> tuple[float | None, ...]:
        entries = recorded if isinstance(recorded, tuple) else (recorded,)
        return entries if len(entries) == len(self.terms) else (None,) * len(self.terms)

    def _missing(self, row: Array, columns: Any) -> str | None:
        gaps = np.flatnonzero(~np.isfinite(row[columns]))
        if not len(gaps):
            return None
        column = columns[gaps[0]]
        return f"the output {self.layout.labels[column]} is {row[column]}"


def _check_count(constraints: int) -> None:
    if constraints > MAX_CONSTRAINTS:
        raise BadReturn(
            f"got {constraints:,} constraints, and samea takes at most {MAX_CONSTRAINTS:,}: "
            "return the largest of each group, such as the peak stress in each part"
        )
