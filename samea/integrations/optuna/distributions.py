"""Optuna's distributions as samea's variables. A choice is searched by the position of its option."""

from collections.abc import Sequence
from typing import Any

from optuna.distributions import BaseDistribution, CategoricalDistribution, FloatDistribution, IntDistribution

from samea.problem.variables import Choice, Integer, Real, Variable

# A range has changed for good once so many trials in a row have used it.
SETTLED = 3


def variable_of(distribution: Any) -> Variable:
    if isinstance(distribution, CategoricalDistribution):
        return Choice(range(len(distribution.choices)))
    if isinstance(distribution, IntDistribution) and distribution.step == 1:
        return Integer(distribution.low, distribution.high, distribution.log)
    return Real(distribution.low, distribution.high, distribution.log, distribution.step)


def level_of(distribution: BaseDistribution, param: Any) -> float:
    internal = distribution.to_internal_repr(param)
    return int(internal) if isinstance(distribution, CategoricalDistribution) else internal


def param_of(distribution: Any, level: float) -> Any:
    """The value of the distribution that is nearest to a level."""
    if isinstance(distribution, CategoricalDistribution):
        return distribution.choices[int(level)]
    level = min(max(level, distribution.low), distribution.high)
    variable = variable_of(distribution)
    if distribution.step is not None:
        level = variable.decode(variable.encode(level))
    return distribution.to_external_repr(float(level))


def middle_of(distribution: BaseDistribution) -> float:
    variable = variable_of(distribution)
    return variable.decode([0.5] * variable.width)


def covering(used: Sequence[Any]) -> BaseDistribution:
    """The distribution to search, for a parameter whose trials have used these, oldest first."""
    last = used[-1]
    if isinstance(last, CategoricalDistribution) or all(other == last for other in used[-SETTLED:]):
        return last
    low = min(other.low for other in used)
    high = max(other.high for other in used)
    kind = IntDistribution if isinstance(last, IntDistribution) else FloatDistribution
    return kind(low, high, log=last.log and low > 0)
