"""A least-squares fit against its observations, with the residuals."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from samea.analysis.plots import style
from samea.problem.least_squares import LeastSquares
from samea.problem.outputs import by_name
from samea.result import Result
from samea.support.arrays import Array

MAX_SERIES = 6
# Names fit under an axis up to this many, and error bars can be told apart up to this many.
MAX_TICKS = 30
MAX_ERROR_BARS = 100


def fit(result: Result, figure: Figure | None = None, *, narrow: bool = False) -> Figure:
    """For `LeastSquares`: the outputs at the answer against the observations, and under them the residuals."""
    squares = result.goal.question.objective
    if not isinstance(squares, LeastSquares) or result.best is None:
        raise ValueError("a fit needs objective=LeastSquares and a trial that succeeded")
    series = list(_series(result, squares).items())[:MAX_SERIES]
    figure = style.canvas(figure, 4.2 if narrow else 9, 0.5 + 3.8 * len(series))
    panels = figure.subplots(2 * len(series), height_ratios=[2, 1] * len(series))
    for (name, (columns, ticks)), above, below in zip(series, panels[::2], panels[1::2]):
        below.sharex(above)
        _draw(above, below, columns, weighted=squares.sigma is not None)
        _label(above, below, name, ticks)
    style.legend(figure)
    return figure


def _series(result: Result, squares: LeastSquares) -> dict[str, tuple[Array, list[str]]]:
    """For each array, and for all single numbers together: the rows output, observed and sigma, and any names."""
    outputs = by_name(result.outputs)
    series = {}
    numbers = {}
    for name in squares.names or outputs:
        parts = np.broadcast_arrays(outputs[name], squares.observed_of(name), squares.sigma_of(name))
        columns = np.array([part.ravel() for part in parts])
        if columns.shape[1] > 1:
            series[name] = columns, list[str]()
        else:
            numbers[name] = columns
    if numbers:
        series["single numbers"] = np.hstack(list(numbers.values())), list(numbers)
    return series


def _draw(above: Axes, below: Axes, columns: Array, weighted: bool) -> None:
    output, observed, sigma = columns
    places = np.arange(len(output))
    dots: dict[str, Any] = {"linestyle": "", "markersize": 4 if len(output) <= MAX_ERROR_BARS else 2}
    dots["rasterized"] = len(output) > style.MAX_VECTOR_POINTS
    if weighted and len(output) <= MAX_ERROR_BARS:
        above.vlines(places, observed - sigma, observed + sigma, color=style.GREY, linewidth=1, label="sigma")
    above.plot(places, observed, marker="o", color=style.BLACK, fillstyle="none", label="observed", **dots)
    above.plot(places, output, color=style.BLUE, label="fit")
    below.axhline(0, color=style.GREY, linewidth=1)
    below.plot(places, (output - observed) / sigma, marker="o", color=style.BLUE, label="fit less observed", **dots)
    below.set_ylabel("residual / sigma" if weighted else "residual")


def _label(above: Axes, below: Axes, name: str, ticks: list[str]) -> None:
    above.set_ylabel(style.text(name))
    above.tick_params(labelbottom=False)
    if ticks:  # Numbers by name are in no order that a line could follow.
        above.lines[-1].set(linestyle="", marker="_", markersize=14)
    if 0 < len(ticks) <= MAX_TICKS:
        below.set_xticks(range(len(ticks)), [style.text(tick) for tick in ticks], rotation=30)
    else:
        below.set_xlabel("entry")
        below.xaxis.set_major_locator(MaxNLocator("auto", steps=style.ROUND_STEPS, integer=True))
