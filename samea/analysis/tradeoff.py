"""A front as a table."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from samea.analysis.digits import shown
from samea.analysis.models.sample import spaced
from samea.analysis.section import Section
from samea.trials.pareto import scaled

DIGITS = 5

# Its `trial`, `value` and `x`.
Member = dict[str, Any]


def front_section(front: list[Member], pick: int | None, names: Sequence[str], count: int, with_x: bool) -> Section:
    listed = _spread_out(front, pick, count)
    variables = list(front[0]["x"]) if front and with_x else []
    rows = [_row(member, pick, variables) for member in listed]
    size = len(front) if len(listed) == len(front) else f"{len(listed)} of {len(front)}"
    return Section(f"The front ({size}; * is the balanced pick)", ["trial", *names, *variables], rows)


def _spread_out(front: list[Member], pick: int | None, count: int) -> list[Member]:
    """The pick, and then always the member farthest from those taken, in the front's order."""
    if len(front) <= count:
        return front
    order = np.argsort([member["trial"] != pick for member in front], kind="stable")
    values = np.array([member["value"] for member in front])[order]
    return [front[row] for row in np.sort(order[spaced(scaled(values, values), count)])]


def _row(member: Member, pick: int | None, variables: Sequence[str]) -> list[str]:
    cells = [*member["value"], *(member["x"][name] for name in variables)]
    mark = " *" if member["trial"] == pick else ""
    return [f"{member['trial']}{mark}", *(shown(cell, DIGITS) for cell in cells)]
