"""The kinds of record in a journal, as docs/journal-format.md describes them."""

from dataclasses import dataclass, field
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, FiniteFloat, NonNegativeInt, PlainSerializer, PositiveInt

from samea.storage.journal.numbers import outputs_from_json, outputs_to_json
from samea.trials.places import Breach
from samea.trials.trial import Report

X = list[Any] | dict[str, Any]
StoredValue = FiniteFloat | tuple[FiniteFloat, ...]
# Arrays as soon as a line is read: a list of floats takes four times the memory.
StoredOutputs = Annotated[Any, AfterValidator(outputs_from_json), PlainSerializer(outputs_to_json)]


@dataclass(slots=True, kw_only=True)
class Posed:
    """A question. `values` are those of earlier trials that a formula has changed, by id."""

    objective: Any = None
    subject_to: list[list[Any]]
    values: dict[int, StoredValue | None] | None = field(default=None, compare=False)


@dataclass(slots=True, kw_only=True)
class Start:
    """A process began to write, on this problem. The trials in `void` no longer count.

    Those in `barred` break its cheap constraints, and those in `nearly` all but meet them. `assume` has the values of
    variables that earlier trials lack. The `question` is given only where it changes.
    """

    event: Literal["start"] = "start"
    time: str = field(compare=False)
    release: str = field(compare=False)
    version: Literal[2] | None = field(default=None, compare=False)
    variables: list[dict[str, Any]] | dict[str, dict[str, Any]]
    maximize: bool | tuple[bool, ...]
    seed: NonNegativeInt
    definition: dict[str, Any] | None = None
    void: tuple[int, ...] = ()
    noisy: bool | None = None
    barred: tuple[int, ...] | None = None
    nearly: tuple[int, ...] | None = None
    keep_trials: bool | None = None
    assume: dict[str, Any] | None = None
    question: Posed | None = None


@dataclass(slots=True, kw_only=True)
class Search:
    """A search began, from the trials so far. Replay starts at the last of these."""

    event: Literal["search"] = "search"
    strategy: str
    budget: PositiveInt
    stream: NonNegativeInt


@dataclass(slots=True, kw_only=True)
class Ask:
    event: Literal["ask"] = "ask"
    id: NonNegativeInt
    x: X
    origin: str
    predicted: float | None = None
    own_seconds: FiniteFloat


@dataclass(slots=True, kw_only=True, eq=False)
class Ending:
    """What a call gave. Beside `outputs`, the `value` or `error` is what the question of the day made of them."""

    event: str
    id: NonNegativeInt
    value: StoredValue | None = None
    constraints: tuple[FiniteFloat, ...] | None = None
    error: str | None = None
    info: Any = None
    seconds: FiniteFloat | None = None
    barred: Breach | None = None
    outputs: StoredOutputs | None = None

    def report(self) -> Report:
        if (self.value is None) == (self.error is None) and self.outputs is None:
            raise ValueError(f"trial {self.id} must have either a value or an error")
        if self.outputs is None:
            if isinstance(self.value, tuple):
                raise ValueError(f"trial {self.id} has several values, but no outputs")
            return Report(self.value, self.constraints or (), self.info, self.error, self.seconds, recorded=self.value)
        return Report(self.outputs, self.constraints or (), self.info, None, self.seconds, recorded=self.value)


@dataclass(slots=True, kw_only=True, eq=False)
class Tell(Ending):
    """With `batch`, the search heard of it with the rest of its batch, in the order of asking.

    `x` is the point that was reached, if another was asked for. With `replace`, it corrects an earlier result.
    An `unfit` result did not fit the question or the earlier results, so the trial can be told again.
    """

    event: Literal["tell"] = "tell"
    batch: bool | None = None
    x: X | None = None
    replace: bool | None = None
    unfit: bool | None = None


@dataclass(slots=True, kw_only=True, eq=False)
class Known(Ending):
    """A `borrowed` one comes from another run, whose function may have been another."""

    event: Literal["known"] = "known"
    x: X
    borrowed: bool | None = None


@dataclass(slots=True, kw_only=True)
class Withdraw:
    """These trials no longer count."""

    event: Literal["withdraw"] = "withdraw"
    ids: tuple[int, ...]


@dataclass(slots=True, kw_only=True)
class Reopen:
    """The results of these trials say nothing about their points, which are open again."""

    event: Literal["reopen"] = "reopen"
    ids: tuple[int, ...]
    cause: Literal["outage", "check"]


@dataclass(slots=True, kw_only=True)
class Checking:
    """The check of earlier results against today's function has begun, or has ended."""

    event: Literal["checking"] = "checking"
    state: Literal["begun", "passed", "failed"]


@dataclass(slots=True, kw_only=True, eq=False)
class Check(Ending):
    """What the point of trial `id` gave when it was repeated for that check. It counts for nothing else."""

    event: Literal["check"] = "check"


@dataclass(slots=True, kw_only=True)
class Retry:
    """A trial that an earlier process left open was started again."""

    event: Literal["retry"] = "retry"
    id: NonNegativeInt


@dataclass(slots=True, kw_only=True)
class Stop:
    """The process ended in good order. The next one makes the failures in `suspect` void."""

    event: Literal["stop"] = "stop"
    message: str
    suspect: tuple[int, ...] = ()


Record = Start | Search | Ask | Tell | Known | Withdraw | Reopen | Checking | Check | Retry | Stop
