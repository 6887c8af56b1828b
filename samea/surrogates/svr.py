"""Support vector regression."""

import numpy as np

from samea.support.arrays import Array
from samea.surrogates.rbf import RadialSum
from samea.surrogates.wrapped import insulated


class SupportVectorRegression(RadialSum):
    """scikit-learn's SVR with a Gaussian kernel, on scaled data and with an analytic gradient.

    `gamma` applies to points in [-1, 1] and is 1 / variables by default. `epsilon` is in standard deviations of y.
    """

    def __init__(self, C: float = 100.0, gamma: float | None = None, epsilon: float = 0.03) -> None:
        self.C = C
        self.gamma = gamma
        self.epsilon = epsilon

    def _learn(self, Z: Array, t: Array) -> None:
        from sklearn.svm import SVR

        self.kernel_name_, self.slope_ = "gaussian", np.zeros(Z.shape[1])
        self.sharpness_ = 1 / Z.shape[1] if self.gamma is None else self.gamma
        machine = insulated(SVR(C=self.C, gamma=self.sharpness_, epsilon=self.epsilon)).fit(Z, t)
        self.centres_, self.weights_ = machine.support_vectors_, machine.dual_coef_[0]
        self.intercept_ = machine.intercept_[0]
