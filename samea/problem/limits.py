"""Where the outputs that a question names lie in a row, and the constraints that `subject_to` makes of them."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from samea.errors import BadQuestion
from samea.problem.outputs import UNNAMED, Layout, in_words
from samea.problem.question import Key, Range
from samea.support.arrays import Array
from samea.support.spelling import unknown


class Limit(NamedTuple):
    """One entry of `Trial.constraints`: the output `name` must be at least ("min") or at most ("max") `limit`."""

    name: str
    limit: float
    side: Literal["min", "max"]

    def output(self, constraint: float) -> float:
        """The output that gives this value of the constraint."""
        return self.limit + constraint if self.side == "max" else self.limit - constraint

    def breach(self, constraint: float) -> str:
        relation = "above" if self.side == "max" else "below"
        return f"{self.name} = {self.output(constraint):.8g} is {relation} its limit of {self.limit:.8g}"


class Limits:
    """`subject_to` on outputs of one layout. `each` describes the constraints, and `columns` are their outputs."""

    def __init__(self, subject_to: Mapping[Key, Range], layout: Layout) -> None:
        self.each: list[Limit] = []
        self.columns: list[int] = []
        for key, (low, high) in subject_to.items():
            self._add(layout, key, low, "min")
            self._add(layout, key, high, "max")
        self._ends = np.array([limit.limit for limit in self.each])
        self._signs = np.array([1.0 if limit.side == "max" else -1.0 for limit in self.each])

    def constraints(self, row: Array) -> Array:
        """They hold when `<= 0`."""
        return self._signs * (row[self.columns] - self._ends)

    def _add(self, layout: Layout, key: Key, end: float | Array, side: Literal["min", "max"]) -> None:
        columns = locate(key, layout)
        try:
            ends = np.broadcast_to(end, columns.shape)
        except ValueError:
            raise BadQuestion(
                f"the output {key!r} is {in_words(columns.shape)}, but its limit is {in_words(np.shape(end))}"
            ) from None
        for column, limit in zip(columns.flat, ends.flat):
            if np.isfinite(limit):
                self.columns.append(int(column))
                self.each.append(Limit(layout.labels[column], float(limit), side))


def locate(key: Key, layout: Layout) -> NDArray[np.intp]:
    """The columns of an output in a flat row, in the output's shape."""
    check_key(key, layout)
    places = layout.unflatten(np.arange(len(layout.labels)))  # type: ignore[arg-type]
    return np.asarray(places[key] if isinstance(places, dict) else np.atleast_1d(places)[key])  # type: ignore[index]


def check_key(key: Key, layout: Layout) -> None:
    if layout.named:
        if key not in layout.shapes:
            raise BadQuestion(str(unknown("output", key, layout.shapes)))  # type: ignore[arg-type]
    elif isinstance(key, str):
        raise BadQuestion(f"there is no output {key!r}: got {layout}, and not a dict by name")
    else:
        length = (layout.shapes[UNNAMED] or (1,))[0]
        if not -length <= key < length:
            raise BadQuestion(f"there is no output at position {key}: got {layout}")
