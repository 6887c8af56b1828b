"""The observations of a calibration, from the problem file or from tables beside it."""

from pathlib import Path
from typing import Any, Self

from pydantic import model_validator

from samea.problem.least_squares import LeastSquares
from samea.problem.outputs import UNNAMED
from samea.support import options
from samea.support.sections import Section

Numbers = float | list[float]


class Observed(Section):
    """Numbers as `values`, or a `column` of a table, by default the one named like the output."""

    values: Numbers | None = None
    file: str | None = None
    column: str | None = None
    sigma: Numbers | str = 1.0

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if (self.values is None) == (self.file is None):
            raise ValueError("give either values or a file")
        if self.file is None and (self.column is not None or isinstance(self.sigma, str)):
            raise ValueError("a column needs a file")
        return self

    def read(self, name: str, here: Path) -> tuple[Any, Any]:
        """The observations and their standard deviations."""
        if self.file is None:
            return self.values, self.sigma
        from samea.storage.tables import column, numbers, read_table

        headings = [self.column or name]
        if isinstance(self.sigma, str):
            headings.append(self.sigma)
        table = read_table(here / options.path("file", self.file), expected=headings)
        try:
            values, *sigmas = (numbers(column(table, heading)) for heading in headings)
        except ValueError as error:
            raise ValueError(f"{self.file}: {error}") from None
        return values, sigmas[0] if sigmas else self.sigma


def is_by_name(observed: Any) -> bool:
    """Otherwise they are for a function that returns one array."""
    return isinstance(observed, dict) and all(isinstance(observed.get(key, {}), dict) for key in ("file", "values"))


def least_squares(observed: Any, loss: Any, here: Path) -> LeastSquares:
    if not is_by_name(observed):
        values, sigma = _read(UNNAMED, observed, here)
        return LeastSquares(values, sigma, loss)
    pairs = {name: _read(name, entry, here) for name, entry in observed.items()}
    values = {name: pair[0] for name, pair in pairs.items()}
    sigma = {name: pair[1] for name, pair in pairs.items()}
    return LeastSquares(values, sigma, loss)


def _read(name: str, entry: Any, here: Path) -> tuple[Any, Any]:
    table = entry if isinstance(entry, dict) else {"values": entry}
    return Observed.of(table, f"observed {name}").read(name, here)
