"""Each of the paper's claims beside our measurement of it."""

from collections.abc import Iterator
from typing import NamedTuple

import pandas as pd
from scipy.stats import wilcoxon

from benchmarks.papers.metamodels.design import FAMILIES, HIGHEST_LOW_DIMENSION, LOCAL_DIMENSIONS, PUBLISHED
from benchmarks.papers.metamodels.study import CRITERIA, Study, best_overall

# For each one-sided signed-rank test, so 5% for both sides.
LEVEL = 0.025
# The paper calls two scores "similar" without saying how near that is.
SIMILAR = 0.05
# Tables 2 to 4: the best k of each way to choose training data, at 2 variables and at more.
BEST_K = {"k-nn": ("k=50", "k=10"), "k-means": ("k=2", "k=10"), "BSP": ("k=50", "k=10")}


class Claim(NamedTuple):
    paper: str
    ours: str
    holds: str


def chance(ahead: pd.Series, behind: pd.Series) -> float:
    """The one-sided p-value of Wilcoxon's signed-rank test on paired runs."""
    gaps = ahead - behind
    return float(wilcoxon(gaps, alternative="greater", method="approx").pvalue) if gaps.any() else 1.0


def leads(text: str, table: pd.DataFrame, name: str, *, lowest: bool = False) -> Claim:
    """Is column `name` the highest (or lowest)? Yes if it beats every other, and no if any other beats it."""
    scores = -table if lowest else table
    rivals = [scores[rival] for rival in scores if rival != name]
    weakest_win = max(chance(scores[name], rival) for rival in rivals)
    clearest_loss = min(chance(rival, scores[name]) for rival in rivals)
    p = min(weakest_win, clearest_loss)
    verdict = "yes" if p == weakest_win else "no"
    if p >= LEVEL:
        verdict = "undecided"
    means = ", ".join(f"{column} {mean:.3g}" for column, mean in table.mean().items())
    return Claim(text, means, f"{verdict} (p = {p:.1g})")


def low(table: pd.DataFrame) -> pd.DataFrame:
    return table.query(f"dimension <= {HIGHEST_LOW_DIMENSION}")


def high(table: pd.DataFrame) -> pd.DataFrame:
    return table.query(f"dimension > {HIGHEST_LOW_DIMENSION}")


def fall(table: pd.DataFrame) -> pd.DataFrame:
    """The mean over the low dimensions less that over the high ones, for each function and repeat."""
    return low(table).groupby(["function", "repeat"]).mean() - high(table).groupby(["function", "repeat"]).mean()


def tuning(study: Study, criterion: str) -> Iterator[Claim]:
    name = CRITERIA[criterion]
    best = best_overall(study.tuning, criterion)
    means = study.tuning.groupby("setting")[criterion].mean()
    for family, label, _ in PUBLISHED[criterion]:
        scores = study.tuning[study.tuning.family == family].pivot(
            index=["function", "dimension", "repeat"], columns="setting", values=criterion
        )
        text = f"The best {family} by {name}: {label}"
        ours = f"{best[family]}: {means[best[family]]:.3f}"
        if best[family] == label:
            yield Claim(text, ours, "yes")
        else:
            verdict = leads(text, scores[[label, best[family]]], label).holds
            yield Claim(text, f"{ours}; the paper's: {means[label]:.3f}", verdict)
    gains = (study.locally(criterion) - study.overall(criterion, criterion)).mean()
    ours = "Gain " + ", ".join(f"{family} {gain:.3f}" for family, gain in gains.items())
    similar = ", ".join(gains.index[gains.abs() < SIMILAR])
    verdict = f"only for {similar}" if similar else "no"
    if (gains.abs() < SIMILAR).all():
        verdict = "yes"
    yield Claim(f"Best local settings add little {name}", ours, verdict)


def accuracy(study: Study) -> Iterator[Claim]:
    yield from tuning(study, "r2")
    r2 = study.overall("r2", "r2")
    yield leads("RBF has the best R² overall", r2, "RBF")
    yield leads("KRG has a better R² than SVR", r2[["KRG", "SVR"]], "KRG")
    yield leads("PRS has the worst R²", r2, "PRS", lowest=True)
    yield leads("KRG has the best R² up to 15 variables", low(r2), "KRG")
    yield leads("RBF has the best R² above 15 variables", high(r2), "RBF")
    yield leads("RBF's R² falls least with the dimension", fall(r2), "RBF", lowest=True)


def suitability(study: Study) -> Iterator[Claim]:
    distance = study.overall("distance", "r2")
    rp = study.overall("rp", "r2")
    yield leads("DE on RBF ends nearest the optimum", distance, "RBF", lowest=True)
    yield leads("DE on RBF ends at the lowest value", study.overall("value", "r2"), "RBF", lowest=True)
    yield leads("RBF has the best RP", rp, "RBF")
    yield leads("PRS has a better RP than SVR up to 20 variables", rp.query("dimension <= 20")[["PRS", "SVR"]], "PRS")
    yield leads("KRG's RP falls most with the dimension", fall(rp), "KRG")
    agreement = {
        name: study.overall(measure, "r2").rank(axis=1).corrwith((-distance).rank(axis=1), axis=1)
        for measure, name in CRITERIA.items()
    }
    yield leads("RP foretells DE's distance better than R² (Spearman)", pd.DataFrame(agreement).fillna(0), "RP")


def retuning(study: Study) -> Iterator[Claim]:
    yield from tuning(study, "rp")
    before = study.overall("distance", "r2")
    after = study.overall("distance", "rp")
    for family in ("RBF", "SVR"):
        table = pd.DataFrame({"by R²": before[family], "by RP": after[family]})
        yield leads(f"Tuning {family} by RP brings DE nearer", table, "by RP", lowest=True)
    yield leads("Tuned by RP, DE on RBF ends nearest", after, "RBF", lowest=True)
    yield leads("Tuned by RP, DE on PRS ends farthest", after, "PRS")


def efficiency(study: Study) -> Iterator[Claim]:
    times = study.overall("milliseconds", "r2")
    yield leads("KRG is the slowest (ms)", times, "KRG")
    for family in ("RBF", "SVR"):
        yield leads(f"{family} is quicker than PRS and KRG", times[["PRS", "KRG", family]], family, lowest=True)
    growth = high(times).median() / low(times).median()
    ours = "Above 15 variables over up to 15: " + ", ".join(f"{family} {growth[family]:.1f}" for family in FAMILIES)
    steady = growth[["RBF", "SVR"]].between(0.5, 2).all()
    yield Claim("RBF and SVR take almost constant time (within a factor of 2)", ours, "yes" if steady else "no")


def locality(study: Study) -> Iterator[Claim]:
    for dimension in LOCAL_DIMENSIONS:
        errors = study.errors(dimension)
        at = f"{dimension} variables:"
        published = {way: choices[dimension > 2] for way, choices in BEST_K.items()}
        for way, k in published.items():
            yield leads(f"{at} {way} is best with {k}", errors[way], k, lowest=True)
        ways = pd.DataFrame({way: errors[way, k] for way, k in (published | {"global": "all"}).items()})
        place = "best" if dimension == 2 else "worst"
        yield leads(f"{at} the global model is the {place}", ways, "global", lowest=dimension == 2)


EXPERIMENTS = {
    "1. Accuracy, robustness and scalability": accuracy,
    "2. Suitability": suitability,
    "3. Tuning by ranking preservation": retuning,
    "4. Efficiency": efficiency,
    "5. Local against global models": locality,
}


def markdown(study: Study) -> str:
    lines = []
    for title, claims in EXPERIMENTS.items():
        lines += [f"### {title}", "", "| The paper | Ours | Holds |", "| --- | --- | --- |"]
        lines += [*(f"| {' | '.join(claim)} |" for claim in claims(study)), ""]
    return "\n".join(lines)
