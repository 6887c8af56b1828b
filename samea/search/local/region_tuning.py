"""The constants of `auto`'s trust region."""

from dataclasses import dataclass, replace

from samea.surrogates.metric import MetricTuning


@dataclass(frozen=True)
class Regime:
    """The constants that depend on what the model can see, and on what holds the steps back."""

    widening: float = 1.0
    """A factor on the first spread."""
    samples_after_success: float = 0.25
    samples_after_failure: float = 2.0
    boldness: float = 2.0
    """A sample is the candidate with the lowest mean less so many deviations."""
    spare_share: float = 0.3
    """How far from the step idle workers sample, in spreads."""
    spread_rate: float = 1.5
    fastest_fall: float = 0.0
    """One step changes the spread by at most e ** (`spread_rate` / d), and leaves at least this share of it."""
    least_radius: float = 0.3
    most_radius: float = 10.0
    """In spreads."""
    shortest_failure: float = 1.0
    """After a poor step the radius is half its length, which counts as at least this share of the radius."""
    metric: MetricTuning = MetricTuning()
    least_curvature: float = 0.0
    """The metric takes every direction of the cube to have at least this share of the Hessian's trace."""


PINNED = Regime(
    widening=1.5,
    samples_after_success=0.0,
    samples_after_failure=1.0,
    boldness=3.0,
    spare_share=1.0,
    fastest_fall=0.75,
    most_radius=30.0,
)
OUTPUTS = Regime(
    samples_after_success=0.0,
    samples_after_failure=0.7,
    boldness=10.0,
    spread_rate=5.0,
    most_radius=100.0,
    shortest_failure=0.2,
    metric=MetricTuning(hessian_rate=0.2),
    least_curvature=0.03,
)


@dataclass(frozen=True)
class RegionTuning:
    free: Regime = Regime()
    pinned: Regime = PINNED
    """Constraints or levels pin a step down, so long ones are safe, and the centre travels little."""
    noisy: Regime = replace(PINNED, widening=2.0, samples_after_success=0.5, fastest_fall=0.9)
    outputs: Regime = OUTPUTS
    """The formula supplies the curvature, so few samples are needed, and the region may be wider than the valley."""
    blocked_share: float = 0.3
    """Levels and equalities pin a step when they block this share of the directions."""
    first_fits: int = 3
    """Fits before the first step, to tune the model to data that it has not seen."""
    inherited_fits: int = 12
    inherited_debt: float = 0.5
    """A new search on an old archive makes so many, and after a miss begins with a sample by this chance."""
    revived_spread: float = 0.05
    """After another search has moved the centre, the spread may grow back to this."""

    candidates: int = 16
    along_axes: float = 0.7
    """A sample is the best of so many candidates, this share of them along one variable."""
    travel: float = 0.7
    """The spread tends to this share of the distance travelled in the last d steps."""
    many_variables: int = 20
    """Past this many, samples grow in proportion: each tells less, and each fit costs more."""
    spares_per_step: int = 3
    most_pace: int = 4
    """So many samples by idle workers teach as much as a step. The region adapts that much faster, up to this."""
    step_caution: float = 0.1
    sample_caution: float = 0.2
    """A step and a sample keep these shares of their length away from where the function fails."""

    least_step: float = 1e-5
    """A shorter step, in radii, teaches nothing."""
    negligible: float = 1e-11
    """A smaller gain, as a share of the loss, is rounding."""
    least_spread: float = 1e-10
    """The search has converged at this spread;"""
    narrow: float = 1e-2
    fruitless: int = 3
    """or under `narrow`, when so many steps in a row promise a negligible gain;"""
    tiny: float = 1e-4
    stall: int = 6
    """or under `tiny`, when the last `stall` * (d + 2) proposals gained next to nothing."""
