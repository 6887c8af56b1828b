"""Time each surrogate beside its nearest equivalent in a library: `python -m benchmarks.speed.surrogate_speed`."""

import signal
import time
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import Annotated, Any

import numpy as np
import pandas as pd
import typer
from scipy.interpolate import RBFInterpolator
from sklearn.feature_selection import SequentialFeatureSelector
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF, ConstantKernel, WhiteKernel
from sklearn.kernel_approximation import Nystroem, RBFSampler
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures, SplineTransformer
from sklearn.svm import SVR
from threadpoolctl import threadpool_limits

import samea
from benchmarks.meter import Stop
from benchmarks.problems.classics import PAPER_FUNCTIONS, classic
from samea.support.arrays import Array
from samea.surrogates import GaussianProcess, build, r2, rmse
from samea.surrogates.base import standardise, unit_box

Predict = Callable[[Array], Array]
Fit = Callable[[Array, Array], Predict]

DIMENSION = 10
# A call is repeated until this many CPU seconds have gone, and the quickest counts.
PATIENCE = 0.1
STRIDE = 100  # Along a run, scikit-learn's GP is fitted to every so many neighbourhoods.
HELD_OUT = 20  # The points on which both are scored there.


def scikit_gp() -> GaussianProcessRegressor:
    """The same model as ours. Without the amplitude and the bounds, its fits collapse."""
    shape = ConstantKernel(1, (1e-3, 1e7)) * RBF(np.full(DIMENSION, 2.0), (1e-2, 1e3))
    return GaussianProcessRegressor(shape + WhiteKernel(1e-3, (1e-10, 10)))


def scikit(*steps: Any) -> Fit:
    model = make_pipeline(*steps) if len(steps) > 1 else steps[0]
    return lambda X, y: model.fit(X, y).predict


def smt(correlation: str, X: Array, y: Array) -> Predict:
    """One start instead of its default ten, which only makes it quicker."""
    from smt.surrogate_models import KRG

    model = KRG(corr=correlation, n_start=1, print_global=False)
    model.set_training_values(X, y)
    model.train()
    return lambda queries: model.predict_values(queries).ravel()


def peers() -> dict[str, tuple[str, Fit]]:
    products = PolynomialFeatures(2, include_bias=False)
    line = LinearRegression()
    forward = SequentialFeatureSelector(line, tol=0.005, cv=2)
    squares = SplineTransformer(n_knots=2, degree=2, extrapolation="continue")
    return {
        "gp": ("GaussianProcessRegressor", scikit(scikit_gp())),
        "kriging": ("SMT KRG", partial(smt, "squar_exp")),
        "kriging_exponential": ("SMT KRG", partial(smt, "abs_exp")),
        "rbf": ("RBFInterpolator", partial(RBFInterpolator, kernel="linear")),
        "rbf_cubic": ("RBFInterpolator", partial(RBFInterpolator, kernel="cubic")),
        "pr": ("SplineTransformer + LinearRegression", scikit(squares, line)),
        "quadratic": ("PolynomialFeatures + LinearRegression", scikit(products, line)),
        "stepwise": ("SequentialFeatureSelector", scikit(products, forward, line)),
        "elm": ("RBFSampler + LinearRegression", scikit(RBFSampler(gamma=0.1, random_state=0), line)),
        "rbfn": ("Nystroem + LinearRegression", scikit(Nystroem(n_components=30, random_state=0), line)),
        "svr": ("SVR", scikit(SVR(C=100, gamma=1 / DIMENSION, epsilon=0.03))),
    }


def timed(call: Callable[[], Any], patience: float = PATIENCE) -> tuple[Any, float]:
    seconds: list[float] = []
    while not seconds or sum(seconds) < patience:
        start = time.thread_time()  # while a CPU limit is set, Linux moves the process's clock only in ticks
        result = call()
        seconds.append(time.thread_time() - start)
    return result, min(seconds)


def scaled_sample(size: int) -> tuple[Array, Array]:
    """A shifted Rosenbrock function, already scaled, so that the peers need no scalers."""
    problem = classic("rosenbrock", 101, dimension=DIMENSION)
    Z = np.random.default_rng(0).uniform(-1, 1, (size, DIMENSION))
    return Z, standardise(np.array([problem.function(z * problem.upper) for z in Z]))[0]


def side_by_side(name: str, size: int, limit: float) -> dict[str, Any]:
    Z, t = scaled_sample(size + 500)
    X, queries = np.split(Z, [size])
    y, values = np.split(t, [size])
    model = build(name, 0)
    row = {"model": name, "fit ms": 1e3 * timed(lambda: model.fit(X, y))[1], "R²": r2(values, model.predict(queries))}
    row["point µs"] = 1e6 * timed(lambda: model.value_and_gradient(queries[0]), PATIENCE / 10)[1]
    row["peer"], fit = peers()[name]
    with cpu_limit(limit):
        predict, seconds = timed(lambda: fit(X, y))
        row |= {"its fit ms": 1e3 * seconds, "its R²": r2(values, predict(queries))}
        row["its point µs"] = 1e6 * timed(lambda: predict(queries[:1]), PATIENCE / 10)[1]
    return row


@contextmanager
def cpu_limit(seconds: float) -> Iterator[None]:
    """Abandon the block after so much CPU time."""

    def stop(*_: object) -> None:
        raise Stop

    signal.signal(signal.SIGPROF, stop)
    signal.setitimer(signal.ITIMER_PROF, seconds)
    with suppress(Stop):
        try:
            yield
        finally:
            signal.setitimer(signal.ITIMER_PROF, 0)


def neighbourhoods(function: str, evaluations: int) -> list[tuple[Array, Array]]:
    """The data of each fit in a run of `sama-gp`."""
    seen = []

    class Recorder(GaussianProcess):
        def learn(self, X: Array, y: Array) -> "Recorder":
            seen.append((X.copy(), y.copy()))
            return super().learn(X, y)

    problem = classic(function, 101, dimension=DIMENSION)
    samea.optimize(problem.function, problem.bounds, strategy=Recorder(), max_evals=evaluations, seed=0, progress=False)
    return seen


def along_a_run(function: str, evaluations: int) -> Iterator[dict[str, Any]]:
    """Our GP follows every neighbourhood. At intervals it and scikit-learn's predict points held out."""
    model = build("gp")
    data = [scaled(X, y) for X, y in neighbourhoods(function, evaluations)]
    for index, (Z, t) in enumerate(data):
        if (index + 1) % STRIDE:
            model.learn(Z, t)
            continue
        held = np.random.default_rng(index).permutation(len(t)) < HELD_OUT
        warm = GaussianProcessRegressor(scikit_gp().fit(*data[index - 1]).kernel_)
        for name, fit in (("samea", model.learn), ("scikit-learn", scikit_gp().fit), ("scikit-learn, warm", warm.fit)):
            fitted, seconds = timed(partial(fit, Z[~held], t[~held]), 0)
            error = rmse(t[held], fitted.predict(Z[held]))
            yield {"function": function, "GP": name, "fit ms": 1e3 * seconds, "RMSE": error}


def scaled(X: Array, y: Array) -> tuple[Array, Array]:
    middle, zoom = unit_box(X)
    return (X - middle) * zoom, standardise(y)[0]


def show(title: str, table: pd.DataFrame) -> None:
    typer.echo(f"{title}\n{table.to_string(float_format=lambda number: f'{number:.4g}', na_rep='-')}\n")


def main(
    size: Annotated[list[int], typer.Option(min=40, help="Training points; repeatable.")] = [100, 2000],  # noqa: B006
    model: Annotated[list[str] | None, typer.Option(help="Repeatable; all by default.")] = None,
    limit: Annotated[float, typer.Option(min=1, help="CPU seconds after which a peer is stopped.")] = 60,
    evaluations: Annotated[int, typer.Option(min=0, help="The length of each run that the GP follows, or 0.")] = 1500,
) -> None:
    """Print fit times, times for one point, and accuracy. The Kriging rows need SMT."""
    with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
        for points in size:
            rows = [side_by_side(name, points, limit) for name in model or peers()]
            show(f"{points} points, {DIMENSION} variables", pd.DataFrame(rows).set_index("model"))
        if rows := [row for name in PAPER_FUNCTIONS if evaluations for row in along_a_run(name, evaluations)]:
            show("The GP along a run, medians", pd.DataFrame(rows).groupby(["function", "GP"]).median())


if __name__ == "__main__":
    typer.run(main)
