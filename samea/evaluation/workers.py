"""From the `workers` and `timeout` arguments to those who call the function."""

from concurrent.futures import Executor
from dataclasses import replace
from numbers import Real as Number
from typing import Any

from samea.evaluation import pickling
from samea.evaluation.call import Call
from samea.evaluation.command.program import Command
from samea.evaluation.dask import DaskWorkers, is_dask
from samea.evaluation.executors import ExecutorWorkers
from samea.evaluation.inline import InlineWorker
from samea.evaluation.protocol import Workers
from samea.problem.space import Space
from samea.support import options

# Each process costs this one two threads, and more of them than this have no cores on one machine.
MAX_PROCESSES = 512


def make_workers(call: Call, space: Space, workers: Any, timeout: float | None) -> Workers:
    """Check the arguments. No process starts before its first trial."""
    timeout = None if timeout is None else options.number("timeout", timeout, above=0)
    if isinstance(call.f, Command):
        call = replace(call, f=call.f.prepared(space.names, timeout))
        timeout = None
    if workers is None or isinstance(workers, Number):
        return _local(call, space, 1 if workers is None else options.whole("workers", workers, least=1), timeout)
    external = _external(call, space, workers)
    if timeout is not None:
        raise ValueError(
            "timeout cannot be enforced on an executor or a Dask cluster, where samea cannot stop a call. "
            "Use workers=N or a samea.Command, or keep the time inside the function."
        )
    return external


def _local(call: Call, space: Space, count: int, timeout: float | None) -> Workers:
    if count == 1 and timeout is None:
        return InlineWorker(call)
    if count > MAX_PROCESSES:
        raise ValueError(f"workers can be at most {MAX_PROCESSES}, not {count}; for more, pass a Dask client")
    from samea.evaluation.processes import ProcessWorkers

    return ProcessWorkers(_pickled(call, space), count, timeout)


def _external(call: Call, space: Space, workers: Any) -> Workers:
    if is_dask(workers):
        _pickled(call, space)
        return DaskWorkers(call, workers)
    if isinstance(workers, Executor):
        return ExecutorWorkers(call, workers)
    raise ValueError(f"workers must be a number, a concurrent.futures.Executor or a Dask client, not {workers!r}")


def _pickled(call: Call, space: Space) -> bytes:
    try:
        pickling.dumps(space.variables)
        return pickling.dumps(call)
    except Exception as error:  # An object's own code runs while it is pickled.
        raise ValueError(
            f"f, its args and the options of choices must be picklable to reach a worker ({error}). Open files, "
            "locks and connections inside the function, or pass a ThreadPoolExecutor as workers."
        ) from error
