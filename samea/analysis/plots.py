"""Pictures of a run. Each function draws on the Matplotlib figure that it is given, or on a new one, and returns it."""

import itertools
import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from samea.analysis.summary import costs, gains, inside, named
from samea.problem.variables import Choice, Variable
from samea.result import Result
from samea.support.arrays import Array
from samea.trials.trial import Trial

__all__ = ["convergence", "variables"]

# Okabe and Ito's colours, which colour-blind readers can tell apart.
COLOURS = ("#0072B2", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
GREY, RED = "#999999", "#D55E00"
MARKERS = "osD^vP<>Xp"
# Positive values that span more than this factor get a log scale.
LOG_SPAN = 100
# If the worst tenth of the values would stretch the axis by more than this factor, it is left off the scale.
BULK, STRETCH = 0.9, 3
# Values this large stand for a failure, and Matplotlib's ticks overflow on them.
PENALTY = 1e100
# Past so many, points are drawn as pixels even in a vector format, which keeps the file small.
MAX_VECTOR_POINTS = 500
ROUND_STEPS = (1, 2, 5, 10)
PANELS_A_ROW, MAX_PANELS = 4, 48


def convergence(runs: Result | Sequence[Result] | Mapping[str, Result], figure: Figure | None = None) -> Figure:
    """The best value so far, with every trial, and a marker on each gain that shows who proposed it.

    `runs` is a result, a list of them, or a mapping from label to result.
    """
    labelled = _labelled(runs)
    figure = _canvas(figure, 9, 4.5)
    axes = figure.add_subplot(xlabel="evaluations")
    origins = dict.fromkeys(trial.origin for result in labelled.values() for _, trial in gains(result))
    markers = dict(zip(origins, itertools.cycle(MARKERS)))
    alone = len(labelled) == 1
    for (label, result), colour in zip(labelled.items(), itertools.cycle(COLOURS)):
        _scatter(axes, costs(result), result.history, GREY if alone else colour)
        _staircase(axes, result, label, "black" if alone else colour)
        for (origin, marker), own in zip(markers.items(), itertools.cycle(COLOURS)):
            _mark_gains(axes, result, origin, marker=marker, color=own if alone else colour)
    axes.xaxis.set_major_locator(MaxNLocator(steps=ROUND_STEPS, integer=True))
    axes.set_ylabel(_scale(axes, list(labelled.values())))
    _legend(figure, neutral=[] if alone else [_text(label) for label in labelled])
    return figure


def variables(result: Result, names: Sequence[str] | None = None, figure: Figure | None = None) -> Figure:
    """The value against each of the named variables; by default, against the first 48 that are free."""
    free = [name for name, variable in result.variables.items() if variable.size > 1]
    names = list(names or free[:MAX_PANELS] or result.variables)
    if odd := [name for name in names if name not in result.variables]:
        raise ValueError(f"{odd[0]!r} is none of the variables {list(result.variables)}")
    rows = math.ceil(len(names) / PANELS_A_ROW)
    columns = math.ceil(len(names) / rows)
    figure = _canvas(figure, 2 + 2.6 * columns, 0.3 + 2.6 * rows)
    points = [named(result, trial) for trial in inside(result)]
    for index, name in enumerate(names):
        axes = figure.add_subplot(rows, columns, index + 1, xlabel=_text(name))
        _panel(axes, result, result.variables[name], [point[name] for point in points])
        title = _scale(axes, [result])
        axes.tick_params(which="both", labelleft=index % columns == 0)
    figure.supylabel(title, fontsize="medium")
    _legend(figure)
    return figure


def _labelled(runs: Any) -> dict[str, Result]:
    if isinstance(runs, Result):
        return {"best so far": runs}
    labelled = dict(runs) if isinstance(runs, Mapping) else {f"run {n}": run for n, run in enumerate(runs, start=1)}
    if not labelled or not all(isinstance(run, Result) for run in labelled.values()):
        raise ValueError("runs must be a result, a list of results, or a mapping from label to result")
    return labelled


def _canvas(figure: Figure | None, width: float, height: float) -> Figure:
    if figure is None:
        from matplotlib import pyplot

        figure = pyplot.figure()
    figure.set_size_inches(width, height)
    figure.set_layout_engine("constrained")
    return figure


def _scatter(axes: Axes, places: Sequence[float], trials: Sequence[Trial], colour: str) -> None:
    """Failed trials have no value, and go along the top edge."""
    kinds: dict[str, dict[str, Any]] = {
        "trial": {"marker": ".", "color": colour, "alpha": 0.5, "markeredgewidth": 0, "markersize": 7},
        "infeasible": {"marker": "o", "color": colour, "alpha": 0.6, "fillstyle": "none", "markersize": 4},
        "failed": {"marker": "x", "color": RED if colour == GREY else colour, "transform": axes.get_xaxis_transform()},
    }
    for kind, style in kinds.items():
        own = [(place, 0.98 if t.failed else t.value) for place, t in zip(places, trials) if _kind(t) == kind]
        if own:
            axes.plot(*zip(*own), linestyle="", label=kind, rasterized=len(own) > MAX_VECTOR_POINTS, **style)


def _kind(trial: Trial) -> str:
    return "failed" if trial.failed else "trial" if trial.feasible else "infeasible"


def _staircase(axes: Axes, result: Result, label: str, colour: str) -> None:
    steps = [(count, trial.value) for count, trial in gains(result)]
    if steps:
        axes.step(*zip(*steps, (result.nfev, steps[-1][1])), where="post", color=colour, label=_text(label))
    if result.stderr is not None:  # Under noise the staircase follows the luckiest draws.
        axes.axhline(result.fun, color=colour, linestyle="--", linewidth=1, label="estimate at the answer")


def _mark_gains(axes: Axes, result: Result, origin: str, **style: Any) -> None:
    if own := [(count, trial.value) for count, trial in gains(result) if trial.origin == origin]:
        axes.plot(*zip(*own), linestyle="", markersize=5, label=f"gain: {_text(origin)}", zorder=3, **style)


def _panel(axes: Axes, result: Result, variable: Variable, values: list[Any]) -> None:
    places = [variable.level(value) for value in values] if isinstance(variable, Choice) else values
    _scatter(axes, places, inside(result), GREY)
    if result.best is not None:
        place = places[inside(result).index(result.best)]
        axes.plot(place, result.fun, "*", color=COLOURS[0], markersize=13, label="best", clip_on=False)
    if isinstance(variable, Choice):
        labels = [_text(option) for option in variable.options]
        axes.set_xticks(variable.levels(), labels, rotation=30 if sum(map(len, labels)) > 24 else 0)
        axes.set_xlim(-0.5, variable.size - 0.5)
        return
    if variable.log:
        axes.set_xscale("log")
        axes.tick_params(which="minor", labelbottom=variable.high < 4 * variable.low)
    else:
        axes.xaxis.set_major_locator(MaxNLocator(5, steps=ROUND_STEPS, integer=isinstance(variable.decode([]), int)))
    for bound in (variable.low, variable.high):
        axes.axvline(bound, color=GREY, linestyle=":", linewidth=1, label="bound")


def _scale(axes: Axes, results: list[Result]) -> str:
    """Fit the value axis to the trials that matter, and return its title."""
    every = np.array([trial.value for result in results for trial in result.history if not trial.failed])
    values = every[np.abs(every) < PENALTY]
    if len(set(values)) < 2:
        return "value"
    sign = -1 if results[0].maximize else 1
    if sign > 0 and 0 < values.min() < values.max() / LOG_SPAN:
        axes.set_autoscaley_on(False)  # Its margin overflows on a penalty.
        axes.set_yscale("log")
    to_height = axes.yaxis.get_transform()
    losses = sign * to_height.transform(values)
    answers = sign * to_height.transform([result.fun for result in results if result.fun is not None])
    worst = _worst_shown(losses, answers)
    low, high = sorted([sign * losses.min(), sign * worst])
    axes.set_ylim(*to_height.inverted().transform([low - 0.05 * (high - low), high + 0.08 * (high - low)]))
    hidden = len(every) - np.sum(losses <= worst)
    return f"value ({hidden} off the scale)" if hidden else "value"


def _worst_shown(losses: Array, answers: Array) -> float:
    low, high = losses.min(), losses.max()
    bulk = max(np.quantile(losses, BULK, method="lower"), *answers)
    return bulk if 0 < bulk - low < (high - low) / STRETCH else high


def _legend(figure: Figure, neutral: Sequence[str] = ()) -> None:
    """One entry a label. Where colours stand for the runs in `neutral`, the other entries lose theirs."""
    entries = {}
    for line in (line for axes in figure.axes for line in axes.lines):
        entry = entries[str(line.get_label())] = Line2D([], [])
        entry.update_from(line)
        if neutral and line.get_label() not in neutral:
            entry.set_color(GREY)
    labels = sorted(entries, key=lambda label: label not in neutral)
    figure.legend([entries[label] for label in labels], labels, loc="outside right upper", frameon=False)


def _text(label: Any) -> str:
    """Dollar signs would start a formula, and an SVG file with a control character shows nothing at all."""
    return "".join(each if each.isprintable() else " " for each in str(label)).replace("$", r"\$")
