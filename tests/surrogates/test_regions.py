from dataclasses import dataclass, field

import numpy as np
import pytest
from sklearn.dummy import DummyRegressor

from samea.surrogates import ClusterRegions, GlobalRegion, NearestRegions, TreeRegions, build
from samea.surrogates.regions import MOST_KEPT_MODELS

X = np.vstack([np.random.default_rng(0).uniform(-1, 1, (100, 2)), [[-1, -1], [1, 1]]])
QUERIES = np.random.default_rng(1).uniform(-1, 1, (100, 2))
Y = np.abs(X[:, 0]) + np.abs(X[:, 1])


@dataclass
class Node:
    point: np.ndarray
    rows: list
    children: list = field(default_factory=list)

    def path(self, x):
        if not self.children:
            return [self]
        a, b = self.children
        j = np.abs(a.point - b.point).argmax()
        return [self, *(a if abs(a.point[j] - x[j]) <= abs(b.point[j] - x[j]) else b).path(x)]


def algorithm_1(points):
    root = Node(points[0], [0])
    for row, x in enumerate(points[1:], start=1):
        *_, leaf = path = root.path(x)
        if not np.array_equal(leaf.point, x):
            leaf.children = [Node(leaf.point, leaf.rows.copy()), Node(x, [row])]
            for node in path:
                node.rows.append(row)
    return root


@pytest.mark.parametrize("k", [1, 10, 50])
def test_tree_regions_are_the_cells_of_algorithm_1(k):
    points = np.vstack([X[:1], X, X[:5]])
    root, model = algorithm_1(points), TreeRegions(k=k).fit(points, points[:, 0])
    for x in QUERIES:
        assert model.region(x).tolist() == [node.rows for node in root.path(x) if len(node.rows) >= k][-1]


def test_nearest_regions_fit_the_nearest_points_in_bounded_memory():
    model = NearestRegions(DummyRegressor(), k=3).fit(X, Y)
    nearest = np.linalg.norm(QUERIES[:, None] - X, axis=2).argsort(axis=1)[:, :3]
    assert model.predict(QUERIES) == pytest.approx(Y[nearest].mean(axis=1))
    assert len(model.fitted_) <= MOST_KEPT_MODELS


def test_cluster_regions_keep_clusters_apart():
    points, values = np.vstack([X, X + 10]), np.append(X[:, 0], X[:, 1] ** 2)
    model = ClusterRegions("pr", k=2).fit(points, values)
    assert model.predict([[0.5, 0.2], [10.5, 10.2]]) == pytest.approx([0.5, 0.04])


def test_the_global_region_is_the_plain_model():
    assert GlobalRegion("rbf").fit(X, Y).predict(QUERIES) == pytest.approx(build("rbf").fit(X, Y).predict(QUERIES))


@pytest.mark.parametrize("kind", [NearestRegions, ClusterRegions, TreeRegions])
def test_k_must_be_positive(kind):
    with pytest.raises(ValueError, match="k == 0"):
        kind(k=0).fit(X, Y)
