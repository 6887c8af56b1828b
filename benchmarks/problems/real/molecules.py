"""Shapes of least energy: many minima, and steep walls where atoms meet."""

import numpy as np
from scipy.spatial.distance import pdist, squareform

from benchmarks.problems.simulation import Simulation, total
from samea.support.arrays import Array


def _inverse_sixth_powers(atoms: Array) -> Array:
    """One for each pair. Atoms closer than 0.01 count as that far apart, so that the energy is finite."""
    return np.maximum(pdist(atoms, "sqeuclidean"), 1e-4) ** -3.0


def cluster(x: Array) -> Array:
    """Each pair's Lennard-Jones energy. The first atoms are at the origin, on an axis and in a plane."""
    attraction = _inverse_sixth_powers(np.concatenate([[0, 0, 0, x[0], 0, 0, x[1], x[2], 0], x[3:]]).reshape(-1, 3))
    return 4 * (attraction**2 - attraction)


CLUSTER = Simulation(cluster, [(0, 2)] * 3 + [(-2, 2)] * 12, total)

SIGNS = np.array([1 if monomer == "A" else -1 for monomer in "ABBABBABABBAB"])
AFFINITIES = squareform((1 + np.add.outer(SIGNS, SIGNS) + 5 * np.outer(SIGNS, SIGNS)) / 8, checks=False)
UNBONDED = pdist(np.arange(len(SIGNS))[:, np.newaxis]) > 1


def protein(bends: Array) -> Array:
    """Each pair's energy in Stillinger's (1993) flat chain of two kinds of monomer, from the bend at each joint."""
    places = np.append(0, np.cumsum(np.exp(1j * np.cumsum(np.append(0, bends)))))
    attraction = _inverse_sixth_powers(np.column_stack([places.real, places.imag]))
    return 4 * (attraction * (attraction - AFFINITIES))[UNBONDED]


def chain_energy(pairs: Array, bends: Array) -> float:
    return float(np.sum(1 - np.cos(bends)) / 4 + pairs.sum())


# A sharper bend makes neighbours overlap.
PROTEIN = Simulation(protein, [(-2.2, 2.2)] * (len(SIGNS) - 2), chain_energy)
