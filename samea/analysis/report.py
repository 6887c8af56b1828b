"""One HTML page about a run, which needs no other file, no network and no script."""

import base64
import io
import os
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from html import escape
from pathlib import Path

import matplotlib
import numpy as np
from matplotlib.figure import Figure

from samea.analysis import html, wording
from samea.analysis.explanation import Explanation, explain_landscape
from samea.analysis.models.landscape import Landscape
from samea.analysis.models.sample import Sample
from samea.analysis.plots.fit import fit
from samea.analysis.plots.front import front
from samea.analysis.plots.run import convergence, variables
from samea.analysis.plots.slices import draw_slices
from samea.analysis.section import Section
from samea.analysis.summary import FrontSummary, Summary, summarize
from samea.result import Result
from samea.trials.trial import Trial

# The page lists so many of the best trials and of the last failures; `samea export` has them all.
LISTED = 10
LISTED_MEMBERS = 30
# A listed trial differs from each better one by this share of some variable's range.
DISTINCT = 0.02
ROUNDED = "The digits follow the precision. To repeat a trial, take all of them from the export."
ALL_MEMBERS = "The export has every member with all its digits: see the column on_front."
SLICES = (
    "The modelled value along each variable, with the others held at the answer and the constraints left aside. "
    "The line stops where the trials say too little."
)

# A heading, and the HTML under it.
Part = tuple[str, str]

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
p {{ margin: 0.6rem 0; max-width: 46rem; overflow-wrap: anywhere }}
.scroll {{ overflow-x: auto }}
img {{ max-width: 100% }}
table {{ border-collapse: collapse; font-variant-numeric: tabular-nums }}
th, td {{ padding: 0.2rem 1.2rem 0.2rem 0; border-bottom: 1px solid #ddd;
  text-align: left; vertical-align: top; white-space: pre }}
.prose td + td {{ white-space: pre-wrap; overflow-wrap: anywhere }}
@media (max-width: 40rem) {{ table {{ font-size: 0.85rem }} th, td {{ padding-right: 0.7rem }} }}
</style>
<h1>{title}</h1>
{sections}
</html>
"""


def write_report(result: Result, path: str | os.PathLike[str], title: str = "samea report") -> None:
    """Write the summary, the explanation, the plots, the best trials and the last failures as one HTML file."""
    sections = [f"<section><h2>{heading}</h2>\n{body}</section>" for heading, body in _parts(result) if body]
    page = PAGE.format(title=escape(title), sections="\n".join(sections))
    Path(path).write_text(page, encoding="utf-8", errors="replace")


def _parts(result: Result) -> Iterator[Part]:
    summary = summarize(result)
    yield from _front_parts(result, summary) if isinstance(summary, FrontSummary) else _answer_parts(result, summary)
    failures = [(str(trial.id), trial.error) for trial in result.history if trial.failed]
    yield _prose(Section("Last failures", ["trial", "cause"], failures[-LISTED:]))


def _summary_parts(summary: Summary, value: str | None = None) -> Iterator[Part]:
    yield _prose(Section("Summary", rows=summary.facts(value)))
    yield _prose(Section("What next", notes=list(summary.advice())))


def _front_parts(result: Result, summary: FrontSummary) -> Iterator[Part]:
    yield from _summary_parts(summary)
    if result.best is not None:
        yield _picture("The trade-off", partial(front, result))
    if result.front:
        yield _part(summary.table(LISTED_MEMBERS, variables=True)._replace(notes=[ALL_MEMBERS]))
        yield _picture("Convergence", partial(convergence, result))
        yield _picture("The variables along the front", partial(variables, result))


def _answer_parts(result: Result, summary: Summary) -> Iterator[Part]:
    landscape = None if result.best is None else Landscape(Sample(result))
    explanation = None if landscape is None else explain_landscape(landscape)
    yield from _summary_parts(summary, wording.value(explanation, result.fun) if explanation else None)
    if landscape and explanation:
        yield from _explained(landscape, explanation)
    if result.history:
        yield _picture("Convergence", partial(convergence, result))
        yield _picture("Value against each variable", partial(variables, result))
    if explanation:
        yield _part(_best_trials(explanation))


def _explained(landscape: Landscape, explanation: Explanation) -> Iterator[Part]:
    answer, *others = wording.sections(explanation)
    yield _part(answer._replace(notes=[*answer.notes, ROUNDED]))
    if explanation.result.goal.is_least_squares:
        yield _picture("Fit", partial(fit, explanation.result))
    yield from map(_part, others)
    if landscape.surfaces:
        yield _picture("Slices through the answer", partial(draw_slices, landscape), SLICES)


def _best_trials(explanation: Explanation) -> Section:
    note = f"Each differs from all above it by at least {DISTINCT:.0%} of some variable's range."
    return wording.trials_section(explanation, "Best distinct trials", _distinct(explanation.result), [note])


def _distinct(result: Result) -> list[Trial]:
    kept = [result.best]
    for trial in result.ranked():
        if all(np.abs(trial.point - other.point).max(initial=0) >= DISTINCT for other in kept):
            kept.append(trial)
        if len(kept) == LISTED:
            break
    return kept


def _part(section: Section) -> Part:
    return section.title, html.section(section)


def _prose(section: Section) -> Part:
    """A table whose cells wrap."""
    body = html.section(section)
    return section.title, body and f'<div class="prose">{body}</div>'


def _picture(title: str, draw: Callable[..., Figure], caption: str = "") -> Part:
    """Drawn twice, since a wide picture that is shrunk to fit a phone cannot be read."""
    narrow = f'<source media="(max-width: 40rem)" srcset="{_embedded(draw(figure=Figure(), narrow=True))}">'
    wide = f'<img alt="{title}" src="{_embedded(draw(figure=Figure()))}">'
    return title, f"<picture>{narrow}{wide}</picture>" + (caption and f"<p>{caption}</p>")


def _embedded(figure: Figure) -> str:
    """The browser sets the picture's text, so that names in any script show, whatever fonts Matplotlib lacks."""
    picture = io.BytesIO()
    with matplotlib.rc_context({"svg.fonttype": "none"}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|constrained_layout not applied")
        figure.savefig(picture, format="svg", dpi=150)
    return "data:image/svg+xml;base64," + base64.b64encode(picture.getvalue()).decode()
