"""Differential-equation models fitted to measurements."""

import math
from pathlib import Path

import numpy as np
from scipy.integrate import odeint
from scipy.linalg import expm

from benchmarks.problems.simulation import Simulation
from samea.support.arrays import Array

# Pelts bought by the Hudson's Bay Company; examples/calibrate.py has the credit.
PELTS = np.loadtxt(Path(__file__).parents[3] / "examples" / "lynx_hare.csv", delimiter=",", skiprows=1)


def lynx_hare(x: Array) -> Array:
    """The log errors of Lotka and Volterra's model, from its four rates and first populations."""
    birth, predation, death, conversion = x[:4].tolist()

    def growth(logs: Array, _: float) -> tuple[float, float]:
        return birth - predation * math.exp(logs[1]), conversion * math.exp(logs[0]) - death

    logs = odeint(growth, np.log(x[4:]), PELTS[:, 0] - PELTS[0, 0])
    return (logs - np.log(PELTS[:, 1:])).ravel() / math.sqrt(logs.size)


LYNX_HARE = Simulation(lynx_hare, [(0.1, 2), (0.005, 0.1), (0.1, 2), (0.005, 0.1), (10, 60), (1, 15)])

# Fuguitt and Hawkins (1947), as used by Box et al. (1973): minutes, then the percentages of five species.
PINENE_YIELDS = np.array(
    [
        [1230, 88.35, 7.3, 2.3, 0.4, 1.75],
        [3060, 76.4, 15.6, 4.5, 0.7, 2.8],
        [4920, 65.1, 23.1, 5.3, 1.1, 5.8],
        [7800, 50.4, 32.9, 6.0, 1.5, 9.3],
        [10680, 37.5, 42.7, 6.0, 1.9, 12.0],
        [15030, 25.9, 49.1, 5.9, 2.2, 17.0],
        [22620, 14.0, 57.4, 5.1, 2.6, 21.0],
        [36420, 4.5, 63.1, 3.8, 2.9, 25.7],
    ]
)


def pinene(log_rates: Array) -> Array:
    """The errors of five first-order reactions by which hot alpha-pinene isomerises."""
    flows = np.zeros((5, 5))
    flows[[1, 2, 3, 4, 2], [0, 0, 2, 2, 4]] = 10**log_rates
    flows -= np.diag(flows.sum(axis=0))
    yields = 100 * expm(PINENE_YIELDS[:, 0, None, None] * flows)[:, :, 0]
    return (yields - PINENE_YIELDS[:, 1:]).ravel()


PINENE = Simulation(pinene, [(-7, -2)] * 5)
