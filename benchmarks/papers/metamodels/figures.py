"""The paper's figures, from our measurements."""

from pathlib import Path

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from benchmarks.papers.metamodels.design import FAMILIES, LOCAL_DIMENSIONS
from benchmarks.papers.metamodels.study import CRITERIA, Study

COLOURS = {family: f"C{index}" for index, family in enumerate(FAMILIES)}
# The paper's table 1, where Rosenbrock's function is unimodal only up to 3 variables.
UNIMODAL = "function in ['step', 'sphere'] or (function == 'rosenbrock' and dimension <= 3)"
# A poor model's R² has no lower limit, and would flatten the rest of the plot.
VIEW = {"r2": (-1.05, 1.05), "rp": (0.45, 1.02)}


def boxes(study: Study) -> Figure:
    """Figures 1, 5 and 8."""
    figure = Figure(figsize=(12, 6), layout="constrained")
    groups = {"Unimodal": UNIMODAL, "Multimodal": f"not ({UNIMODAL})", "All": "dimension > 0"}
    for row, (criterion, name) in zip(figure.subplots(2, 3, sharey="row"), CRITERIA.items()):
        tables = {"BOS": study.overall(criterion, criterion), "BLS": study.locally(criterion)}
        scores = pd.DataFrame({f"{family}\n{kind}": tables[kind][family] for family in FAMILIES for kind in tables})
        for axes, (title, condition) in zip(row, groups.items()):
            diamond = {"marker": "D", "markersize": 4}
            axes.boxplot(scores.query(condition), tick_labels=list(scores), showmeans=True, meanprops=diamond, sym=".")
            axes.set(title=title, ylim=VIEW[criterion])
        row[0].set_ylabel(name)
    return figure


def by_dimension(tables: dict[str, pd.DataFrame], label: str, view: tuple[float, float] | None = None) -> Figure:
    """Figures 2 to 4, 6, 7 and 9: a panel for each function, one for all, and the legend."""
    figure = Figure(figsize=(12, 6), layout="constrained")
    panels = figure.subplots(2, 4, sharey=True).ravel()
    functions = next(iter(tables.values())).index.unique("function")
    conditions = {name: f"function == '{name}'" for name in functions} | {"all functions": "dimension > 0"}
    for axes, (title, condition) in zip(panels, conditions.items()):
        for style, (suffix, table) in zip(("-", "--"), tables.items()):
            curves(axes, table.query(condition).groupby("dimension").mean(), style, suffix)
        axes.set_title(title)
    panels[0].set_ylim(view)
    for axes in panels[len(conditions) :]:
        axes.set_axis_off()
    panels[-1].legend(*panels[0].get_legend_handles_labels(), loc="center")
    figure.supylabel(label)
    return figure


def curves(axes: Axes, table: pd.DataFrame, style: str = "-", suffix: str = "") -> None:
    for family in table:
        axes.plot(table[family], style, marker=".", color=COLOURS[family], label=f"{family}{suffix}")
    axes.set_xscale("log")
    axes.set_xticks(table.index, labels=table.index, fontsize=8)
    axes.tick_params(axis="x", which="minor", bottom=False, labelbottom=False)
    axes.set_xlabel("variables")


def times(study: Study) -> Figure:
    """Figure 10."""
    figure = Figure(figsize=(6, 3.5), layout="constrained")
    axes = figure.subplots()
    curves(axes, study.overall("milliseconds", "r2").groupby("dimension").median())
    axes.set(yscale="log", ylabel="median CPU ms to fit and predict")
    axes.legend()
    return figure


def local_errors(study: Study) -> Figure:
    """Tables 2 to 7."""
    figure = Figure(figsize=(12, 4), layout="constrained")
    for axes, dimension in zip(figure.subplots(1, 3, sharey=True), LOCAL_DIMENSIONS):
        errors = study.errors(dimension)
        axes.boxplot(errors, tick_labels=[" ".join(column) for column in errors], sym=".")
        axes.tick_params(axis="x", rotation=90)
        axes.set(title=f"{dimension} variables", yscale="log")
    figure.supylabel("MSE / variance")
    return figure


def draw(study: Study, folder: Path) -> None:
    distances = {f", tuned by {name}": study.overall("distance", criterion) for criterion, name in CRITERIA.items()}
    figures = {
        "settings": boxes(study),
        "r2": by_dimension({"": study.overall("r2", "r2")}, "mean R²", VIEW["r2"]),
        "rp": by_dimension({"": study.overall("rp", "r2")}, "mean ranking preservation", VIEW["rp"]),
        "distance": by_dimension(distances, "mean distance from the optimum / diagonal of the box"),
        "time": times(study),
        "local": local_errors(study),
    }
    folder.mkdir(parents=True, exist_ok=True)
    for name, figure in figures.items():
        figure.savefig(folder / f"metamodels-{name}.png", dpi=80)
