"""Hyperparameters, judged on held-out rows of two data sets that come with scikit-learn."""

from functools import cache

import numpy as np
from scipy.linalg import cho_factor, cho_solve
from scipy.spatial.distance import cdist
from scipy.special import expit

from benchmarks.problems.simulation import Simulation, root_mean_square
from samea.support.arrays import Array

TRAINING_ROWS = 100  # Few, to keep an evaluation quick.
HELD_OUT_ROWS = 200


@cache
def _split(name: str) -> tuple[Array, Array, Array, Array]:
    """Standardised features and their targets for training, then the same held out."""
    from sklearn import datasets, model_selection, preprocessing

    features, targets = getattr(datasets, f"load_{name}")(return_X_y=True)
    train, test, train_targets, test_targets = model_selection.train_test_split(
        preprocessing.scale(features), targets, train_size=TRAINING_ROWS, test_size=HELD_OUT_ROWS, random_state=0
    )
    return train, train_targets, test, test_targets


def kernel_ridge(logs: Array) -> Array:
    """The errors on Efron et al.'s (2004) diabetes data, from a length scale for each feature and the ridge."""
    train, targets, test, truth = _split("diabetes")
    scales = 10 ** logs[:-1]
    ridge = 10 ** logs[-1]
    kernel = np.exp(-cdist(np.vstack([train, test]) / scales, train / scales, "sqeuclidean") / 2)
    weights = cho_solve(cho_factor(kernel[: len(train)] + ridge * np.eye(len(train))), targets - targets.mean())
    return targets.mean() + kernel[len(train) :] @ weights - truth


KERNEL_RIDGE = Simulation(kernel_ridge, [(-0.5, 2)] * 10 + [(-4, 1)], root_mean_square)


def training(x: Array) -> Array:
    """The margins of a logistic model on Wolberg et al.'s breast cancer data after 20 steps of gradient descent."""
    train, labels, test, truth = _split("breast_cancer")
    rate, weight_decay, smoothing = 10 ** x[:3]
    momentum, rate_decay = x[3:]
    weights = velocity = np.zeros(train.shape[1])
    targets = labels + smoothing * (0.5 - labels)
    for step in range(20):
        gradient = (expit(train @ weights) - targets) @ train / len(train) + weight_decay * weights
        velocity = momentum * velocity - rate * rate_decay**step * gradient
        weights = weights + velocity
    return (2 * truth - 1) * (test @ weights)


def log_loss(margins: Array, x: Array) -> float:
    return float(np.mean(np.logaddexp(0, -margins)))


TRAINING = Simulation(training, [(-3, 1), (-5, -1), (-4, -0.5), (0, 0.99), (0.7, 1)], log_loss)
