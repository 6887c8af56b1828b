"""The suites: which problems, on what budget, beside which peers, and which of them are for tuning."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import Enum, StrEnum, auto
from functools import partial

from benchmarks.problems import campaigns, classics, coco, constrained, instances, least_squares, real, stochastic
from benchmarks.problems.fronts import biobj, engineering, front_problem
from benchmarks.problems.problem import Problem, sum_of_squares
from benchmarks.problems.simulation import Simulation
from benchmarks.solvers import peers

Build = Callable[[str, int], Problem]


class Part(StrEnum):
    """Settings are chosen on one part, and figures are reported on the other."""

    TUNE = "tune"
    REPORT = "report"

    def instances(self, count: int) -> range:
        """The first `count` instances of this part."""
        return (range(1, 101) if self is Part.TUNE else range(101, 1001))[:count]


class Measure(Enum):
    """What a suite's table shows."""

    TARGETS = auto()  # The share of targets reached as the budget is spent.
    EVALUATIONS = auto()  # Those needed for the last target.
    REGRET = auto()  # The true value of the answer, above the optimum.


@dataclass(frozen=True)
class Suite:
    """`build` makes a problem from its name and instance. With `tuning_names`, the parts share no problem."""

    title: str
    build: Build
    names: Sequence[str]
    evaluations_per_variable: int = 0  # 0 where each problem has its own budget.
    tuning_names: Sequence[str] = ()
    peers: Sequence[str] = peers.ON_VALUES
    outputs: bool = False  # Whether samea sees them.
    measure: Measure = Measure.TARGETS
    instances: int = 3

    @property
    def heading(self) -> str:
        return f"{self.title}, {self.evaluations_per_variable} D" if self.evaluations_per_variable else self.title

    def problems(self, part: Part) -> Sequence[str]:
        return self.tuning_names if part is Part.TUNE and self.tuning_names else self.names


def _with_budget(budget: int, build: Build, name: str, instance: int) -> Problem:
    return replace(build(name, instance), budget=budget)


def _real() -> dict[str, Suite]:
    suites = {}
    for size in (50, 10):
        suites[f"real-{size}d"] = Suite("Real problems", instances.simulated, (*real.REPORT,), size, (*real.TUNING,))
        suites[f"first-ten-{size}d"] = Suite(
            "The first ten real problems", instances.simulated, (*real.FIRST_TEN,), size, (*real.TUNING,)[:10]
        )
    return suites


def _synthetic() -> dict[str, Suite]:
    suites = {}
    for size in (2, 5, 10, 20):
        suites[f"bbob-{size}"] = Suite(f"BBOB, {size} variables", partial(coco.bbob, dimension=size), coco.BBOB, 100)
    for size in (2, 5, 10):
        build = partial(coco.blend, dimension=size)
        suites[f"blends-{size}"] = Suite(f"Blends, {size} variables", build, coco.BLENDS, 100)
    suites["rounded-10"] = Suite("Rounded BBOB, 10 variables", partial(coco.rounded_bbob, dimension=10), coco.BBOB, 100)
    for size in (10, 50, 100):
        title = f"Shifted classics, {size} variables"
        build = partial(classics.classic, dimension=size)
        suites[f"classics-{size}"] = Suite(title, build, (*classics.CLASSICS,), 1000 // size)
    return suites


def _sums_of_squares(simulations: Mapping[str, Simulation]) -> tuple[str, ...]:
    return tuple(name for name, simulation in simulations.items() if simulation.formula is sum_of_squares)


def _outputs() -> dict[str, Suite]:
    suites = {
        "outputs": replace(
            _real()["real-50d"], title="Real problems as outputs", evaluations_per_variable=20, outputs=True
        )
    }
    for key, title, source, size in [
        ("least-squares", "Least squares", least_squares, 25),
        ("calibrations", "Real calibrations", real, 20),
    ]:
        report = _sums_of_squares(source.REPORT)
        tuning = _sums_of_squares(source.TUNING)
        exact = Suite(title, instances.simulated, report, size, tuning, peers.ON_RESIDUALS, outputs=True)
        suites[key] = exact
        suites[f"{key}-rounded"] = replace(exact, title=f"{title}, six digits", build=instances.with_rounded_outputs)
        suites[f"{key}-noisy"] = replace(exact, title=f"{title}, noisy", build=instances.with_noisy_outputs)
    return suites


def _mixed() -> dict[str, Suite]:
    small = partial(Suite, build=instances.campaign, peers=peers.ON_CAMPAIGNS, instances=10)
    suites = {
        "campaigns": small("Small campaigns", names=(*campaigns.REPORT,), tuning_names=(*campaigns.TUNING,)),
        "models": small(
            "Model tuning",
            names=(*campaigns.REPORT_MODELS,),
            tuning_names=(*campaigns.TUNING_MODELS,),
            peers=(*peers.ON_CAMPAIGNS, "cma-integer"),
        ),
    }
    for size, per_variable, runs in [(5, 50, 2), (10, 30, 1)]:
        title = f"BBOB with integers, {size} variables"
        build = partial(coco.mixed_integer, dimension=size)
        suites[f"mixint-{size}"] = Suite(title, build, coco.BBOB, per_variable, peers=peers.ON_INTEGERS, instances=runs)
    return suites


def _constrained() -> dict[str, Suite]:
    counted = partial(Suite, peers=peers.ON_CONSTRAINTS, measure=Measure.EVALUATIONS)
    from_pymoo = partial(_with_budget, 500, constrained.from_pymoo)
    from_coco = partial(_with_budget, 500, constrained.from_coco)
    return {
        "constrained-seven": counted("Seven constrained problems", from_pymoo, constrained.SEVEN, instances=5),
        "constrained-unseen": counted("Five more constrained problems", from_pymoo, constrained.UNSEEN),
        "constrained-coco": counted("Constrained BBOB, 5 variables", from_coco, constrained.COCO, instances=1),
    }


def _noisy() -> dict[str, Suite]:
    judged = partial(Suite, peers=peers.ON_NOISE, measure=Measure.REGRET)
    suites = {}
    for budget in (200, 100):
        build = partial(_with_budget, budget, partial(coco.noisy_bbob, dimension=3))
        title = f"Noisy BBOB, 3 variables, {budget} evaluations"
        suites[f"noisy-bbob-{budget}"] = judged(title, build, coco.BBOB, instances=2)
        build = partial(_with_budget, budget, stochastic.stochastic)
        title = f"A stochastic simulation, {budget} evaluations"
        suites[f"stochastic-{budget}"] = judged(
            title, build, ["production-line"], tuning_names=["inventory"], instances=12
        )
    return suites


def _fronts() -> dict[str, Suite]:
    """GPSampler takes seconds for a trial, so it runs only on the smallest problems of each kind."""
    suite = partial(Suite, build=front_problem, evaluations_per_variable=30, peers=peers.ON_FRONTS[1:], instances=2)
    designs = (*engineering.REPORT,)
    small = partial(suite, peers=peers.ON_FRONTS)
    return {
        "fronts": suite(
            "Fronts of both kinds", names=(*designs, *biobj.REPORT), tuning_names=(*engineering.TUNING, *biobj.TUNING)
        ),
        "fronts-engineering": suite("Engineering fronts", names=designs, tuning_names=(*engineering.TUNING,)),
        "fronts-biobj": suite("bbob-biobj", names=biobj.REPORT, tuning_names=biobj.TUNING),
        "fronts-small-engineering": small("Small engineering fronts", names=designs[:4]),
        "fronts-small": small("Small fronts of both kinds", names=(*designs[:4], *biobj.REPORT[:3])),
    }


SUITES = _real() | _synthetic() | _outputs() | _mixed() | _constrained() | _noisy() | _fronts()
