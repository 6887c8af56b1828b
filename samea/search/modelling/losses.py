"""Models of the loss."""

from typing import Protocol

from samea.support.arrays import Array
from samea.surrogates.model import Neighborhood
from samea.surrogates.warp import Warp, Warped
from samea.trials.archive import Archive, Indices


class LossModel(Protocol):
    """Its values are losses under `warp`."""

    warp: Warp
    on_outputs: bool
    smooth: bool
    """Whether it is free of kinks."""

    def update(self, archive: Archive, near: Neighborhood, rows: Indices) -> None:
        """Fit the trials in these rows, which lie at `near.points`."""

    def __call__(self, point: Array) -> tuple[float, Array]:
        """The mean and its gradient."""

    def value(self, point: Array) -> float:
        """The mean alone."""

    def predict(self, points: Array) -> tuple[Array, Array]:
        """The means and their standard deviations."""

    def hessian(self) -> Array:
        """At the centre, by z."""

    def evidence_gradient(self) -> Array: ...

    def noise(self) -> float: ...


class ValueModel(Warped):
    """A model of the loss itself."""

    on_outputs = False
    smooth = True

    def value(self, point: Array) -> float:
        return self(point)[0]

    def update(self, archive: Archive, near: Neighborhood, rows: Indices) -> None:
        self.fit(near, archive.losses[rows])
