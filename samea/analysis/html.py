"""Sections as HTML. Every cell and sentence is escaped here."""

from collections.abc import Sequence
from html import escape

from samea.analysis.section import Section


def section(own: Section) -> str:
    return _table(own.header, own.rows) + "".join(f"<p>{escape(note)}</p>" for note in own.notes)


def _table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    """The class keeps a notebook from setting text between dollar signs as a formula."""
    if not rows:
        return ""
    lines = [_row("th", header)] if header else []
    lines += [_row("td", row) for row in rows]
    return f'<div class="scroll tex2jax_ignore mathjax_ignore"><table>{"".join(lines)}</table></div>'


def _row(tag: str, cells: Sequence[str]) -> str:
    return "<tr>" + "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in cells) + "</tr>\n"
