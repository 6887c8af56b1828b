"""The trade-off between an airfoil's lift and its drag, with Peter Sharpe's NeuralFoil as the flow solver.

Needs the `examples` extra. It writes the front to airfoil_front.html.
"""

import numpy as np
from aerosandbox import KulfanAirfoil
from neuralfoil import get_aero_from_kulfan_parameters
from numpy.typing import NDArray

import samea

REYNOLDS = 1e6
ANGLE = 4.0  # Degrees.

# Kulfan's weights of the upper surface, then the gap down to the lower one's: positive, so that the two never cross.
BOUNDS = [(0.1, 0.4)] * 8 + [(0.1, 0.5)] * 8
LIMITS = {
    "thickness": (0.12, None),  # Of the chord, to hold the spar.
    "moment": (-0.15, None),  # What the tail can trim.
    "confidence": (0.9, None),  # Where NeuralFoil trusts its own answer.
}


def analyse(x: NDArray[np.float64]) -> dict[str, float]:
    upper, gap = np.split(x, 2)
    airfoil = KulfanAirfoil(upper_weights=upper, lower_weights=upper - gap)
    flow = get_aero_from_kulfan_parameters(airfoil.kulfan_parameters, ANGLE, REYNOLDS, model_size="large")
    return {
        "lift": flow["CL"].item(),
        "drag": flow["CD"].item(),
        "moment": flow["CM"].item(),
        "confidence": flow["analysis_confidence"].item(),
        "thickness": airfoil.max_thickness(),
    }


def main() -> None:
    result = samea.optimize(
        analyse, BOUNDS, objective=["lift", "drag"], maximize=[True, False], subject_to=LIMITS, max_evals=300, seed=1
    )
    print(f"{len(result.front)} airfoils are on the front after {result.nfev} analyses")
    for title, weights in {"Most lift": [1, 0], "Balanced": [1, 1], "Least drag": [0, 1]}.items():
        lift, drag = result.pick(weights).value
        print(f"{title:10}  lift {lift:.3f}  drag {drag:.5f}")
    samea.write_report(result, "airfoil_front.html", title="Lift against drag")


if __name__ == "__main__":
    main()
