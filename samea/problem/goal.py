"""The one place where outputs become values, losses and constraints.

row     the outputs that the question uses, flattened
loss    the value with the sign that makes lower better
"""

from typing import Any

import numpy as np

from samea.errors import BadReturn
from samea.problem.form import Form, Value, Verdict
from samea.problem.least_squares import LeastSquares
from samea.problem.limits import Limit, check_key
from samea.problem.outputs import Layout, Outputs
from samea.problem.question import Directions, Formula, Question
from samea.problem.space import Space
from samea.support.arrays import Array

NUMBER = Layout.of(0.0)


class Goal:
    """A question with its direction. The first outputs that it judges fix the form of all later ones."""

    def __init__(self, space: Space, question: Question, maximize: Directions) -> None:
        self.space = space
        self.question = question
        self.maximize = question.directions(maximize)
        self.several = question.several
        self.signs = tuple(-1.0 if flag else 1.0 for flag in np.ravel(self.maximize))
        self.sign = self.signs[0]
        self.modelled = isinstance(question.objective, LeastSquares | Formula)
        """Whether the loss is a formula on outputs, which the archive then holds."""
        self.is_least_squares = isinstance(question.objective, LeastSquares) and not self.maximize
        self.form: Form | None = None
        """None until outputs have been judged."""
        self._returned: Layout | None = None

    @property
    def limits(self) -> list[Limit]:
        """What each entry of a trial's `constraints` stands for: an `Outcome`'s own, and then `subject_to`."""
        if self.form is None:
            return []
        own = [Limit(f"constraints[{index}]", 0.0, "max") for index in range(self.form.own_constraints)]
        return own + self.form.limits.each

    def judge(
        self, outputs: Outputs, own: tuple[float, ...], x: Any, partial: bool = False, recorded: Value | None = None
    ) -> Verdict:
        """The verdict on outputs and an `Outcome`'s `own` constraints, or a `BadReturn` or a `BadQuestion`.

        With `partial`, outputs that the question does not use may be lacking. `recorded` is the value for a formula
        whose code is not at hand.
        """
        if self.question.objective is None:
            return self._plain(_one_number(outputs), own)
        layout = Layout.of(outputs)
        if not partial and self._returned and layout != self._returned:
            raise BadReturn(layout.difference(self._returned))
        form = self._form_of(layout, len(own))
        verdict = form.verdict(outputs, own, x, recorded)
        self.form = form
        self._returned = self._returned if partial else layout
        return verdict

    def anew(self) -> "Goal":
        """The same goal, before it had judged anything."""
        return Goal(self.space, self.question, self.maximize)

    def modelled_outputs(self, outputs: Outputs) -> Array:
        """The archive's row for outputs that have been judged."""
        if not self.modelled or self.form is None:
            return np.empty(0)
        return self.form.layout.flatten(outputs)[self.form.columns]

    def residuals(self, outputs: Array) -> Array:
        """For least squares: the residuals of rows like the archive's. Their squares add up to the loss."""
        assert self.form is not None and self.form.misfit is not None
        return self.form.misfit.residuals(outputs)

    @np.errstate(all="ignore")
    def losses(self, outputs: Array, points: Array) -> Array:
        """The losses of predicted rows like the archive's, at points of the unit cube; infinite where there is none."""
        assert self.form is not None
        values = self.form.misfit.values(outputs) if self.form.misfit else self._formula_values(outputs, points)
        return np.where(np.isfinite(values), self.sign * values, np.inf)

    def _plain(self, value: float, own: tuple[float, ...]) -> Verdict:
        self.form = self._form_of(NUMBER, len(own))
        return Verdict(value, own)

    def _formula_values(self, outputs: Array, points: Array) -> Array:
        assert self.form is not None
        values = np.empty(len(outputs))
        moved = np.append(True, (points[1:] != points[:-1]).any(axis=1))
        for index, row in enumerate(np.array(outputs, dtype=float)):  # A copy, which the formula may write to.
            if moved[index]:
                x = self.space.x(self.space.decode(points[index]))
            values[index] = self.form.terms[0].attempt(row, x.copy())
        return values

    def _form_of(self, layout: Layout, own_constraints: int) -> Form:
        for key in self.question.keys:
            check_key(key, layout)
        if not self.question.uses_all:
            layout = Layout({str(key): layout.shapes[str(key)] for key in self.question.keys}, named=True)
        if self.form is None:
            return Form(self.question, layout, own_constraints)
        if layout != self.form.layout:
            raise BadReturn(layout.difference(self.form.layout))
        if own_constraints != self.form.own_constraints:
            raise BadReturn(f"got {own_constraints} constraints, where earlier trials have {self.form.own_constraints}")
        return self.form


def _one_number(outputs: Outputs) -> float:
    if isinstance(outputs, float):
        return float(outputs)
    if isinstance(outputs, dict):
        shown = str(Layout.of(outputs))
        remedy = f"objective={next(iter(outputs))!r}"
    elif np.size(outputs) > 1:
        shown = np.array2string(np.asarray(outputs), separator=", ", threshold=6)
        remedy = "objective=samea.LeastSquares(observed), objective=0 for the first entry"
    else:
        return np.ravel(outputs).item()
    raise BadReturn(
        f"expected one real number, but got {shown}. "
        f"Say what to optimise: {remedy}, or a formula such as objective=lambda y, x: ..."
    )
