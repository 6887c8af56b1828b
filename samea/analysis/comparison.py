"""Comparing surrogates on arrays, on a run's trials or on a table."""

from typing import Any

import pandas as pd

from samea.analysis.history import check_one_objective, inside
from samea.result import Result
from samea.surrogates import compare


def compare_surrogates(X: Any, y: Any = None, models: Any = compare.USUAL_MODELS, **options: Any) -> pd.DataFrame:
    """A row a model, best first by ranking preservation: its cross-validated scores and its seconds a fold.

    Give the points `X` and their values `y`, or a result alone: then the models get its successful trials, scaled as
    the search saw them. The `options` are `folds`, `max_points` and `seed`.
    """
    if isinstance(X, Result) != (y is None):
        raise ValueError("give X and y, or a result alone")
    if isinstance(X, Result):
        check_one_objective(X, "a comparison of surrogates")
        trials = [trial for trial in inside(X) if not trial.failed]
        if not trials:
            raise ValueError("the run has no successful trial to compare models on")
        X, y = [trial.point for trial in trials], [trial.value for trial in trials]
    return compare.compare_surrogates(X, y, models, **options)
