"""Shape a glider's airfoil for the best ratio of lift to drag, with Peter Sharpe's NeuralFoil as the flow solver.

Needs the `examples` extra. The variables are Kulfan's (CST) weights: eight for each surface, from nose to tail.
"""

import numpy as np
from aerosandbox import KulfanAirfoil
from neuralfoil import get_aero_from_kulfan_parameters
from numpy.typing import NDArray

import samea

REYNOLDS = 1e6
ANGLES = np.array([2.0, 4.0, 6.0])  # Degrees. A shape made for one angle alone is poor at all others.
THICKNESS = 0.12  # Of the chord, to hold the spar.

# The upper surface's weights, then the gap down to the lower one's: positive, so that the two never cross.
BOUNDS = [(0.1, 0.4)] * 8 + [(0.1, 0.5)] * 8


def shape(x: NDArray[np.float64]) -> KulfanAirfoil:
    upper, gap = np.split(x, 2)
    draft = KulfanAirfoil(upper_weights=upper, lower_weights=upper - gap)
    return KulfanAirfoil(upper_weights=upper, lower_weights=upper - gap * THICKNESS / draft.max_thickness())


def glide_ratio(airfoil: KulfanAirfoil) -> float:
    """Lift over drag, discounted where NeuralFoil doubts its own answer, so that the search cannot exploit it."""
    flow = get_aero_from_kulfan_parameters(airfoil.kulfan_parameters, ANGLES, REYNOLDS, model_size="large")
    return float(np.mean(flow["analysis_confidence"] * flow["CL"] / flow["CD"]))


def main() -> None:
    result = samea.optimize(lambda x: glide_ratio(shape(x)), BOUNDS, maximize=True, max_evals=400, seed=1)
    print(f"Lift over drag: {result.fun:.1f} after {result.nfev} analyses")
    print(f"NACA 4412, which is as thick: {glide_ratio(KulfanAirfoil('naca4412')):.1f}\n")
    best, stations = shape(result.x), np.linspace(0, 1, 11)
    print("  x/c   upper   lower")
    for (station, upper), (_, lower) in zip(best.upper_coordinates(stations), best.lower_coordinates(stations)):
        print(f"{station:5.1f} {upper:7.4f} {lower:7.4f}")


if __name__ == "__main__":
    main()
