"""One HTML page about a run, which needs no other file, no network and no script."""

import base64
import io
import os
import warnings
from collections.abc import Iterable, Sequence
from html import escape
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.figure import Figure

from samea.analysis import plots
from samea.analysis.summary import Summary, named, shown, summarize
from samea.problem.variables import Choice, Variable
from samea.result import Result

# The page lists so many of the best trials and of the last failures; `samea export` has them all.
LISTED = 10

PAGE = """<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<title>{title}</title>
<style>
body {{ font: 16px/1.5 system-ui, sans-serif; color: #222; max-width: 62rem; margin: 2rem auto; padding: 0 1rem }}
h1 {{ overflow-wrap: anywhere }}
h2 {{ font-size: 1.2rem; margin: 2rem 0 0.5rem }}
section {{ overflow-x: auto }}
img {{ max-width: 100% }}
table {{ border-collapse: collapse; font-variant-numeric: tabular-nums }}
th, td {{ padding: 0.2rem 1.2rem 0.2rem 0; border-bottom: 1px solid #ddd;
  text-align: left; vertical-align: top; white-space: pre }}
</style>
<h1>{title}</h1>
{sections}
</html>
"""


def write_report(result: Result, path: str | os.PathLike[str], title: str = "samea report") -> None:
    """Write the summary, the plots, the best trials and the last failures as one HTML file."""
    sections = [f"<h2>{heading}</h2>\n<section>{body}</section>" for heading, body in _sections(result) if body]
    page = PAGE.format(title=escape(title), sections="\n".join(sections))
    Path(path).write_text(page, encoding="utf-8", errors="replace")


def _sections(result: Result) -> list[tuple[str, str]]:
    summary = summarize(result)
    failures = [(trial.id, trial.error) for trial in result.history if trial.failed]
    return [
        ("Summary", _table([], summary.facts())),
        ("What next", "".join(f"<p>{escape(sentence)}</p>" for sentence in summary.advice())),
        ("Best point", _best_point(result, summary)),
        *(_pictures(result) if result.history else []),
        ("Best trials", _best_trials(result)),
        ("Last failures", _table(["trial", "cause"], failures[-LISTED:])),
    ]


def _best_point(result: Result, summary: Summary) -> str:
    rows = [(name, x, _range(result.variables[name]), summary.at_bounds.get(name, "")) for name, x in summary.x.items()]
    return _table(["variable", "value", "range", "at a bound"], rows)


def _range(variable: Variable) -> str:
    if isinstance(variable, Choice):
        return ", ".join(map(shown, variable.options))
    return f"{variable.low:g} to {variable.high:g}{', log scale' if variable.log else ''}"


def _best_trials(result: Result) -> str:
    rows = [
        (trial.id, trial.value, "yes" if trial.feasible else "no", trial.origin, *named(result, trial).values())
        for trial in result.ranked()[:LISTED]
    ]
    return _table(["trial", "value", "feasible", "proposed by", *result.variables], rows)


def _table(header: Sequence[str], rows: Sequence[Iterable[Any]]) -> str:
    def row(tag: str, cells: Iterable[Any]) -> str:
        return "<tr>" + "".join(f"<{tag}>{escape(shown(cell))}</{tag}>" for cell in cells) + "</tr>\n"

    return (
        f"<table>{row('th', header) if header else ''}{''.join(row('td', own) for own in rows)}</table>" if rows else ""
    )


def _pictures(result: Result) -> list[tuple[str, str]]:
    figures = {
        "Convergence": plots.convergence(result, Figure()),
        "Value against each variable": plots.variables(result, figure=Figure()),
    }
    return [(title, f'<img alt="{title}" src="{_embedded(figure)}">') for title, figure in figures.items()]


def _embedded(figure: Figure) -> str:
    """The browser sets the picture's text, so that names in any script show, whatever fonts Matplotlib lacks."""
    picture = io.BytesIO()
    with matplotlib.rc_context({"svg.fonttype": "none"}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure.savefig(picture, format="svg", dpi=150)
    return "data:image/svg+xml;base64," + base64.b64encode(picture.getvalue()).decode()
