"""Pictures of a run with several objectives."""

import itertools
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from samea.analysis.digits import shown
from samea.analysis.history import gains, inside, named
from samea.analysis.hypervolume import Hypervolume
from samea.analysis.plots import style
from samea.analysis.plots.style import BLUE, COLOURS, GREY, MAX_VECTOR_POINTS, ORANGE, ROUND_STEPS, text
from samea.problem.variables import Choice
from samea.result import Result
from samea.support.arrays import Array
from samea.trials.pareto import losses_of, scaled
from samea.trials.trial import Trial

# Other trials are drawn up to this share of the front's span from it, so that a few poor ones do not squeeze it.
MARGIN = 0.5
MOST_STEPS = 100
LOOKS: dict[str, dict[str, Any]] = {
    "infeasible": {"marker": "o", "color": GREY, "alpha": 0.6, "fillstyle": "none", "markersize": 4},
    "dominated": {"marker": ".", "color": GREY, "alpha": 0.6, "markeredgewidth": 0, "markersize": 7},
    "front": {"marker": "o", "color": BLUE, "markersize": 4},
    "balanced pick": {"marker": "*", "color": ORANGE, "markeredgecolor": "black", "markersize": 14, "zorder": 4},
}


def front(result: Result, figure: Figure | None = None, *, narrow: bool = False) -> Figure:
    """The trade-off: two or three objectives as a scatter, and more as parallel coordinates."""
    if not (isinstance(result, Result) and result.goal.several):
        raise ValueError("a front needs the result of a run with several objectives, such as objective=['mass', 'f1']")
    figure = style.canvas(figure, 4.2 if narrow else 9, 5)
    titles = _titles(result)
    if len(titles) > 3:
        _parallel(figure.add_subplot(), result, titles)
    else:
        axes = figure.add_subplot(projection="3d" if len(titles) == 3 else None)
        axes.set(**dict(zip(["xlabel", "ylabel", "zlabel"], titles)))
        if len(titles) == 3:
            axes.set_box_aspect(None, zoom=0.8)  # type: ignore[call-arg]
            axes.locator_params(nbins=4)
        for kind, trials in _kinds(result).items():
            _dots(axes, np.transpose([trial.value for trial in trials]), kind)
    style.legend(figure)
    return figure


def along_front(result: Result, names: Sequence[str], figure: Figure | None, narrow: bool) -> Figure:
    """The first objective against each variable, which shows how the design changes along the front."""
    figure, panels = style.panels(figure, names, narrow)
    kinds = _kinds(result)
    for name, axes in zip(names, panels):
        variable = result.variables[name]
        for kind, trials in kinds.items():
            values = [named(result, trial)[name] for trial in trials]
            places = list(map(variable.level, values)) if isinstance(variable, Choice) else values
            _dots(axes, np.array([places, [trial.value[0] for trial in trials]]), kind)
        style.variable_axis(axes, variable)
    figure.supylabel(_titles(result)[0], fontsize="medium")
    style.legend(figure)
    return figure


def growth(results: Mapping[str, Result], figure: Figure) -> Figure:
    """The hypervolume of each run's front against the evaluations, all on one scale."""
    if len({result.goal.signs for result in results.values()}) > 1:
        raise ValueError("runs can be drawn together only if they have as many objectives, in the same directions")
    noisy = any(result.stderr is not None for result in results.values())
    axes = figure.add_subplot(xlabel="evaluations", ylabel="hypervolume of the draws" if noisy else "hypervolume")
    found = {label: result for label, result in results.items() if result.front}
    for (label, result), colour in zip(found.items(), itertools.cycle(COLOURS)):
        counts = [cost for cost, _ in gains(result)]
        counts = [*counts[:: 1 + len(counts) // MOST_STEPS], result.nfev]
        volumes = Hypervolume(list(found.values())).after(result, counts)
        axes.step(counts, volumes, where="post", color=colour, label=text(label))
    axes.xaxis.set_major_locator(MaxNLocator("auto", steps=ROUND_STEPS, integer=True))
    style.legend(figure)
    return figure


def _titles(result: Result) -> list[str]:
    pairs = zip(result.goal.question.names, result.maximize)
    return [f"{text(name)} ({'max' if flag else 'min'})" for name, flag in pairs]


def _kinds(result: Result) -> dict[str, list[Trial]]:
    members = {trial.id for trial in result.front}
    others = _near_front(result, [trial for trial in inside(result) if not trial.failed and trial.id not in members])
    kinds = {
        "infeasible": [trial for trial in others if not trial.feasible],
        "dominated": [trial for trial in others if trial.feasible],
        "front": result.front,
        "balanced pick": [result.best] if result.front else [],
    }
    return {kind: trials for kind, trials in kinds.items() if trials}


def _near_front(result: Result, trials: list[Trial]) -> list[Trial]:
    if len(result.front) < 2 or not trials:
        return trials
    offsets = np.abs(scaled(losses_of(trials), losses_of(result.front)) - 0.5).max(axis=1)
    return [trial for trial, offset in zip(trials, offsets) if offset <= 0.5 + MARGIN]


def _dots(axes: Axes, coordinates: Array, kind: str) -> None:
    axes.plot(
        *coordinates, linestyle="", label=kind, rasterized=coordinates.shape[1] > MAX_VECTOR_POINTS, **LOOKS[kind]
    )


def _parallel(axes: Axes, result: Result, titles: list[str]) -> None:
    """A line for each member. Each objective runs from its worst on the front, below, to its best."""
    crowded = axes.figure.get_figwidth() < len(titles) * 1.2  # type: ignore[union-attr]
    axes.set_xticks(range(len(titles)), titles, rotation=90 if crowded else 0)
    axes.set_yticks([0, 1], ["worst", "best"])
    axes.set(xlim=(-0.4, len(titles) - 0.6), ylim=(-0.15, 1.15))
    axes.grid(axis="x")
    if not result.front:
        return
    losses = losses_of(result.front)
    heights = 1 - scaled(losses, losses)
    many = len(heights) > MAX_VECTOR_POINTS
    axes.plot(heights.T, color=BLUE, alpha=0.4, linewidth=0.8, rasterized=many)[0].set_label("front")
    axes.plot(heights[result.front.index(result.best)], color=ORANGE, linewidth=3, label="balanced pick")
    for place, column in enumerate(losses.T):
        for height, row in [(1.07, column.argmin()), (-0.07, column.argmax())]:
            value = shown(result.front[row].value[place], 4)
            axes.text(place, height, value, ha="center", va="center", fontsize="small", rotation=40 if crowded else 0)
