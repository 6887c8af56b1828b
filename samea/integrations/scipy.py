"""samea as a `method=` of `scipy.optimize.minimize`."""

import inspect
import math
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.optimize import Bounds, OptimizeWarning

from samea.problem.space import Space
from samea.problem.variables import Real
from samea.result import Result
from samea.run.optimize import optimize
from samea.support.options import number, whole

# SciPy's names for `max_evals` and `progress`. An iteration is one evaluation, as in COBYLA.
BUDGETS = ("max_evals", "maxiter", "maxfun", "maxfev")
VERBOSITIES = ("disp", "verbose", "iprint")


def scipy_method(
    fun: Callable[..., Any],
    x0: Any,
    *,
    bounds: Any = None,
    callback: Callable[..., Any] | None = None,
    **options: Any,
) -> Result:
    """Pass as `minimize(f, x0, method=samea.scipy_method, bounds=..., options={...})`.

    The `options` are those of `optimize`. Any other, such as `jac` or `tol`, is ignored with a warning.
    """
    if bounds is None:
        raise ValueError("samea searches a box: give minimize finite bounds for every variable")
    if isinstance(bounds, Bounds) and np.size(bounds.lb) == np.size(bounds.ub) == 1:
        bounds = [(bounds.lb.item(), bounds.ub.item())] * len(x0)
    start = _clipped(x0, bounds)
    result = optimize(fun, bounds, x0=start, callback=callback and _adapted(callback), **_translated(options))
    result.status = int(not result.success)
    return result


def _clipped(x0: Any, bounds: Any) -> list[Any]:
    """SciPy's own methods move a starting point into the bounds."""
    space = Space(bounds)
    given = space.values(x0)
    moved = [np.clip(x, own.low, own.high) if isinstance(own, Real) else x for x, own in zip(given, space.variables)]
    if moved != given:
        warnings.warn("x0 is outside the bounds, and was moved to them", OptimizeWarning, stacklevel=4)
    return moved


def _translated(options: dict[str, Any]) -> dict[str, Any]:
    given = {name: value for name, value in options.items() if value is not None and not _is_empty(value)}
    limits = {name: given.pop(name) for name in BUDGETS if name in given}
    if budgets := [_budget(name, limit) for name, limit in limits.items() if limit != math.inf]:
        given["max_evals"] = min(budgets)
    if levels := [number(name, _level(given.pop(name))) for name in VERBOSITIES if name in given]:
        given.setdefault("progress", max(levels) > 0)
    known = inspect.signature(optimize).parameters
    if ignored := [name for name in given if name not in known]:
        warnings.warn(f"samea does not use {', '.join(ignored)}", OptimizeWarning, stacklevel=4)
    return {name: value for name, value in given.items() if name in known}


def _budget(name: str, limit: Any) -> int:
    """SciPy's methods take a float, such as 1e3."""
    return whole(name, math.floor(limit) if isinstance(limit, float) and math.isfinite(limit) else limit, least=1)


def _level(verbosity: Any) -> Any:
    return int(verbosity) if isinstance(verbosity, bool | np.bool_) else verbosity


def _adapted(callback: Callable[..., Any]) -> Callable[[Result], None]:
    """SciPy tells its two kinds of callback apart by the name of the parameter."""
    wants_result = set(inspect.signature(callback).parameters) == {"intermediate_result"}

    def call(result: Result) -> None:
        if result.x is None:
            return
        if wants_result:
            callback(intermediate_result=result)
        else:
            callback(result.x)

    return call


def _is_empty(value: Any) -> bool:
    return isinstance(value, tuple | list) and not value
