"""What all pictures share: colours, markers, panels and the legend."""

import math
from collections.abc import Sequence
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from samea.analysis.digits import shown
from samea.problem.variables import Choice, Variable
from samea.result import Result

# Okabe and Ito's colours, which colour-blind readers can tell apart.
COLOURS = BLUE, GREEN, PINK, ORANGE, SKY, BLACK = ("#0072B2", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
GREY = "#999999"
RED = "#D55E00"
# The marker and colour of each origin. Local searches are blue, the population green, and exploration orange.
ORIGINS = {
    "initial": ("o", PINK),
    "x0": ("s", PINK),
    "known": ("D", PINK),
    "added": ("P", PINK),
    "trust-region": ("o", BLUE),
    "quasi-newton": ("s", BLUE),
    "front": ("*", BLUE),
    "sample": ("D", SKY),
    "probe": ("v", SKY),
    "additivity": ("s", SKY),
    "one-gene": ("^", SKY),
    "offspring": ("^", GREEN),
    "mutant": ("v", GREEN),
    "exact": ("X", BLUE),
    "hop": (">", ORANGE),
    "scout": ("<", ORANGE),
    "random": ("p", ORANGE),
    "repeat": ("P", BLACK),
    "check": ("X", BLACK),
}
OTHER_ORIGIN = ("h", BLACK)
# Past so many, points are drawn as pixels even in a vector format, which keeps the file small.
MAX_VECTOR_POINTS = 500
ROUND_STEPS = (1, 2, 5, 10)
PANELS_A_ROW = 4
MAX_PANELS = 48
# Inches. A narrower figure has its legend underneath.
NARROW = 5.0
# How Matplotlib names a line that has no label.
UNLABELLED = "_child"


def canvas(figure: Figure | None, width: float, height: float) -> Figure:
    if figure is None:
        from matplotlib import pyplot

        figure = pyplot.figure()
    figure.set_size_inches(width, height)
    figure.set_layout_engine("constrained")
    return figure


def panels(figure: Figure | None, names: Sequence[str], narrow: bool) -> tuple[Figure, list[Axes]]:
    """A panel for each name, in rows of equal length as far as can be."""
    rows = math.ceil(len(names) / (2 if narrow else PANELS_A_ROW))
    columns = math.ceil(len(names) / rows)
    figure = canvas(figure, 4.2, 1 + 1.9 * rows) if narrow else canvas(figure, 2.6 + 2.2 * columns, 0.3 + 2.4 * rows)
    return figure, [figure.add_subplot(rows, columns, place + 1, xlabel=text(name)) for place, name in enumerate(names)]


def chosen(result: Result, names: Sequence[str] | None) -> list[str]:
    """By default, the first free variables."""
    free = [name for name, variable in result.variables.items() if variable.size > 1]
    names = list(names or free[:MAX_PANELS] or result.variables)
    if odd := [name for name in names if name not in result.variables]:
        raise ValueError(f"{odd[0]!r} is none of the variables {list(result.variables)}")
    return names


def variable_axis(axes: Axes, variable: Variable) -> None:
    if isinstance(variable, Choice):
        labels = [text(shown(option)) for option in variable.options]
        axes.set_xticks(variable.levels(), labels, rotation=30 if sum(map(len, labels)) > 18 else 0)
        axes.set_xlim(-0.5, variable.size - 0.5)
    elif variable.log:
        axes.set_xscale("log")
        axes.tick_params(axis="x", which="minor", labelbottom=variable.high < 4 * variable.low)
    else:
        axes.xaxis.set_major_locator(MaxNLocator(4, steps=ROUND_STEPS, integer=isinstance(variable.decode([]), int)))


def mark_answer(axes: Axes, place: float, value: float) -> None:
    axes.plot(place, value, "*", color=BLUE, markersize=13, label="best", clip_on=False, zorder=4)


def legend(figure: Figure, neutral: Sequence[str] = ()) -> None:
    """One entry a label. Where colours stand for the runs in `neutral`, the other entries lose theirs."""
    entries = {}
    lines = [line for axes in figure.axes for line in axes.lines if not str(line.get_label()).startswith(UNLABELLED)]
    for line in lines:
        entry = entries[str(line.get_label())] = Line2D([], [])
        entry.update_from(line)
        if neutral and line.get_label() not in neutral:
            entry.set_color(GREY)
    labels = sorted(entries, key=lambda label: label not in neutral)
    handles: dict[str, Any] = {label: entries[label] for label in labels}
    handles |= {str(band.get_label()): band for axes in figure.axes for band in axes.collections[:1]}
    below = figure.get_figwidth() < NARROW
    place: Any = "outside lower center" if below else "outside right upper"
    figure.legend(list(handles.values()), list(handles), loc=place, ncols=2 if below else 1, frameon=False)


def text(label: Any) -> str:
    """Dollar signs would start a formula, and an SVG file with a control character shows nothing at all."""
    return "".join(each if each.isprintable() else " " for each in str(label)).replace("$", r"\$")
