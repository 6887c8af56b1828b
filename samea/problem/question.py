"""What the user asks of the outputs: an objective, and limits. It can change without a new evaluation."""

import reprlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np

from samea.errors import BadReturn
from samea.problem.least_squares import LeastSquares
from samea.problem.outputs import UNNAMED, Output, as_floats
from samea.support import options

# An output's name in a dict, or its position in an array.
Key = str | int
# Whether to maximise: under several objectives, a flag for each.
Directions = bool | tuple[bool, ...]
# With more, nearly every trial is on the front.
MAX_OBJECTIVES = 10


@dataclass(frozen=True)
class Formula:
    """The user's function `(y, x)`. A result that was loaded from a journal, or pickled, has only its name."""

    name: str
    function: Callable[[Any, Any], Any] | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        return Formula, (self.name,)


# None means that the function returns the value itself.
Objective = Key | LeastSquares | Formula | None


class Range(NamedTuple):
    """Infinite where there is no limit."""

    low: Output
    high: Output


@dataclass(frozen=True)
class Question:
    objective: Objective | tuple[Objective, ...] = None
    subject_to: dict[Key, Range] = field(default_factory=dict)

    @classmethod
    def of(cls, objective: Any, subject_to: Any) -> "Question":
        """The user's arguments, checked as far as can be without outputs."""
        if subject_to is None:
            subject_to = {}
        if not isinstance(subject_to, Mapping):
            raise ValueError(
                "subject_to must give (low, high) by an output's name or position, such as {'stress': (None, 250)}, "
                f"not {reprlib.repr(subject_to)}"
            )
        if subject_to and objective is None:
            raise ValueError("subject_to needs an objective, which says which of the outputs to optimise")
        return cls(_objectives(objective), {_key(key): _range(key, ends) for key, ends in subject_to.items()})

    @property
    def several(self) -> bool:
        return isinstance(self.objective, tuple)

    @property
    def objectives(self) -> tuple[Objective, ...]:
        return self.objective if isinstance(self.objective, tuple) else (self.objective,)

    @property
    def name(self) -> str:
        """What people call the value."""
        return ", ".join(self.names)

    @property
    def names(self) -> list[str]:
        """What they call each objective. Those of several that have no name of their own go by their places."""
        if not isinstance(self.objective, tuple):
            return [_name(self.objective)]
        names = [own.name if isinstance(own, Formula) else _name(own) for own in self.objective]
        return [
            name if names.count(name) == 1 and name != "<lambda>" else f"value[{place}]"
            for place, name in enumerate(names)
        ]

    @property
    def keys(self) -> list[Key]:
        """The outputs that it asks for by name or position."""
        return [*(key for objective in self.objectives for key in _keys(objective)), *self.subject_to]

    @property
    def uses_all(self) -> bool:
        """Whether it may use outputs that it does not name."""
        return any(map(_uses_all, self.objectives))

    def directions(self, maximize: Any) -> Directions:
        """The user's `maximize`: a flag, or under several objectives one for each."""
        count = len(self.objectives)
        listed = list(maximize) if isinstance(maximize, list | tuple | np.ndarray) and np.ndim(maximize) else None
        if listed is not None and len(listed) != count:
            raise ValueError(f"maximize must be one flag, or one for each objective ({count}), not {maximize!r}")
        flags = tuple(options.flag("maximize", flag) for flag in listed or [maximize] * count)
        return flags if self.several else flags[0]


def _name(objective: Objective) -> str:
    if isinstance(objective, LeastSquares):
        return "misfit"
    if isinstance(objective, int):
        return f"{UNNAMED}[{objective}]"
    return objective if isinstance(objective, str) else "value"


def _keys(objective: Objective) -> Sequence[Key]:
    if isinstance(objective, LeastSquares):
        return objective.names or []
    return [objective] if isinstance(objective, Key) else []


def _uses_all(objective: Objective) -> bool:
    if isinstance(objective, LeastSquares):
        return objective.names is None
    return not isinstance(objective, str)


def _objectives(given: Any) -> Objective | tuple[Objective, ...]:
    """A list of one is that objective alone."""
    if not isinstance(given, list | tuple):
        return _objective(given)
    if not given:
        raise ValueError("objective is an empty list: name at least one output")
    if len(given) > MAX_OBJECTIVES:
        raise ValueError(
            f"samea takes at most {MAX_OBJECTIVES} objectives, not {len(given)}: "
            "combine some in a formula, or limit them by subject_to"
        )
    if any(entry is None for entry in given):
        raise ValueError("a list of objectives cannot hold None: name an output, or give a function (y, x)")
    objectives = tuple(map(_objective, given))
    return objectives if len(objectives) > 1 else objectives[0]


def _objective(given: Any) -> Objective:
    if given is None or isinstance(given, LeastSquares | Formula):
        return given
    if given is LeastSquares:
        raise ValueError("objective is the class LeastSquares: call it, as in LeastSquares(observed)")
    if callable(given):
        return Formula(getattr(given, "__name__", type(given).__name__), given)
    if _is_key(given):
        return _key(given)
    raise ValueError(
        "objective must be an output's name or position, a LeastSquares or a function (y, x), "
        f"not {reprlib.repr(given)}"
    )


def _is_key(given: Any) -> bool:
    return isinstance(given, str | Integral) and not isinstance(given, bool)


def _key(given: Any) -> Key:
    if not _is_key(given):
        raise ValueError(f"subject_to: {given!r} is neither an output's name nor its position")
    return str(given) if isinstance(given, str) else int(given)


def _range(key: Any, ends: Any) -> Range:
    where = f"subject_to[{key!r}]"
    if not isinstance(ends, list | tuple | np.ndarray) or len(ends) != 2:
        raise ValueError(f"{where} must be (low, high), with None for no limit, not {reprlib.repr(ends)}")
    try:
        low = _end(ends[0], -np.inf)
        high = _end(ends[1], np.inf)
        possible = np.all(np.less_equal(low, high) & np.less(low, np.inf) & np.greater(high, -np.inf))
    except (BadReturn, ValueError) as error:
        raise ValueError(f"{where}: {error}") from None
    if not possible:
        raise ValueError(f"{where}: no number lies between {reprlib.repr(low)} and {reprlib.repr(high)}")
    return Range(low, high)


def _end(given: Any, unlimited: float) -> Output:
    if isinstance(given, list | tuple):
        return np.array([_end(entry, unlimited) for entry in given])
    return unlimited if given is None else as_floats(given)
