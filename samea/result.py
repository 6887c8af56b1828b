"""What the user gets back."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from scipy.optimize import OptimizeResult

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
    """

    @classmethod
    def of(cls, ledger: Ledger, seed: int, message: str, judge: Callable[[Ledger], Answer | None] = answer) -> "Result":
        best, loss, stderr = judge(ledger) or (None, None, None)
        if stderr is not None and not ledger.noisy:
            message += " The values are noisy, so fun is an estimate; noisy=True would search better."
        if best is None:
            message += " No trial has succeeded."
        elif not best.feasible:
            message += " No trial met the constraints: x is the least violating."
        return cls(
            x=best and best.x,
            fun=None if loss is None else ledger.sign * loss,
            success=bool(best and best.feasible),
            message=message,
            feasible=bool(best and best.feasible),
            maxcv=best and best.maxcv,
            stderr=stderr,
            nfev=ledger.spent,
            nit=ledger.improvements,
            seed=seed,
            maximize=ledger.sign < 0,
            history=list(ledger.history),
            pending=list(ledger.pending.values()),
            best=best,
            variables=dict(zip(ledger.space.names, ledger.space.variables)),
            own_seconds=ledger.own_seconds,
        )

    def to_frame(self) -> "pd.DataFrame":
        """The history as a table, one row a trial."""
        import pandas as pd

        return pd.DataFrame([_row(trial) for trial in self.history])

    def __repr__(self) -> str:
        hidden = ("best", "variables", "pending")
        shown = {key: value for key, value in self.items() if value is not None and key not in hidden}
        return repr(OptimizeResult(shown, history=f"{len(self.history)} trials"))


def _row(trial: Trial) -> dict[str, Any]:
    x = trial.x
    variables = x if isinstance(x, dict) else {f"x[{index}]": value for index, value in enumerate(x)}
    outputs = {
        "value": trial.value,
        **{f"constraints[{index}]": value for index, value in enumerate(trial.constraints)},
        "feasible": trial.feasible,
        **{name: getattr(trial, name) for name in ("error", "seconds", "origin", "predicted", "info")},
    }
    inputs = {f"x.{name}" if name in outputs or name == "id" else name: value for name, value in variables.items()}
    return {"id": trial.id, **inputs, **outputs}
