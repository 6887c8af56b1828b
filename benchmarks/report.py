"""Scores as Markdown tables and as a picture. The first solver is the one that the others are compared with."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from benchmarks.scoring import SHARES, Scores, score_at, speed_up

SHOWN_SHARES = (0.1, 0.25, 0.5, 1.0)
PLOT_COLUMNS = 3


def markdown(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    rule = ["---"] + ["---:"] * (len(header) - 1)
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, rule, *rows])


def _comparison(ours: Scores | None, theirs: Scores) -> list[str]:
    """Our speed-up, and our least lead in points before the end of the budget."""
    curves = ours.against(theirs) if ours and ours is not theirs else None
    if curves is None:
        return ["", ""]
    lead = min(score_at(curves[0] - curves[1], share) for share in SHOWN_SHARES[:-1])
    return [f"{speed_up(*curves):.2f}", f"{lead:+.1f}"]


def summary_table(results: Mapping[str, Scores], ours: str) -> str:
    """A row for each solver, the best first."""
    shares = [f"{share:.0%}" for share in SHOWN_SHARES]
    header = ["Solver", *shares, "Speed-up over it", "Least early lead", "Own ms", "Instances"]
    rows = [
        [
            name,
            *(f"{score_at(scores.curve(), share):.1f}" for share in SHOWN_SHARES),
            *_comparison(results.get(ours), scores),
            f"{scores.own_milliseconds():.2f}",
            str(len(scores.runs)),
        ]
        for name, scores in sorted(results.items(), key=lambda item: -item[1].curve()[-1])
    ]
    return markdown(header, rows)


def overview_table(suites: Mapping[str, Mapping[str, Scores]], ours: str) -> str:
    """A row for each suite: our scores, and for each other solver our speed-up over it and its final score."""
    others = _others(suites, ours)

    def cell(results: Mapping[str, Scores], name: str) -> str:
        speed = _comparison(results[ours], results[name])[0] if name in results else ""
        return f"{speed} ({score_at(results[name].curve(), 1):.0f})" if speed else ""

    rows = [
        [title, _progress(results[ours]), *(cell(results, name) for name in others)]
        for title, results in suites.items()
        if ours in results
    ]
    return markdown(["Suite", ours, *others], rows)


def _others(suites: Mapping[str, Mapping[str, Scores]], ours: str) -> list[str]:
    return list(dict.fromkeys(name for results in suites.values() for name in results if name != ours))


def _progress(scores: Scores) -> str:
    return " / ".join(f"{score_at(scores.curve(), share):.0f}" for share in SHOWN_SHARES[1:])


def problem_table(results: Mapping[str, Scores], problems: Sequence[str]) -> str:
    """A row for each problem: each solver's score at a quarter, half and all of the budget."""
    rows = [[name, *(_progress(scores.on_problem(name)) for scores in results.values())] for name in problems]
    return markdown(["Problem", *results], rows)


def draw_curves(suites: Mapping[str, Mapping[str, Scores]], ours: str, path: Path) -> None:
    """A panel for each suite. A solver has the same colour in all of them."""
    from matplotlib.figure import Figure

    columns, rows = min(len(suites), PLOT_COLUMNS), -(-len(suites) // PLOT_COLUMNS)
    figure = Figure(figsize=(4.2 * columns + 2, 3.2 * rows), layout="constrained")
    others, lines = _others(suites, ours), {}
    for panel, (title, results) in enumerate(suites.items(), start=1):
        axes = figure.add_subplot(rows, columns, panel, title=title, xlim=(0, 100))
        axes.set(xlabel="Budget spent, %", ylabel="Targets reached, %")
        for name, scores in results.items():
            colour, width, layer = ("black", 2.5, 3) if name == ours else (f"C{others.index(name)}", 1.2, 2)
            (lines[name],) = axes.plot(100 * SHARES, scores.curve(), color=colour, linewidth=width, zorder=layer)
    figure.legend(lines.values(), lines.keys(), loc="outside right upper", frameon=False)
    path.parent.mkdir(parents=True, exist_ok=True)
    figure.savefig(path, dpi=130)
