"""Cheap models of an expensive function: scikit-learn regressors that also give their gradient."""

import samea.support.preload  # noqa: F401
from samea.surrogates.adapters import TrendRegression
from samea.surrogates.base import Surrogate
from samea.surrogates.catalogue import NAMES, Spec, build
from samea.surrogates.compare import compare_surrogates
from samea.surrogates.elm import ExtremeLearningMachine
from samea.surrogates.ensemble import Ensemble
from samea.surrogates.gp import GaussianProcess
from samea.surrogates.kriging import Kriging
from samea.surrogates.metrics import SCORERS, correlation, r2, ranking_preservation, rmse
from samea.surrogates.network import RadialNetwork
from samea.surrogates.polynomial import PolynomialRegression
from samea.surrogates.ranked import RankedEnsemble
from samea.surrogates.rbf import RadialBasis
from samea.surrogates.regions import ClusterRegions, GlobalRegion, NearestRegions, TreeRegions
from samea.surrogates.stepwise import StepwiseRegression
from samea.surrogates.svr import SupportVectorRegression
from samea.surrogates.wrapped import Wrapped

__all__ = [
    "NAMES",
    "SCORERS",
    "ClusterRegions",
    "Ensemble",
    "ExtremeLearningMachine",
    "GaussianProcess",
    "GlobalRegion",
    "Kriging",
    "NearestRegions",
    "PolynomialRegression",
    "RadialBasis",
    "RadialNetwork",
    "RankedEnsemble",
    "Spec",
    "StepwiseRegression",
    "SupportVectorRegression",
    "Surrogate",
    "TreeRegions",
    "TrendRegression",
    "Wrapped",
    "build",
    "compare_surrogates",
    "correlation",
    "r2",
    "ranking_preservation",
    "rmse",
]
