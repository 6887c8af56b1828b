"""The study of Lim et al. (2007), with each of its claims beside our measurement: `python -m benchmarks.papers.lim`."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Annotated

import numpy as np
import pandas as pd
import typer

from benchmarks.harness import cache_folder
from benchmarks.papers.convergence import EVALUATIONS_PER_VARIABLE, SOLVED, Runs, Trace, Trends, Workers, measure_trends
from benchmarks.papers.metamodels.claims import Claim, leads
from benchmarks.problems.classics import PAPER_FUNCTIONS
from benchmarks.report import markdown
from samea.search.strategies import PAPER
from samea.support.arrays import Array
from samea.surrogates import correlation, rmse

Metric = Callable[[Array, Array], float]

SINGLE = ["sama-gp", "sama-pr", "sama-rbf", "sama-elm"]
MODELS = [name.removeprefix("sama-").upper() for name in SINGLE]
MULTIPLE = [name for name in PAPER if name.startswith(("esama", "msama"))]
# One generation, and a few local searches.
QUICK_PER_VARIABLE = 6

# Tables 1 to 3: a row for each function, and a column for each of SINGLE.
PUBLISHED_RMSE = [
    (1.135, 3.127, 0.589, 19.832),
    (2.117, 0.250, 2.597, 15.341),
    (25.473, 99.712, 67.619, 196.421),
    (0.533, 1.418, 0.864, 12.309),
]
PUBLISHED_CORRELATION = [
    (0.964, 0.834, 0.995, 0.542),
    (0.957, 0.934, 0.979, 0.799),
    (0.796, 0.736, 0.829, 0.527),
    (0.901, 0.947, 0.964, 0.412),
]
PUBLISHED_RANKS = [(2, 1, 4, 3), (3, 1, 2, 4), (1, 3, 2, 4), (3, 1, 2, 4)]


def standing(trace: Trace) -> float:
    """The log of the end value. A run that solves the function stands lower the sooner it does."""
    end = trace.best[-1]
    return float(np.log10(end if end > SOLVED else SOLVED * (np.sum(trace.best > SOLVED) + 1) / len(trace.best)))


def accuracy(metric: Metric) -> Callable[[Trace], float]:
    """A metric of a run's predictions, at the points that its local searches proposed."""

    def of(trace: Trace) -> float:
        proposed = ~np.isnan(trace.predicted)
        return metric(trace.values[proposed], trace.predicted[proposed]) if proposed.sum() > 1 else np.nan

    return of


def median_error(values: Array, predicted: Array) -> float:
    return float(np.median(np.abs(values - predicted)))


def tail_share(values: Array, predicted: Array) -> float:
    """The share of the squared error that comes from the worst hundredth of the predictions."""
    squares = np.sort((values - predicted) ** 2)[::-1]
    return float(squares[: -(-len(squares) // 100)].sum() / squares.sum()) if squares.any() else 0.0


def by_run(trends: Trends, measure: Callable[[Trace], float], strategies: Sequence[str]) -> pd.DataFrame:
    """A row for each function and seed, and a column a strategy."""
    tables = {
        function: pd.DataFrame({name: map(measure, traces[name]) for name in strategies})
        for function, traces in trends.traces.items()
    }
    return pd.concat(tables, names=["function", "seed"])


def means(table: pd.DataFrame) -> pd.DataFrame:
    return table.groupby("function", sort=False).mean()


def beside(ours: pd.DataFrame, published: Sequence[Sequence[float]]) -> str:
    rows = [
        [function.title(), *(f"{mine:.3g} ({theirs:g})" for mine, theirs in zip(ours.loc[function], row))]
        for function, row in zip(PAPER_FUNCTIONS, published)
    ]
    return markdown(["Ours (the paper's)", *MODELS], rows)


def spread(trends: Trends) -> str:
    """What tables 1 and 2 hide, since a few wild predictions decide them."""
    medians, tails = (means(by_run(trends, accuracy(metric), SINGLE)) for metric in (median_error, tail_share))
    rows = [
        [function.title(), *(f"{medians.at[function, name]:.2g} ({tails.at[function, name]:.0%})" for name in SINGLE)]
        for function in trends.traces
    ]
    return markdown(["Median error (the worst 1%'s share)", *MODELS], rows)


def model_claims(errors: pd.DataFrame, correlations: pd.DataFrame) -> Iterator[Claim]:
    errors = errors.dropna()
    correlations = correlations.dropna()
    yield leads("GP has the least RMSE (mean rank)", errors.rank(axis=1), "sama-gp", lowest=True)
    yield leads("ELM has the greatest RMSE (mean rank)", errors.rank(axis=1), "sama-elm")
    yield leads("RBF has the highest correlation", correlations, "sama-rbf")
    yield leads("ELM has the lowest correlation", correlations, "sama-elm", lowest=True)


def search_claims(standings: pd.DataFrame) -> Iterator[Claim]:
    for baseline in ("ga", "ma"):
        for name in SINGLE:
            yield leads(f"`{name}` ends below `{baseline}`", standings[[name, baseline]], name, lowest=True)
    near = _contest(standings.loc["rosenbrock"], ["ma"], SINGLE)
    yield leads("Rosenbrock: `ma` is competitive, here: below the average single model", near, "ma", lowest=True)
    for function, ranks in zip(PAPER_FUNCTIONS, PUBLISHED_RANKS):
        best = SINGLE[ranks.index(1)]
        text = f"{function.title()}: `{best}` is the best single model"
        yield leads(text, standings.loc[function, SINGLE], best, lowest=True)
    yield leads("`sama-elm` is the worst single model", standings[SINGLE], "sama-elm")


def ensemble_claims(standings: pd.DataFrame) -> Iterator[Claim]:
    several = _contest(standings, MULTIPLE, ["sama-gp", "sama-pr"])
    yield leads("Several models end below GP or PR alone, on average", several, several.columns[0], lowest=True)
    for function in ("ackley", "griewank", "step"):
        table = standings.loc[function, ["sama-gp", "sama-pr", *MULTIPLE]]
        yield leads(f"{function.title()}: `msama-gppr+pr` is the best", table, "msama-gppr+pr", lowest=True)
    pair = standings[["msama-gppr+pr", "msama-gppr+gp+pr"]]
    yield leads("A third local search does not pay", pair, "msama-gppr+pr", lowest=True)


def _contest(standings: pd.DataFrame, *sides: Sequence[str]) -> pd.DataFrame:
    """A column for each side: the mean of its strategies."""
    names = [side[0] if len(side) == 1 else f"mean of {len(side)}" for side in sides]
    return pd.DataFrame({name: standings[list(side)].mean(axis=1) for name, side in zip(names, sides)})


def model_report(trends: Trends) -> str:
    errors, correlations = (by_run(trends, accuracy(metric), SINGLE) for metric in (rmse, correlation))
    sections = {
        "Table 1: RMSE": beside(means(errors), PUBLISHED_RMSE),
        "Table 2: correlation": beside(means(correlations), PUBLISHED_CORRELATION),
        "The spread of the errors": spread(trends),
        "Claims": markdown(["The paper", "Ours", "Holds"], list(model_claims(errors, correlations))),
    }
    return _chapter(f"Models: {trends.caption}", sections)


def search_report(trends: Trends) -> str:
    standings = by_run(trends, standing, PAPER)
    claims = [*search_claims(standings), *ensemble_claims(standings)]
    sections = {
        "End values": trends.table(),
        "Table 3: rank of the end value": beside(means(standings[SINGLE]).rank(axis=1), PUBLISHED_RANKS),
        "Claims": markdown(["The paper", "Ours (mean of log10)", "Holds"], claims),
    }
    return _chapter(f"Searches: {trends.caption}", sections)


def _chapter(heading: str, sections: dict[str, str]) -> str:
    return f"## {heading}\n\n" + "".join(f"### {title}\n\n{text}\n\n" for title, text in sections.items())


def main(
    runs: Runs = 20,
    model_runs: Annotated[int, typer.Option(min=0, max=900, help="Seeds for tables 1 and 2, run to the end.")] = 20,
    shifted_runs: Annotated[int, typer.Option(min=0, max=900, help="Seeds with shifted optima, and auto.")] = 20,
    quick: Annotated[bool, typer.Option("--quick", help="One short run of each: a check of the code.")] = False,
    figures: Annotated[Path | None, typer.Option(help="The folder to draw in; by default beside the runs.")] = None,
    workers: Workers = None,
) -> None:
    """Make the missing runs, print tables 1 to 3 and the claims, and draw figures 2 to 5 and 7 to 10."""
    if quick:
        runs = model_runs = shifted_runs = 1
    per_variable = QUICK_PER_VARIABLE if quick else EVALUATIONS_PER_VARIABLE
    folder = figures or cache_folder()
    measure = partial(measure_trends, functions=list(PAPER_FUNCTIONS), per_variable=per_variable, workers=workers)
    if model_runs:  # First, since a whole run also serves the searches' figures.
        typer.echo(model_report(measure(SINGLE, runs=model_runs, shifted=False, whole=True)))
    trends = measure(PAPER, runs=runs, shifted=False)
    typer.echo(search_report(trends))
    trends.draw(["ga", "ma", *SINGLE], folder / "lim-single.png", first_figure=2)
    trends.draw(["sama-gp", "sama-pr", *MULTIPLE], folder / "lim-multiple.png", first_figure=7)
    if shifted_runs:  # auto starts at the centre, where three of the paper's optima lie.
        trends = measure([*PAPER, "auto"], runs=shifted_runs, shifted=True)
        typer.echo(trends.table())
        trends.draw(trends.strategies, folder / "lim-shifted.png")
    typer.echo(f"The figures are in {folder}", err=True)


if __name__ == "__main__":
    typer.run(main)
