"""k-means on scaled points."""

import numpy as np

from samea.support.arrays import Array

# scikit-learn's k-means expands squared distances, and cannot tell apart points that agree to more places than this.
PLACES = 6


def centres(Z: Array, clusters: int, seed: int | None) -> Array:
    """The centres of `clusters` clusters, or the distinct points if there are no more than that."""
    from sklearn.cluster import KMeans

    distinct = np.unique(Z.round(PLACES), axis=0)
    if len(distinct) <= clusters:
        return distinct
    state = int(np.random.default_rng(seed).integers(2**32))  # given None, KMeans draws from the global generator
    return KMeans(clusters, n_init=1, random_state=state).fit(distinct).cluster_centers_
