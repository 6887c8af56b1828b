"""`optimize`: the arguments of a run, checked and put together."""

import os
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, closing
from typing import Any

from samea.engine import Engine, Settings
from samea.evaluation.call import Call, Program
from samea.evaluation.workers import make_workers
from samea.problem.question import Question
from samea.problem.space import Space
from samea.result import Result
from samea.run.check import Check
from samea.run.failures import Failures
from samea.run.loop import Loop
from samea.run.outage import Outage
from samea.run.progress import Progress, watched
from samea.run.stopping import Stopping
from samea.storage.journal.definition import definition, speaks_for_itself
from samea.support import options
from samea.support.secrets import Secrets

# Processor time for replaying a journal's search, which makes a resumed run equal an unbroken one.
REPLAY_SECONDS = 20.0


def optimize(
    f: Callable[..., Any],
    bounds: Any,
    *,
    objective: Any = None,
    subject_to: Any = None,
    max_evals: int | None = None,
    strategy: Any = "auto",
    seed: int | None = None,
    x0: Any = None,
    known: Any = None,
    assume: Mapping[str, Any] | None = None,
    constraints: Any = None,
    maximize: bool | Sequence[bool] = False,
    noisy: bool = False,
    args: tuple[Any, ...] = (),
    workers: Any = 1,
    timeout: float | None = None,
    batch: int | None = None,
    journal: str | os.PathLike[str] | None = None,
    keep_trials: bool = False,
    target: float | None = None,
    max_time: float | None = None,
    callback: Callable[[Result], Any] | None = None,
    on_error: str = "record",
    max_failures: int | None = None,
    progress: bool | None = None,
) -> Result:
    """Find the `x` inside `bounds` with the lowest `f(x, *args)`, in as few calls as possible.

    Args:
        f: Returns a number; or outputs, as an array or a dict of numbers and arrays; or an `Outcome` of either.
            An exception, NaN, infinity or None makes a failed trial.
        bounds: One `(low, high)` pair, `Real`, `Integer` or `Choice` a variable. With a sequence, an array or SciPy's
            `Bounds`, `f` gets an array; with a dict by name, a dict.
        objective: What to optimise, if `f` returns outputs: one of them by name or position, a `LeastSquares`, or a
            cheap function `(y, x)`, which is also called on predicted outputs. A list of these is several objectives,
            whose trade-off is `result.front`.
        subject_to: `(low, high)` by an output's name or position. None is no limit.
        max_evals: The most trials, failed ones and the journal's included. By default 100 a free variable.
        strategy: A name, a mapping of settings, a settings object or a regressor.
        seed: The same seed gives the same run. Without one, the seed that was drawn is in the result.
        x0: A point, or several, to evaluate first.
        known: Evaluations made before, free of charge: `(X, y)`, a table, a table's or journal's path, or a result.
        assume: By name, the value that a new variable had in the journal's trials and in the rows of `known`.
        constraints: Cheap ones on `x` alone, as SciPy's `LinearConstraint`, `NonlinearConstraint` or dicts, with
            SciPy's signs. `f` never sees a point that breaks one. Those that need the simulation go in an `Outcome`.
        maximize: Look for the highest value; one flag, or one for each objective. Values are always reported with the
            sign that `f` gave them.
        noisy: The same `x` gives different values. Points may repeat, and `fun` is an estimate with a `stderr`.
        args: More arguments for `f`.
        workers: A number of processes, a `concurrent.futures.Executor` or a Dask client.
        timeout: The seconds that one call may take. A call that takes longer is killed, and its trial fails.
        batch: Ask for so many points at a time and wait for them all, so that a parallel run repeats exactly.
            By default, a worker gets a new point as soon as it is free.
        journal: The run's file. If it exists, the run goes on from it.
        keep_trials: Your word that the old values still hold, although `f` or `args` may have changed. Without it,
            a run that takes up a journal's trials or another run's repeats their best point once, uncharged.
        target: Stop at a feasible value this good.
        max_time: Start no trial after so many seconds.
        callback: Gets the result so far after each trial or batch, and may raise `StopIteration` to end the run.
        on_error: "record" goes on after a failed trial; "raise" stops at the first.
        max_failures: Stop after so many failed trials in a row. By default 25, or more if most trials have failed.
        progress: Show a progress bar. By default, in a terminal or a notebook.

    Raises:
        Interrupted: On Ctrl-C, or a signal such as SIGTERM or SIGHUP.
        EvaluationFailed: After a long streak of failures, or an outage that does not end.
        JournalError: If the journal is damaged, in use, of another problem or cannot be written.
        WorkersLost: If the workers can run no more trials.
        BadQuestion: If `objective` or `subject_to` does not fit the outputs.
        BadReturn: If `f` returns anything else. Each of these carries the run so far as `.result`.
    """
    from samea.search.strategies import resolve  # The command line reads this signature without loading scikit-learn.

    space = Space(bounds)
    call = Call(options.function("f", f), args if isinstance(args, tuple) else (args,))
    if isinstance(f, Program):
        space = Space(f.bounds_as_written(space))
        objective, subject_to = _with_defaults(f.question(), objective, subject_to)
    if Question.of(objective, subject_to).several:
        _check_several(resolve(strategy), target)
    stopping = Stopping(target, max_time, callback)
    failures = Failures(on_error, max_failures)
    batch = None if batch is None else options.whole("batch", batch, least=1)
    shown = watched() if progress is None else options.flag("progress", progress)
    callers = make_workers(call, space, workers, timeout)
    settings = Settings(
        objective=objective,
        subject_to=subject_to,
        strategy=resolve(strategy),
        seed=seed,
        max_evals=max_evals,
        x0=x0,
        known=known,
        assume=assume,
        constraints=constraints,
        maximize=maximize,
        noisy=noisy,
        journal=journal,
        keep_trials=keep_trials,
        definition=definition(f, call.args) if journal is not None or isinstance(f, Program) else None,
        replay_seconds=REPLAY_SECONDS,
        secrets=Secrets.of(f, args=call.args),
    )
    with closing(Engine(space, settings)) as engine, ExitStack() as stack:
        # A program's definition lists what is known to matter, and is nobody's word that nothing else does.
        vouched = speaks_for_itself(f) and not isinstance(f, Program) and engine.same_definition
        check = Check(engine, trusts_journal=keep_trials or vouched, trusts_known=keep_trials)
        bar = stack.enter_context(closing(Progress(engine, stopping))) if shown else None
        return Loop(engine, callers, batch, stopping, failures, check, Outage(engine, failures.patience), bar).run()


def _check_several(strategy: Any, target: float | None) -> None:
    strategy.check_several()
    if target is not None:
        raise ValueError(
            "target is for one objective, and this run has several: cut the front by subject_to, or stop in a callback"
        )


def _with_defaults(defaults: dict[str, Any], objective: Any, subject_to: Any) -> tuple[Any, Any]:
    if objective is None:
        objective = defaults.get("objective")
    if subject_to is None or isinstance(subject_to, Mapping):
        subject_to = {**defaults.get("subject_to", {}), **(subject_to or {})}
    return objective, subject_to
