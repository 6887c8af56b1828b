"""The lightest tension spring that bears its load, after Arora's textbook problem. Lengths are in inches.

Three constraints come out of the analysis. The fourth, that the spring fits its bore, is known beforehand.
"""

from scipy.optimize import LinearConstraint

import samea

BOUNDS = {"wire": (0.05, 0.2), "coil": (0.25, 1.3), "turns": (2, 15)}
FITS_BORE = LinearConstraint([1, 1, 0], ub=1.0)


def analyse(x: dict[str, float]) -> samea.Outcome:
    wire, coil, turns = x["wire"], x["coil"], x["turns"]
    deflection = coil**3 * turns / (143_570 * wire**4)  # Inches.
    stress = 80_000 * ((4 * coil**2 - wire * coil) / (12_566 * (coil - wire) * wire**3) + 1 / (5108 * wire**2))  # psi.
    surge = 14_045 * wire / (coil**2 * turns)  # Hertz.
    return samea.Outcome((turns + 2) * coil * wire**2, constraints=[0.5 - deflection, stress - 80_000, 100 - surge])


def main() -> None:
    result = samea.optimize(analyse, BOUNDS, constraints=FITS_BORE, max_evals=100, seed=1)
    first = next(trial.id for trial in result.history if trial.feasible)
    print(f"The first feasible spring was trial {first}. The best of {result.nfev} has a weight of {result.fun:.6f}:")
    for name, value in result.x.items():
        print(f"  {name:6}{value:8.4f}")


if __name__ == "__main__":
    main()
