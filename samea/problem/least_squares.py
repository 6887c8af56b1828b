"""The misfit between outputs and observations."""

from collections.abc import Callable
from typing import Any

import numpy as np

from samea.errors import BadQuestion, BadReturn
from samea.problem.outputs import UNNAMED, Layout, Output, Outputs, as_outputs, by_name, in_words
from samea.support import options
from samea.support.arrays import Array
from samea.support.spelling import unknown

# The functions rho(z) of a squared residual z, as in `scipy.optimize.least_squares`.
LOSSES: dict[str, Callable[[Array], Array]] = {
    "linear": lambda z: z,
    "soft_l1": lambda z: 2 * z / (np.sqrt(1 + z) + 1),  # 2 (sqrt(1 + z) - 1), without the cancellation.
    "huber": lambda z: np.where(z <= 1, z, 2 * np.sqrt(z) - 1),
    "cauchy": np.log1p,
    "arctan": np.arctan,
}


class LeastSquares:
    """The objective `sum(rho(((y - observed) / sigma) ** 2))`.

    Args:
        observed: A number, an array of the outputs' shape, or a dict of these by name. NaN is a gap.
        sigma: The observations' standard deviations, in the same forms. An array is broadcast.
        loss: The name of `rho` in SciPy's `least_squares`: "linear", "soft_l1", "huber", "cauchy" or "arctan".
    """

    def __init__(self, observed: Any = 0, sigma: Any = None, loss: str = "linear") -> None:
        self.observed = _numbers("observed", observed)
        self.sigma = None if sigma is None else _numbers("sigma", sigma)
        self.loss = options.one_of("loss", loss, list(LOSSES))
        self._check()

    def __repr__(self) -> str:
        sigma = "" if self.sigma is None else f", sigma: {Layout.of(self.sigma)}"
        return f"LeastSquares(observed: {Layout.of(self.observed)}{sigma}, loss={self.loss!r})"

    @property
    def names(self) -> list[str] | None:
        """The outputs that it uses, or None for all."""
        named = [given for given in (self.observed, self.sigma) if isinstance(given, dict)]
        return list(named[0]) if named else None

    def sigma_of(self, name: str) -> Output:
        if isinstance(self.sigma, dict):
            return self.sigma[name]
        return 1.0 if self.sigma is None else self.sigma

    def observed_of(self, name: str) -> Output:
        return self.observed[name] if isinstance(self.observed, dict) else self.observed

    def _check(self) -> None:
        if isinstance(self.observed, dict) and isinstance(self.sigma, dict):
            for name in self.sigma.keys() - self.observed.keys():
                raise unknown("name in sigma", name, self.observed)
            for name in self.observed.keys() - self.sigma.keys():
                raise ValueError(f"sigma has no entry for {name!r}, which is observed")
        observations = by_name(self.observed).values()
        if any(np.isinf(observed).any() for observed in observations):
            raise ValueError("observed holds an infinity: write NaN for a gap")
        if all(np.isnan(observed).all() for observed in observations):
            raise ValueError("observed holds only gaps")
        for name in self.names or [UNNAMED]:
            _check_sigma(name, self.observed_of(name), self.sigma_of(name))


class Misfit:
    """A `LeastSquares` on outputs of one layout. `observed` and `sigma` have an entry for each of its `columns`."""

    def __init__(self, squares: LeastSquares, layout: Layout) -> None:
        names = squares.names or list(layout.shapes)
        for name in names:
            _check_shapes(squares, name, layout)
        observed = _spread(layout, {name: squares.observed_of(name) for name in names})
        sigma = _spread(layout, {name: squares.sigma_of(name) for name in names})
        self.columns = np.flatnonzero(~np.isnan(observed))
        self.observed = observed[self.columns]
        self.sigma = sigma[self.columns]
        self.loss = squares.loss

    def residuals(self, rows: Array) -> Array:
        """With the robust loss folded in, so that their squares add up to the value."""
        scaled = (rows - self.observed) / self.sigma
        if self.loss == "linear":
            return scaled
        return np.sign(scaled) * np.sqrt(LOSSES[self.loss](scaled**2))

    def values(self, rows: Array) -> Array:
        return np.square(self.residuals(rows)).sum(axis=-1)


def _numbers(name: str, given: Any) -> Outputs:
    try:
        return as_outputs(given)
    except BadReturn as error:
        raise ValueError(f"{name}: {error}") from None


def _check_sigma(name: str, observed: Output, sigma: Output) -> None:
    try:
        gaps, sigmas = np.broadcast_arrays(np.isnan(observed), sigma)
    except ValueError:
        raise ValueError(
            f"sigma of {name} is {in_words(np.shape(sigma))}, but observed is {in_words(np.shape(observed))}"
        ) from None
    bad = ~gaps & ~((sigmas > 0) & np.isfinite(sigmas))
    if bad.any():
        label = Layout({name: bad.shape}, named=True).labels[bad.argmax()]
        raise ValueError(f"sigma must be positive and finite, but is {sigmas[bad][0]:g} for {label}")


def _check_shapes(squares: LeastSquares, name: str, layout: Layout) -> None:
    shape = layout.shapes[name]
    observed = np.shape(squares.observed_of(name))
    sigma = np.shape(squares.sigma_of(name))
    if layout.named and observed and not isinstance(squares.observed, dict):
        raise BadQuestion(f"the function returns {layout}, so observed must be a dict by name")
    if observed and observed != shape and not np.prod(observed) == np.prod(shape) == 1:
        raise BadQuestion(f"the output {name} is {in_words(shape)}, but observed is {in_words(observed)}")
    fits = len(sigma) <= len(shape) and all(own in (1, size) for own, size in zip(sigma[::-1], shape[::-1]))
    if not fits and np.prod(sigma) > 1:
        raise BadQuestion(f"the output {name} is {in_words(shape)}, but sigma is {in_words(sigma)}")


def _spread(layout: Layout, given: dict[str, Output]) -> Array:
    """A flat row with these values broadcast over their outputs, and NaN for the others."""
    return layout.flatten({name: np.full(shape, given.get(name, np.nan)) for name, shape in layout.shapes.items()})
