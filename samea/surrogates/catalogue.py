"""From a name, a list or a regressor to a model."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TypeAlias

import numpy as np
from sklearn.base import BaseEstimator, clone

from samea.surrogates.adapters import TrendRegression
from samea.surrogates.base import Surrogate, option
from samea.surrogates.correlations import CORRELATIONS
from samea.surrogates.elm import ExtremeLearningMachine
from samea.surrogates.ensemble import Ensemble
from samea.surrogates.gp import GaussianProcess
from samea.surrogates.kriging import Kriging
from samea.surrogates.network import RadialNetwork
from samea.surrogates.polynomial import PolynomialRegression
from samea.surrogates.ranked import RankedEnsemble
from samea.surrogates.rbf import KERNELS, RadialBasis
from samea.surrogates.stepwise import StepwiseRegression
from samea.surrogates.svr import SupportVectorRegression
from samea.surrogates.wrapped import Wrapped

Spec: TypeAlias = "str | BaseEstimator | Sequence[Spec]"

NAMES: dict[str, Callable[[], Surrogate]] = {
    "trend": TrendRegression,
    "gp": GaussianProcess,
    "rbf": RadialBasis,
    "pr": PolynomialRegression,
    "elm": ExtremeLearningMachine,
    "gppr": Ensemble,
    "quadratic": partial(PolynomialRegression, cross_terms=True),
    "stepwise": StepwiseRegression,
    "kriging": Kriging,
    "rbfn": RadialNetwork,
    "svr": SupportVectorRegression,
    "ranked": RankedEnsemble,
    **{f"kriging_{name}": partial(Kriging, name) for name in CORRELATIONS if name != "gaussian"},
    **{f"rbf_{kernel}": partial(RadialBasis, kernel) for kernel in KERNELS},
}


def build(spec: Spec, seed: int | None = None) -> Surrogate:
    """A new model from a name, a list (the mean of its members) or a scikit-learn regressor, which is copied.

    Every `random_state` in it that is None gets the seed, so that none draws from NumPy's global generator.
    """
    model = unseeded(spec)
    unset = [key for key, value in model.get_params().items() if key.endswith("random_state") and value is None]
    state = int(np.random.SeedSequence().generate_state(1)[0]) if seed is None else seed % 2**32
    return model.set_params(**dict.fromkeys(unset, state))


def unseeded(spec: Spec) -> Surrogate:
    if isinstance(spec, str):
        return option("surrogate", spec, NAMES)()
    if isinstance(spec, list | tuple) and spec:
        for member in spec:
            unseeded(member)  # a misspelt member is an error now, and not at the first fit
        return Ensemble(tuple(spec))
    if isinstance(spec, Surrogate):
        return clone(spec)
    if hasattr(spec, "fit") and hasattr(spec, "predict"):
        return Wrapped(clone(spec))
    raise ValueError(f"A surrogate is a name, a scikit-learn regressor or a non-empty list of them, not {spec!r}.")
