"""Scores as Markdown tables and as a picture. `ours` names the solver that the others are compared with."""

import math
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

import numpy as np
from scipy.stats import gmean

from benchmarks.scoring import SHARES, Pairs, Scored, Scores, score_at

Results = Mapping[str, Scores]  # By the solver's name.

SHOWN_SHARES = (0.1, 0.25, 0.5, 1.0)
PLOT_COLUMNS = 3
OUR_STYLE = {"color": "black", "linewidth": 2.5, "zorder": 3}
UNSOLVED = 1000  # The evaluations that a run counts as if it never reaches its last target.
# Lower regrets count as this, so that one run that ends on a corner of the box does not decide a geometric mean.
LEAST_REGRET = 1e-3


def markdown(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    rule = ["---"] + ["---:"] * (len(header) - 1)
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, rule, *rows])


def _pairs(results: Results, ours: str, theirs: str) -> Pairs | None:
    comparable = ours != theirs and ours in results and theirs in results
    return results[ours].against(results[theirs]) if comparable else None


def _comparison(pairs: Pairs | None) -> list[str]:
    if pairs is None:
        return [""] * (1 + len(SHOWN_SHARES))
    leads = ["{:+.1f} ± {:.1f}".format(*pairs.lead(share)) for share in SHOWN_SHARES]
    return ["{:.2f} ({:.2f} to {:.2f})".format(*pairs.speed_up()), *leads]


def summary_table(results: Results, ours: str) -> str:
    """A row for each solver, the best first: its scores, and our speed-up and lead over it."""
    shares = [f"{share:.0%}" for share in SHOWN_SHARES]
    header = ["Solver", *shares, "Speed-up over it", *(f"Lead at {share}" for share in shares), "Own ms", "Instances"]
    rows = [
        [
            name,
            *(f"{score_at(scores.curve(), share):.1f}" for share in SHOWN_SHARES),
            *_comparison(_pairs(results, ours, name)),
            f"{scores.own_milliseconds():.2f}",
            str(len(scores.runs)),
        ]
        for name, scores in sorted(results.items(), key=lambda item: -item[1].curve()[-1])
    ]
    return markdown(header, rows)


def _ratio(pairs: Pairs | None, figure: Callable[[Scored], float]) -> str:
    """The geometric mean of their figure over ours, and a standard error each way."""
    if pairs is None:
        return ""
    mean, error = pairs.difference(lambda run: -np.log(figure(run)))
    return f"{np.exp(mean):.2f} ({np.exp(mean - error):.2f} to {np.exp(mean + error):.2f})"


def _needed(run: Scored) -> int:
    return run.evaluations if run.curve[-1] == 100 else UNSOLVED


def evaluations_table(results: Results, ours: str, problems: Sequence[str]) -> str:
    """A row for each problem: each solver's median number of evaluations to the last target."""
    medians = {
        problem: [np.median([_needed(run) for run in scores.on_problem(problem).each()]) for scores in results.values()]
        for problem in problems
    }
    medians["Geometric mean"] = gmean(list(medians.values())) if results else []
    rows = [[label, *(f"{count:.0f}" for count in counts)] for label, counts in medians.items()]
    ratios = [_ratio(_pairs(results, ours, name), _needed) for name in results]
    return markdown(["Problem", *results], [*rows, ["Over ours, run by run", *ratios]])


def _regret(run: Scored) -> float:
    return max(run.final, LEAST_REGRET)


def regret_table(results: Results, ours: str) -> str:
    """A row for each solver: how far above the optimum its answers truly are."""
    rows = []
    for name, scores in results.items():
        regrets = [_regret(run) for run in scores.each()]
        ratio = _ratio(_pairs(results, ours, name), _regret)
        rows.append([name, f"{gmean(regrets):.3g}", f"{np.median(regrets):.3g}", ratio, str(len(scores.runs))])
    return markdown(["Solver", "Geometric mean", "Median", "Over ours", "Instances"], rows)


def overview_table(suites: Mapping[str, Results], ours: str) -> str:
    """A row for each suite: our scores, and for each other solver our speed-up over it and its final score."""
    others = _others(suites, ours)

    def cell(results: Results, name: str) -> str:
        pairs = _pairs(results, ours, name)
        return f"{pairs.speed_up()[0]:.2f} ({score_at(results[name].curve(), 1):.0f})" if pairs else ""

    rows = [
        [title, _progress(results[ours]), *(cell(results, name) for name in others)]
        for title, results in suites.items()
        if ours in results
    ]
    return markdown(["Suite", ours, *others], rows)


def _others(suites: Mapping[str, Results], ours: str) -> list[str]:
    return list(dict.fromkeys(name for results in suites.values() for name in results if name != ours))


def _progress(scores: Scores) -> str:
    return " / ".join(f"{score_at(scores.curve(), share):.0f}" for share in SHOWN_SHARES[1:])


def problem_table(results: Results, problems: Sequence[str]) -> str:
    """A row for each problem: each solver's score at a quarter, half and all of the budget."""
    rows = [[name, *(_progress(scores.on_problem(name)) for scores in results.values())] for name in problems]
    return markdown(["Problem", *results], rows)


def _peer_style(index: int) -> dict[str, str | float]:
    """Matplotlib has ten colours, so later peers are dashed."""
    return {"color": f"C{index}", "linewidth": 1.2, "linestyle": "-" if index < 10 else "--"}


def draw_curves(suites: Mapping[str, Results], ours: str, path: Path) -> None:
    """A panel for each suite. A solver has the same colour in all of them."""
    from matplotlib.figure import Figure

    columns = min(len(suites), PLOT_COLUMNS)
    rows = math.ceil(len(suites) / PLOT_COLUMNS)
    figure = Figure(figsize=(4.2 * columns + 2, 3.2 * rows), layout="constrained")
    others = _others(suites, ours)
    lines = {}
    for panel, (title, results) in enumerate(suites.items(), start=1):
        axes = figure.add_subplot(rows, columns, panel, title=title, xlim=(0, 100))
        axes.set(xlabel="Budget spent, %", ylabel="Targets reached, %")
        for name, scores in results.items():
            style = OUR_STYLE if name == ours else _peer_style(others.index(name))
            (lines[name],) = axes.plot(100 * SHARES, scores.curve(), **style)
    figure.legend(lines.values(), lines.keys(), loc="outside right upper", frameon=False)
    path.parent.mkdir(parents=True, exist_ok=True)
    figure.savefig(path, dpi=130)
