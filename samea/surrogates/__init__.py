"""Cheap models of an expensive function: scikit-learn regressors that also give their gradient."""

from samea.surrogates.base import Surrogate
from samea.surrogates.catalogue import NAMES, Spec, build
from samea.surrogates.elm import ExtremeLearningMachine
from samea.surrogates.ensemble import Ensemble
from samea.surrogates.gp import GaussianProcess
from samea.surrogates.polynomial import PolynomialRegression
from samea.surrogates.rbf import RadialBasis
from samea.surrogates.wrapped import Wrapped

__all__ = [
    "NAMES",
    "Ensemble",
    "ExtremeLearningMachine",
    "GaussianProcess",
    "PolynomialRegression",
    "RadialBasis",
    "Spec",
    "Surrogate",
    "Wrapped",
    "build",
]
