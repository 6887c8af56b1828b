"""What the user gets back."""

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any

from scipy.optimize import OptimizeResult

from samea.trials import pareto
from samea.trials.answer import Answer, answer
from samea.trials.ledger import Ledger
from samea.trials.trial import Trial

if TYPE_CHECKING:
    import pandas as pd


class Result(OptimizeResult):
    """The best trial and the history. `x` and `fun` are None until a trial has succeeded.

    `x` was really evaluated: the best feasible point, or else the least violating, with `success` false.
    `nfev` counts the trials charged to the budget and `nit` the times that the best point improved. `best` is the
    trial at `x`, `variables` has each variable by name, and `own_seconds` is the time that the search itself took.
    `pending` lists the trials that are still open. Under noise, `fun` is an estimate and `stderr` its standard error.

    Under several objectives, `front` lists the feasible trials that no other beats, from the best in the first
    objective on. `x`, `fun` and `best` are its balanced pick, and `nit` counts the trials that improved it.
    """

    @classmethod
    def of(cls, ledger: Ledger, seed: int, message: str, judge: Callable[[Ledger], Answer | None] = answer) -> "Result":
        found = judge(ledger)
        best = found.trial if found else None
        feasible = bool(found and not found.maxcv)
        return cls(
            x=best and best.x,
            fun=_value(ledger, found) if found else None,
            front=_front(ledger, found) if found and feasible else [],
            outputs=best and best.outputs,
            success=feasible,
            message=" ".join([message, *_remarks(ledger, found)]),
            feasible=feasible,
            maxcv=found.maxcv if found else None,
            noisy=ledger.noisy,
            stderr=found.stderr if found else None,
            nfev=ledger.spent,
            nit=ledger.improvements,
            seed=seed,
            maximize=ledger.goal.maximize,
            history=list(ledger.history),
            pending=list(ledger.pending.values()),
            best=best,
            variables=dict(zip(ledger.space.names, ledger.space.variables)),
            goal=ledger.goal,
            order=ledger.archive.order,
            own_seconds=ledger.own_seconds,
        )

    def pick(self, weights: Any = None) -> Trial:
        """The trial of the front that best suits these weights, given in order or by name; by default equal ones.

        A greater weight keeps an objective nearer its best. Units do not matter: each spans 0 to 1 along the front.
        """
        shares = 1.0 if weights is None else pareto.read_weights(weights, self.goal.question.names)
        if not self.front:
            raise ValueError("the front is empty, since no trial is feasible: `best` is the least violating, if any")
        return pareto.pick(self.front, shares) if self.goal.several else self.best

    def ranked(self) -> list[Trial]:
        """The trials that succeeded and could be the answer, best first, in the order that the search goes by."""
        trials = sorted((trial for trial in self.history if trial.eligible and not trial.failed), key=self.order)
        feasible = [trial for trial in trials if trial.feasible]
        if self.goal.several and feasible:
            layers = pareto.layers(pareto.losses_of(feasible))
            trials[: len(feasible)] = [feasible[place] for place in layers.argsort(kind="stable")]
        return trials

    def to_frame(self) -> "pd.DataFrame":
        """The history as a table, one row a trial."""
        from samea.trials.table import to_frame  # With pandas, which is slow to load.

        return to_frame(self.history, self.goal, self.front)

    def __repr__(self) -> str:
        hidden = ["best", "variables", "pending", "goal", "order", "noisy", "front"]
        if self.goal.question.objective is None:
            hidden.append("outputs")
        shown = {key: value for key, value in self.items() if value is not None and key not in hidden}
        if self.goal.several:
            shown["front"] = f"{len(self.front)} trials"
        return repr(OptimizeResult(shown, history=f"{len(self.history)} trials"))

    def _repr_html_(self) -> str:
        """A notebook shows the summary. It is taken from the package's front, since analysis builds on this module."""
        import samea

        return samea.summarize(self)._repr_html_()


def _value(ledger: Ledger, found: Answer) -> Any:
    return found.trial.value if ledger.goal.several else ledger.sign * found.loss


def _front(ledger: Ledger, found: Answer) -> list[Trial]:
    return list(found.front) if ledger.goal.several else [found.trial]


def _remarks(ledger: Ledger, found: Answer | None) -> Iterator[str]:
    order = ledger.archive.order
    other = ledger.best_ineligible
    if found is None:
        yield "No valid design has been measured yet." if other else "No trial has succeeded."
    elif found.stderr is not None and not ledger.noisy:
        yield "The values are noisy, so fun is an estimate; noisy=True would search better."
    if found and not found.trial.feasible:
        yield f"No trial met the constraints: x is the least violating{_worst_breach(ledger, found.trial)}."
    elif found and found.maxcv:
        yield "Only lucky draws met the constraints: x is the least violating by the evidence."
    if ledger.goal.several:
        if found and found.maxcv:
            yield "The front is empty."
    elif other and (found is None or order(other) < order(found.trial)):
        yield f"The best measurement, {other.value:.8g} in trial {other.id}, is not at a valid design."


def _worst_breach(ledger: Ledger, trial: Trial) -> str:
    if not ledger.goal.question.subject_to:
        return ""
    worst = trial.constraints.index(trial.maxcv)
    return f", and there {ledger.goal.limits[worst].breach(trial.maxcv)}"
