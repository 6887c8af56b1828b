"""Named variables as the peers and the record search need them, from their public fields alone."""

import math
from collections.abc import Iterable, Mapping
from typing import Any

from samea import Choice, Integer, Real

Variables = Mapping[str, Real | Choice]
Settings = dict[str, Any]


def value_at(variable: Real | Choice, share: float) -> Any:
    """The variable's value at a share, from 0 to 1, of the way through its range or its options."""
    if isinstance(variable, Choice):
        return variable.options[min(int(share * len(variable.options)), len(variable.options) - 1)]
    low = variable.low
    high = variable.high
    if variable.step and not variable.log:
        steps = round((high - low) / variable.step)
        value = low + variable.step * min(math.floor(share * (steps + 1)), steps)
    else:
        value = low * (high / low) ** share if variable.log else low + share * (high - low)
    return round(value) if isinstance(variable, Integer) else float(min(max(value, low), high))


def settings_at(variables: Variables, shares: Iterable[float]) -> Settings:
    return {name: value_at(variable, share) for (name, variable), share in zip(variables.items(), shares)}


def narrowed(variable: Real, start: float, end: float) -> Real:
    """The part of a variable's range between two shares of it."""
    low = value_at(variable, start)
    high = value_at(variable, end)
    if isinstance(variable, Integer):
        return Integer(low, high, log=variable.log)
    return Real(low, high, log=variable.log, step=variable.step)
