"""When to replace two wearing parts, judged by a random simulation that never gives the same cost twice."""

import numpy as np

import samea

# Each part's typical life in hours, and the cost of a breakdown. A planned replacement costs 1.
PARTS = {"bearing": (900, 8), "seal": (300, 4)}
BOUNDS = {part: samea.Real(30, 2000, log=True) for part in PARTS}
WEAR = 2.5  # The shape of the Weibull distribution of lives.


def cost(intervals: dict[str, float], rng: np.random.Generator, replacements: int = 100) -> float:
    """The cost of a thousand hours, when each part is replaced at its interval or when it breaks."""
    total = 0.0
    for part, (life, breakdown) in PARTS.items():
        lives = life * rng.weibull(WEAR, replacements)
        total += np.where(lives < intervals[part], breakdown, 1).sum() / np.minimum(lives, intervals[part]).sum()
    return 1000 * total


def main() -> None:
    rng = np.random.default_rng(1)
    result = samea.optimize(cost, BOUNDS, args=(rng,), noisy=True, max_evals=150, seed=1)
    for part, hours in result.x.items():
        print(f"Replace the {part} after {hours:.0f} hours")
    print(f"Estimated cost:     {result.fun:.2f} +- {result.stderr:.2f}")
    print(f"A long simulation:  {cost(result.x, rng, replacements=10**6):.2f}")
    print(f"The luckiest draw:  {min(trial.value for trial in result.history):.2f}")


if __name__ == "__main__":
    main()
