"""Any scikit-learn regressor as a surrogate."""

import numpy as np
from sklearn.base import BaseEstimator, clone

from samea.support.arrays import Array
from samea.surrogates.base import ScaledSurrogate

# Of the data's half-width. Wide enough for regressors that compute in single precision.
DIFFERENCE_STEP = 1e-3


class Wrapped(ScaledSurrogate):
    """A regressor (by default a linear one) on scaled data, with a gradient from central differences."""

    def __init__(self, regressor: BaseEstimator | None = None) -> None:
        self.regressor = regressor

    def _learn(self, Z: Array, t: Array) -> None:
        from sklearn.linear_model import LinearRegression

        self.regressor_ = insulated(LinearRegression() if self.regressor is None else clone(self.regressor))
        self.regressor_.fit(Z, t)
        steps = DIFFERENCE_STEP * np.eye(Z.shape[1])
        self.stencil_ = np.vstack([np.zeros(Z.shape[1]), steps, -steps])

    def _estimate(self, Z: Array) -> Array:
        return np.asarray(self.regressor_.predict(Z), dtype=float).reshape(len(Z))

    def _value_and_gradient(self, z: Array) -> tuple[float, Array]:
        values = self._estimate(z + self.stencil_)
        ahead, behind = values[1:].reshape(2, -1)
        return values[0], (ahead - behind) / (2 * DIFFERENCE_STEP)


def insulated(regressor: BaseEstimator) -> BaseEstimator:
    """SVR and NuSVR offer no `random_state`, yet every fit draws an unused seed from NumPy's global generator."""
    for part in (regressor, *regressor.get_params().values()):
        if isinstance(part, BaseEstimator) and getattr(part, "random_state", 0) is None:
            part.random_state = 0
    return regressor
