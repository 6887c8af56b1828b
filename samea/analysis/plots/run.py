"""The trials of a run, against their cost and against each variable."""

import itertools
from collections.abc import Mapping, Sequence
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from samea.analysis.history import costs, gains, inside, named
from samea.analysis.plots import style
from samea.analysis.plots.front import along_front, growth
from samea.analysis.plots.scale import fit_value_axis
from samea.analysis.plots.style import COLOURS, GREY, MAX_VECTOR_POINTS, RED, ROUND_STEPS, text
from samea.problem.variables import Choice, Variable
from samea.result import Result
from samea.trials.trial import Trial


def convergence(
    runs: Result | Sequence[Result] | Mapping[str, Result], figure: Figure | None = None, *, narrow: bool = False
) -> Figure:
    """The best value so far, with every trial, and a marker on each gain that shows who proposed it.

    `runs` is a result, a list of them, or a mapping from label to result. Under several objectives it draws the
    hypervolume of the front.
    """
    labelled = _labelled(runs)
    figure = style.canvas(figure, 4.2 if narrow else 9, 4.5)
    if any(result.goal.several for result in labelled.values()):
        return growth(labelled, figure)
    axes = figure.add_subplot(xlabel="evaluations")
    origins = dict.fromkeys(trial.origin for result in labelled.values() for _, trial in gains(result))
    alone = len(labelled) == 1
    for (label, result), colour in zip(labelled.items(), itertools.cycle(COLOURS)):
        _scatter(axes, costs(result), result.history, GREY if alone else colour)
        _staircase(axes, result, label, "black" if alone else colour)
        for origin in origins:
            marker, own = style.ORIGINS.get(origin, style.OTHER_ORIGIN)
            _mark_gains(axes, result, origin, marker=marker, color=own if alone else colour)
    axes.xaxis.set_major_locator(MaxNLocator("auto", steps=ROUND_STEPS, integer=True))
    axes.set_ylabel(fit_value_axis(axes, list(labelled.values())))
    style.legend(figure, neutral=[] if alone else [text(label) for label in labelled])
    return figure


def variables(
    result: Result, names: Sequence[str] | None = None, figure: Figure | None = None, *, narrow: bool = False
) -> Figure:
    """The value against each of the named variables; by default, against the first 48 that are free."""
    names = style.chosen(result, names)
    if result.goal.several:
        return along_front(result, names, figure, narrow)
    figure, panels = style.panels(figure, names, narrow)
    points = [named(result, trial) for trial in inside(result)]
    for name, axes in zip(names, panels):
        _panel(axes, result, result.variables[name], [point[name] for point in points])
        title = fit_value_axis(axes, [result])
        axes.tick_params(which="both", labelleft=axes.get_subplotspec().is_first_col())  # type: ignore[union-attr]
    figure.supylabel(title, fontsize="medium")
    style.legend(figure)
    return figure


def _labelled(runs: Any) -> dict[str, Result]:
    if isinstance(runs, Result):
        return {"front so far" if runs.goal.several else "best so far": runs}
    labelled = dict(runs) if isinstance(runs, Mapping) else {f"run {n}": run for n, run in enumerate(runs, start=1)}
    if not labelled or not all(isinstance(run, Result) for run in labelled.values()):
        raise ValueError("runs must be a result, a list of results, or a mapping from label to result")
    return labelled


def _scatter(axes: Axes, places: Sequence[float], trials: Sequence[Trial], colour: str) -> None:
    """Failed trials have no value, and go along the top edge."""
    kinds: dict[str, dict[str, Any]] = {
        "trial": {"marker": ".", "color": colour, "alpha": 0.5, "markeredgewidth": 0, "markersize": 7},
        "infeasible": {"marker": "o", "color": colour, "alpha": 0.6, "fillstyle": "none", "markersize": 4},
        "failed": {"marker": "x", "color": RED if colour == GREY else colour, "transform": axes.get_xaxis_transform()},
    }
    for kind, look in kinds.items():
        own = [(place, 0.98 if t.failed else t.value) for place, t in zip(places, trials) if _kind(t) == kind]
        if own:
            axes.plot(*zip(*own), linestyle="", label=kind, rasterized=len(own) > MAX_VECTOR_POINTS, **look)


def _kind(trial: Trial) -> str:
    if trial.failed:
        return "failed"
    return "trial" if trial.feasible else "infeasible"


def _staircase(axes: Axes, result: Result, label: str, colour: str) -> None:
    steps = [(count, trial.value) for count, trial in gains(result)]
    if steps:
        axes.step(*zip(*steps, (result.nfev, steps[-1][1])), where="post", color=colour, label=text(label))
    if result.stderr is not None:  # Under noise the staircase follows the luckiest draws.
        axes.axhline(result.fun, color=colour, linestyle="--", linewidth=1, label="estimate at the answer")


def _mark_gains(axes: Axes, result: Result, origin: str, **look: Any) -> None:
    if own := [(count, trial.value) for count, trial in gains(result) if trial.origin == origin]:
        axes.plot(*zip(*own), linestyle="", markersize=5, label=f"gain: {text(origin)}", zorder=3, **look)


def _panel(axes: Axes, result: Result, variable: Variable, values: list[Any]) -> None:
    places = [variable.level(value) for value in values] if isinstance(variable, Choice) else values
    _scatter(axes, places, inside(result), GREY)
    if result.best is not None:
        place = places[inside(result).index(result.best)]
        style.mark_answer(axes, place, result.fun)
    style.variable_axis(axes, variable)
    if not isinstance(variable, Choice):
        for bound in (variable.low, variable.high):
            axes.axvline(bound, color=GREY, linestyle=":", linewidth=1, label="bound")
