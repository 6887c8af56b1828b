"""Own time under several objectives, in a short run and a long one: `python -m benchmarks.speed.fronts`."""

from collections.abc import Iterator

from threadpoolctl import threadpool_limits

from benchmarks.harness import measure
from benchmarks.problems.fronts import front_problem
from benchmarks.report import markdown
from benchmarks.solvers import samea_solver

INSTANCE = 101
PROBLEMS = ("f8-f14-d3", "i-beam", "crashworthiness", "heat-sink")


def rows() -> Iterator[list[str]]:
    for name in PROBLEMS:
        problem = front_problem(name, INSTANCE)
        budget = 30 * problem.dimension
        clock = measure(samea_solver(), problem, 10 * budget, INSTANCE).own_seconds
        yield [name, *(f"{1000 * clock[count - 1] / count:.1f}" for count in (budget, 10 * budget))]


if __name__ == "__main__":
    with threadpool_limits(1):
        print(markdown(["Problem", "Own ms per evaluation, 30 D", "300 D"], list(rows())))
