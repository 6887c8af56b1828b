"""A variable that is one of some objects. `variables` explains genes and levels."""

import itertools
import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from numbers import Real as Number
from typing import Any

import numpy as np

from samea.support.labels import label, unhidden_label
from samea.support.text import fold

# Each option is a dimension of the search.
MAX_OPTIONS = 1000


@dataclass(frozen=True)
class Choice:
    """One of some objects, in no order. The function gets the very object."""

    options: tuple[Any, ...]

    def __init__(self, options: Iterable[Any]) -> None:
        if isinstance(options, str | set | frozenset):
            raise ValueError(f"give the options of a choice as a list, not as {options!r}")
        object.__setattr__(self, "options", tuple(itertools.islice(options, MAX_OPTIONS + 1)))
        if len(self.options) > MAX_OPTIONS:
            raise ValueError(
                f"a choice takes at most {MAX_OPTIONS} options: if they have an order, use an Integer as their index"
            )
        if not self.options:
            raise ValueError("a choice needs at least one option")
        for index, option in enumerate(self.options):
            if any(type(option) is type(other) and _equal(option, other) for other in self.options[:index]):
                raise ValueError(f"the option {option!r} is listed twice")

    @property
    def size(self) -> float:
        return len(self.options)

    @property
    def width(self) -> int:
        """One gene an option puts all options equally far apart; two options need only one."""
        return len(self.options) if len(self.options) > 2 else len(self.options) - 1

    def levels(self) -> list[float]:
        return list(range(len(self.options)))

    def decode(self, genes: Sequence[float]) -> float:
        return genes.index(max(genes)) if len(genes) > 1 else int(sum(genes) > 0.5)

    def encode(self, level: float) -> list[float]:
        return [float(level)] if self.width == 1 else [float(gene == level) for gene in range(self.width)]

    def rounded(self, level: float) -> float:
        return level

    def neighbors(self, level: float) -> list[float]:
        return [other for other in self.levels() if other != level]

    def value(self, level: float) -> Any:
        return self.options[int(level)]

    def level(self, value: Any) -> float:
        matches = [index for index, option in enumerate(self.options) if _equal(option, value)]
        if not matches:
            raise ValueError(f"{value!r} is not one of {list(self.options)}")
        return min(matches, key=lambda index: type(self.options[index]) is not type(value))  # True equals 1.

    def measured(self, value: Any) -> float:
        """The level of an option, or of the text that a journal or a table has for it."""
        try:
            return self.level(value)
        except ValueError:
            if (level := self.spelt(value)) is None:
                raise ValueError(f"{value!r} is not one of {list(map(label, self.options))}") from None
            return level

    def spelt(self, text: Any) -> float | None:
        """The level of the one option that this text stands for."""
        matches = [level for level, option in enumerate(self.options) if _spells(text, option)]
        return matches[0] if len(matches) == 1 else None

    def takes(self, level: float) -> bool:
        return True

    spans = takes

    def reaches(self, level: float, widths: float) -> bool:
        return True


def _spells(text: Any, option: Any) -> bool:
    if not isinstance(text, str):
        return option is None and isinstance(text, float) and math.isnan(text)  # As pandas has None.
    if isinstance(option, Number) and re.fullmatch(r"[+-]?\d*[.,]?\d+([eE][+-]?\d+)?", text):
        return float(text.replace(",", ".")) == option
    spellings = [label(option), unhidden_label(option), "" if option is None else option]
    return any(fold(text) == fold(str(spelling)) for spelling in spellings)


def _equal(one: Any, other: Any) -> bool:
    if isinstance(one, np.ndarray) or isinstance(other, np.ndarray):
        return np.array_equal(one, other)
    return one is other or (one == other) is True or (one == other) is np.True_
