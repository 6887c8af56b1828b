"""The five experiments in order, and their results as tables with a row a case."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

import pandas as pd

from benchmarks.papers.metamodels.design import FAMILIES, Case, grid, regions
from benchmarks.papers.metamodels.experiments import accuracy, locality, run, suitability

CASE = list(Case._fields)
CRITERIA = {"r2": "R²", "rp": "RP"}


@dataclass
class Study:
    tuning: pd.DataFrame
    evolved: pd.DataFrame
    local: pd.DataFrame

    def overall(self, measure: str, criterion: str) -> pd.DataFrame:
        """A measure of each family, at its best overall setting by `criterion`."""
        rows = self.tuning if measure in self.tuning else self.evolved
        chosen = rows[rows.setting.isin(best_overall(self.tuning, criterion))]
        return chosen.pivot(index=CASE, columns="family", values=measure)[list(FAMILIES)]

    def locally(self, criterion: str) -> pd.DataFrame:
        """Each family's score at its best local setting: the best on the other repeats of that function and size."""
        totals = self.tuning.groupby(["function", "dimension", "setting"])[criterion].transform("sum")
        others = self.tuning.assign(others=totals - self.tuning[criterion])
        chosen = others.loc[others.groupby([*CASE, "family"]).others.idxmax()]
        return chosen.pivot(index=CASE, columns="family", values=criterion)[list(FAMILIES)]

    def errors(self, dimension: int) -> pd.DataFrame:
        """Experiment 5's errors, with a column for each way and k."""
        return self.local[self.local.dimension == dimension].pivot(
            index=CASE, columns=["family", "setting"], values="error"
        )


def best_overall(tuning: pd.DataFrame, criterion: str) -> pd.Series:
    """For each family, the label of the setting with the best mean over all cases."""
    means = tuning.groupby(["family", "setting"])[criterion].mean()
    return means.groupby("family").idxmax().str[1]


def cases(functions: Sequence[str], dimensions: Sequence[int], repeats: int) -> list[Case]:
    return [Case(name, size, repeat) for repeat, name, size in product(range(repeats), functions, dimensions)]


def conduct(main: Sequence[Case], local: Sequence[Case], levels: int, workers: int | None) -> Study:
    settings = grid(levels)
    tuning = run(accuracy, list(settings.values()), main, workers)
    winners = sorted({label for criterion in CRITERIA for label in best_overall(tuning, criterion)})
    evolved = run(suitability, [settings[label] for label in winners], main, workers)
    return Study(tuning, evolved, run(locality, regions(), local, workers))
