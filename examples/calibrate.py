"""Fit Lotka and Volterra's predator-prey equations to 21 years of lynx and hare pelts.

The data are the thousands of pelts that the Hudson's Bay Company collected from 1900 to 1920, as tabulated by
P. Howard (2009) and given in Bob Carpenter's "Predator-Prey Population Dynamics: the Lotka-Volterra model in
Stan" (2018).
"""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.integrate import odeint

import samea

DATA = np.loadtxt(Path(__file__).with_name("lynx_hare.csv"), delimiter=",", skiprows=1)
YEARS, PELTS = DATA[:, 0], DATA[:, 1:]

BOUNDS = {
    "hare_birth": (0.2, 1.5),  # A year.
    "predation": samea.Real(0.005, 0.1, log=True),  # A year, for each thousand lynx.
    "lynx_death": (0.2, 1.5),  # A year.
    "lynx_birth": samea.Real(0.005, 0.1, log=True),  # A year, for each thousand hares.
    "first_hares": (10, 60),
    "first_lynx": (1, 15),
}


def simulate(x: dict[str, float]) -> NDArray[np.float64]:
    """Hares and lynx in each year."""

    def growth(logs: NDArray[np.float64], _year: float) -> list[float]:
        hares, lynx = np.exp(logs)
        return [x["hare_birth"] - x["predation"] * lynx, x["lynx_birth"] * hares - x["lynx_death"]]

    return np.exp(odeint(growth, np.log([x["first_hares"], x["first_lynx"]]), YEARS))


def residuals(x: dict[str, float]) -> NDArray[np.float64]:
    """The log errors, so that lean years count as much as rich ones."""
    return np.log(simulate(x) / PELTS)


def main() -> None:
    result = samea.optimize(residuals, BOUNDS, objective=samea.LeastSquares(), max_evals=600, seed=1)
    print(f"RMS log error {np.sqrt(result.fun / PELTS.size):.4f} after {result.nfev} simulations\n")
    for name, value in result.x.items():
        print(f"{name:12} {value:.4g}")
    print("\nyear   hares  model    lynx  model")
    for year, (hares, lynx), (model_hares, model_lynx) in zip(YEARS, PELTS, simulate(result.x)):
        print(f"{year:.0f} {hares:7.1f} {model_hares:6.1f} {lynx:7.1f} {model_lynx:6.1f}")


if __name__ == "__main__":
    main()
