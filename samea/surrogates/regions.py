"""Local models: the ways of Díaz-Manríquez et al.'s section 8 to choose the training data for a query."""

from abc import abstractmethod
from typing import Self

import numpy as np
from scipy.spatial.distance import cdist
from sklearn.base import clone

from samea.support.arrays import Array
from samea.surrogates.base import Indices, Surrogate, count, unit_box
from samea.surrogates.catalogue import Spec, build
from samea.surrogates.clusters import centres

# Nearly every query has its own nearest neighbours, so the store of fitted models needs an end.
MOST_KEPT_MODELS = 64


class Regions(Surrogate):
    """Answers each query with a copy of `model`, fitted on demand to the points of the query's region.

    Regions are found with each variable scaled to [-1, 1]. The prediction jumps from one region to the next.
    """

    model: Spec
    random_state: int | None

    def learn(self, X: Array, y: Array) -> Self:
        self.template_ = build(self.model, self.random_state)
        self.points_, self.values_ = X.copy(), y.copy()
        self.middle_, self.zoom_ = unit_box(X)
        self.scaled_ = (X - self.middle_) * self.zoom_
        self.fitted_: dict[bytes, Surrogate] = {}
        self._partition()
        return self

    def region(self, x: Array) -> Indices:
        """The rows of the training data that answer the query `x`, in rising order."""
        return self._members((x - self.middle_) * self.zoom_)

    def value_and_gradient(self, x: Array) -> tuple[float, Array]:
        members = self.region(x)
        key = members.tobytes()
        if key not in self.fitted_:
            if len(self.fitted_) >= MOST_KEPT_MODELS:
                self.fitted_.clear()
            self.fitted_[key] = clone(self.template_).learn(self.points_[members], self.values_[members])
        return self.fitted_[key].value_and_gradient(x)

    @abstractmethod
    def _partition(self) -> None: ...

    @abstractmethod
    def _members(self, z: Array) -> Indices: ...


class GlobalRegion(Regions):
    """One region of all the points: the baseline for the other three."""

    def __init__(self, model: Spec = "rbf", random_state: int | None = None) -> None:
        self.model = model
        self.random_state = random_state

    def _partition(self) -> None:
        self.rows_ = np.arange(len(self.scaled_))

    def _members(self, z: Array) -> Indices:
        return self.rows_


class NearestRegions(Regions):
    """The `k` points nearest to the query."""

    def __init__(self, model: Spec = "rbf", k: int = 25, random_state: int | None = None) -> None:
        self.model = model
        self.k = k
        self.random_state = random_state

    def _partition(self) -> None:
        self.size_ = min(count("k", self.k), len(self.scaled_))

    def _members(self, z: Array) -> Indices:
        distances = cdist([z], self.scaled_, "sqeuclidean")[0]
        return np.sort(distances.argpartition(self.size_ - 1)[: self.size_])


class ClusterRegions(Regions):
    """The nearest of `k` clusters found by k-means."""

    def __init__(self, model: Spec = "rbf", k: int = 2, random_state: int | None = None) -> None:
        self.model = model
        self.k = k
        self.random_state = random_state

    def _partition(self) -> None:
        found = centres(self.scaled_, count("k", self.k), self.random_state)
        occupied, self.labels_ = np.unique(cdist(self.scaled_, found).argmin(axis=1), return_inverse=True)
        self.centres_ = found[occupied]

    def _members(self, z: Array) -> Indices:
        return np.flatnonzero(self.labels_ == cdist([z], self.centres_).argmin())


class TreeRegions(Regions):
    """The smallest cell around the query with at least `k` points, in the BSP tree of the paper's algorithm 1.

    That algorithm inserts the distinct points in order, so each cell is split by the first two points that reach it.
    A query's path can therefore be walked without storing the tree.
    """

    def __init__(self, model: Spec = "rbf", k: int = 25, random_state: int | None = None) -> None:
        self.model = model
        self.k = k
        self.random_state = random_state

    def _partition(self) -> None:
        self.size_ = count("k", self.k)
        self.root_ = np.sort(np.unique(self.scaled_, axis=0, return_index=True)[1])

    def _members(self, z: Array) -> Indices:
        cell = self.root_
        while len(cell) > self.size_ and len(child := self._child(cell, z)) >= self.size_:
            cell = child
        return cell

    def _child(self, cell: Indices, z: Array) -> Indices:
        first, second = self.scaled_[cell[:2]]
        axis = np.abs(first - second).argmax()
        places = np.append(self.scaled_[cell, axis], z[axis])
        with_first = np.abs(first[axis] - places) <= np.abs(second[axis] - places)
        return cell[with_first[:-1] == with_first[-1]]
