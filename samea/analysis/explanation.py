"""`explain`: what matters, how sure the answer is, and what else would do."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from samea.analysis import html, wording
from samea.analysis.findings import Unsupported, basins, covariance, importance, prices, tolerance
from samea.analysis.models.landscape import MAX_DIMENSION, Landscape
from samea.analysis.models.overall import LEAST_TESTED, SCORES
from samea.analysis.models.regressor import Model
from samea.analysis.models.sample import Sample
from samea.result import Result

MODELLED = ("model", "quality", "importance", "local_importance", "stderr", "tolerance", "alternatives")


@dataclass(repr=False, eq=False)
class Explanation:
    """A figure that the trials cannot support is NaN, and `withheld` has the reason under the attribute's name.

    Attributes:
        importance: Each variable's share of the value's variation over the box.
        local_importance: The same within 5% of each range from the answer.
        stderr: For `LeastSquares`, each parameter's standard error; infinite if the data do not determine it.
        correlation: For `LeastSquares`, between the parameters.
        undetermined: The groups of parameters that the data cannot tell apart. One that stands alone has no effect.
        tolerance: From `low` to `high`, a variable alone costs at most 1% of the `gain`, and breaks no constraint.
        gain: From the median of the first ten trials to the answer.
        constraints: Each simulated constraint's `side`, `limit`, `value` and `margin`, whether it is `active`, and its
            `price`: by how much the value would improve for each unit by which the limit gave way.
        alternatives: The best trials of other basins.
        model: A scikit-learn regressor of the value, whose `predict` takes `return_std`.
        quality: The model's cross-validated scores.
        remarks: What else a reader of the figures should know.
    """

    result: Result
    importance: pd.Series
    local_importance: pd.Series
    stderr: pd.Series
    correlation: pd.DataFrame
    tolerance: pd.DataFrame
    constraints: pd.DataFrame
    alternatives: pd.DataFrame
    quality: pd.Series
    gain: float
    model: Model | None = None
    undetermined: list[list[str]] = field(default_factory=list)
    withheld: dict[str, str] = field(default_factory=dict)
    remarks: list[str] = field(default_factory=list)

    def __repr__(self) -> str:
        return "\n\n".join(section.text() for section in wording.sections(self))

    def _repr_html_(self) -> str:
        return "".join(f"<h4>{section.title}</h4>{html.section(section)}" for section in wording.sections(self))


def explain(result: Result) -> Explanation:
    """What a run's trials say about its answer. It makes no call of the function, and takes `load`'s result too."""
    return explain_landscape(Landscape(Sample(result)))


def explain_landscape(landscape: Landscape) -> Explanation:
    explanation = _blank(landscape.sample)
    if not landscape.can_be_modelled:
        dimension = landscape.sample.space.dimension
        reason = f"The models take 1 to {MAX_DIMENSION} free variables, and this run has {dimension}."
        explanation.withheld = dict.fromkeys(MODELLED, reason)
        return explanation
    # Small matrices are slower on many threads, and each finding judges its own overflows.
    with threadpool_limits(1, user_api="blas"), np.errstate(all="ignore"):
        for name, step in STEPS.items():
            with _withholding(explanation, name):
                step(explanation, landscape)
    return explanation


@contextmanager
def _withholding(explanation: Explanation, name: str) -> Iterator[None]:
    try:
        yield
    except Unsupported as reason:
        explanation.withheld[name] = str(reason)


def _blank(sample: Sample) -> Explanation:
    names = sample.space.names
    return Explanation(
        sample.result,
        importance=pd.Series(np.nan, names, name="importance"),
        local_importance=pd.Series(np.nan, names, name="local_importance"),
        stderr=pd.Series(np.nan, names, name="stderr"),
        correlation=pd.DataFrame(np.nan, names, names),
        tolerance=pd.DataFrame(np.nan, names, tolerance.COLUMNS),
        constraints=prices.margins(sample),
        alternatives=basins.table_of(sample, []),
        quality=pd.Series(np.nan, SCORES, name="quality"),
        gain=sample.gain,
    )


def _model(explanation: Explanation, landscape: Landscape) -> None:
    if landscape.overall is None:
        raise Unsupported("Too few trials lie apart and differ in value.")
    explanation.model = Model(landscape.sample.space.bounds, explanation.result.maximize).adopt(landscape.overall)


def _quality(explanation: Explanation, landscape: Landscape) -> None:
    if landscape.overall is None or landscape.overall.verdict is None:
        raise Unsupported(f"Cross-validation needs {LEAST_TESTED} trials that lie well apart and differ in value.")
    explanation.quality = landscape.overall.verdict.quality


def _importance(explanation: Explanation, landscape: Landscape) -> None:
    explanation.importance[:] = importance.over_the_box(landscape)


def _local_importance(explanation: Explanation, landscape: Landscape) -> None:
    explanation.local_importance[:] = importance.near_the_answer(landscape)


def _stderr(explanation: Explanation, landscape: Landscape) -> None:
    found = covariance.uncertainty(landscape)
    explanation.stderr[:] = found.stderr
    explanation.correlation = found.correlation
    explanation.undetermined = found.undetermined
    explanation.remarks += found.remarks
    if found.reason:
        raise Unsupported(found.reason)


def _tolerance(explanation: Explanation, landscape: Landscape) -> None:
    explanation.tolerance = tolerance.tolerance(landscape)
    tolerance.check_complete(explanation.tolerance, landscape)


def _prices(explanation: Explanation, landscape: Landscape) -> None:
    table = explanation.constraints
    if table["active"].any():
        table["price"] = prices.prices(landscape)
    if table["price"].isna().any():
        raise Unsupported("The trials do not fix the gradients well enough for every price.")


def _alternatives(explanation: Explanation, landscape: Landscape) -> None:
    explanation.alternatives = basins.alternatives(landscape)


STEPS = {
    "model": _model,
    "quality": _quality,
    "importance": _importance,
    "local_importance": _local_importance,
    "stderr": _stderr,
    "tolerance": _tolerance,
    "constraints": _prices,
    "alternatives": _alternatives,
}
