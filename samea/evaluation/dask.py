"""Workers on a Dask cluster. The functions that run on its scheduler are nested, so that it needs no samea."""

from concurrent.futures import Future
from dataclasses import dataclass
from typing import Any

from samea.evaluation.call import Call
from samea.evaluation.executors import ExecutorWorkers
from samea.evaluation.job import Job, Reply
from samea.trials.trial import Report


def is_dask(workers: Any) -> bool:
    """Whether this is a client, or the executor of one."""
    client = getattr(workers, "_client", workers)
    return hasattr(client, "get_executor") and hasattr(client, "nthreads")


class DaskWorkers(ExecutorWorkers):
    def __init__(self, call: Call, workers: Any) -> None:
        executor = workers.get_executor() if hasattr(workers, "get_executor") else workers
        self._client = executor._client
        self._restrictions = executor._kwargs
        super().__init__(call, executor)

    def _submit(self, job: Job) -> Future[Reply]:
        """Unless told otherwise, Dask takes a function as pure, and answers a repeated point from memory."""
        return self._executor.submit(Task(job), pure=False)  # type: ignore[call-arg]

    def _count(self) -> int:
        """How many trials the workers that the executor allows can run at once."""
        needs = self._restrictions.get("resources") or {}
        named = None if self._restrictions.get("allow_other_workers") else self._restrictions.get("workers")
        names = {named} if isinstance(named, str | int) else set(named or ())

        def capacity(worker: Any) -> int:
            aliases = {worker.name, worker.host, worker.address, worker.address.partition("://")[2]}
            if names and names.isdisjoint(aliases):
                return 0
            shares = [int(worker.resources.get(name, 0) / need) for name, need in needs.items() if need]
            return min([worker.nthreads, *shares])

        def total(dask_scheduler: Any) -> int:
            return sum(map(capacity, dask_scheduler.workers.values()))

        return self._client.run_on_scheduler(total)


@dataclass(frozen=True)
class Task:
    """A job that is not run again after it has killed a worker. Dask would let it kill four."""

    job: Job
    __name__ = "samea-trial"  # Without a name, Dask calls the task by the repr of all this.

    def __call__(self) -> Reply:
        if _killed_a_worker():
            return Reply(Report(error="Crash: the Dask worker died during this trial"))
        return self.job()


def _killed_a_worker() -> bool:
    """Note this start on the scheduler, and say whether the last one ended in the death of a worker that it had alone.

    Dask's own count of deaths includes those at which the task was only queued, and leaves out orderly retirements.
    """
    from distributed import get_client, get_worker

    key = get_worker().get_current_task()

    def note_start(dask_scheduler: Any) -> bool:
        task = dask_scheduler.tasks.get(key)
        if task is None or task.processing_on is None:
            return False
        task.metadata = task.metadata or {}
        if task.suspicious > task.metadata.get("samea-deaths", task.suspicious):
            return True
        task.metadata["samea-deaths"] = task.suspicious
        worker = task.processing_on
        if worker.nthreads > 1 and len(worker.processing) > 1:
            for suspect in worker.processing:
                (suspect.metadata or {}).pop("samea-deaths", None)
        return False

    return get_client().run_on_scheduler(note_start)
