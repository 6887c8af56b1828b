"""A call that may run in another process, and its way back. Nothing is pickled unless it does leave this one."""

import traceback
from dataclasses import dataclass, replace
from typing import Any

import cloudpickle

from samea.evaluation import pickling
from samea.evaluation.call import Call
from samea.support.storable import storable
from samea.trials.trial import Report


class RemoteTraceback(Exception):
    """Stands as the cause of an exception from another process, to show where it was raised."""


@dataclass(frozen=True)
class Job:
    """It takes no arguments, because Dask reads tuples and strings in those as tasks."""

    call: Call
    x: Any
    trial: int

    def __call__(self) -> "Reply":
        try:
            return Reply(self.call(self.x, self.trial))
        except BaseException as error:  # Left to the executor, it would pass for a crash.
            return Reply(Report(), error)

    def __reduce__(self) -> tuple[Any, ...]:
        """By cloudpickle, so that lambdas and notebook functions work with any executor."""
        return _job, (pickling.dumps((self.call, self.x, self.trial)),)


@dataclass(frozen=True)
class Reply:
    """A report, or else what must be raised in the run. An `info` or exception that cannot travel costs no value."""

    report: Report
    raised: BaseException | None = None

    def unwrap(self) -> Report:
        if self.raised:
            raise self.raised
        return self.report

    def __reduce__(self) -> tuple[Any, ...]:
        bare = replace(self.report, info=None, exception=None)
        info = self.report.info
        return _reply, (
            bare,
            _pickled(info) or _pickled(storable(info)),
            *map(_sent, [self.report.exception, self.raised]),
        )


Sent = tuple[bytes | None, str, str] | None  # An exception, its last line and its traceback.


def _job(pickled: bytes) -> Job:
    return Job(*cloudpickle.loads(pickled))


def _reply(bare: Report, info: bytes | None, exception: Sent, raised: Sent) -> Reply:
    report = replace(bare, info=_unpickled(info, "(lost on the way from the worker)"), exception=_received(exception))
    return Reply(report, _received(raised))


def _sent(error: BaseException | None) -> Sent:
    if error is None:
        return None
    return (
        _pickled(error),
        traceback.format_exception_only(error)[0].strip(),
        "".join(traceback.format_exception(error)),
    )


def _received(sent: Sent) -> Any:
    if sent is None:
        return None
    pickled, last_line, whole = sent
    error = _unpickled(pickled, RuntimeError(last_line))
    error.__cause__ = RemoteTraceback(f"in the worker:\n{whole.rstrip()}")
    return error


def _pickled(value: Any) -> bytes | None:
    try:
        cloudpickle.loads(pickled := cloudpickle.dumps(value))
    except Exception:  # An object's own code runs on both ways.
        return None
    return pickled


def _unpickled(pickled: bytes | None, otherwise: Any) -> Any:
    try:
        return otherwise if pickled is None else cloudpickle.loads(pickled)
    except Exception:  # The worker may have a module that this process lacks.
        return otherwise
