"""A call that may run in another process, and its way back. Nothing is pickled unless it does leave this one."""

import traceback
from dataclasses import dataclass, replace
from typing import Any

import cloudpickle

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
    __name__ = "samea-trial"  # Without a name, Dask calls the task by the repr of all this.

    def __call__(self) -> "Parcel":
        try:
            return Parcel(self.call(self.x))
        except BaseException as error:  # Left to the executor, it would pass for a crash.
            return Parcel(Report(), error)

    def __reduce__(self) -> tuple[Any, ...]:
        """By cloudpickle, so that lambdas and notebook functions work with any executor."""
        return _job, (cloudpickle.dumps((self.call, self.x)),)


@dataclass(frozen=True)
class Parcel:
    """A report, or else what must be raised in the run. An `info` or exception that cannot travel costs no value."""

    report: Report
    raised: BaseException | None = None

    def open(self) -> Report:
        if self.raised:
            raise self.raised
        return self.report

    def __reduce__(self) -> tuple[Any, ...]:
        bare, info = replace(self.report, info=None, exception=None), self.report.info
        return _parcel, (
            bare,
            _packed(info) or _packed(storable(info)),
            *map(_sent, [self.report.exception, self.raised]),
        )


Sent = tuple[bytes | None, str, str] | None  # An exception, its last line and its traceback.


def _job(packed: bytes) -> Job:
    return Job(*cloudpickle.loads(packed))


def _parcel(bare: Report, info: bytes | None, exception: Sent, raised: Sent) -> Parcel:
    report = replace(bare, info=_unpacked(info, "(lost on the way from the worker)"), exception=_received(exception))
    return Parcel(report, _received(raised))


def _sent(error: BaseException | None) -> Sent:
    if error is None:
        return None
    return _packed(error), traceback.format_exception_only(error)[0].strip(), "".join(traceback.format_exception(error))


def _received(sent: Sent) -> Any:
    if sent is None:
        return None
    packed, last_line, whole = sent
    error = _unpacked(packed, RuntimeError(last_line))
    error.__cause__ = RemoteTraceback(f"in the worker:\n{whole.rstrip()}")
    return error


def _packed(value: Any) -> bytes | None:
    try:
        cloudpickle.loads(packed := cloudpickle.dumps(value))
    except Exception:  # An object's own code runs on both ways.
        return None
    return packed


def _unpacked(packed: bytes | None, otherwise: Any) -> Any:
    try:
        return otherwise if packed is None else cloudpickle.loads(packed)
    except Exception:  # The worker may have a module that this process lacks.
        return otherwise
