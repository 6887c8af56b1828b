"""`optimize`: the one loop that joins ask, the workers and tell."""

from collections.abc import Callable
from contextlib import ExitStack, closing, suppress
from typing import Any

from samea import options
from samea.errors import Interrupted, SameaError
from samea.evaluation.call import Call
from samea.evaluation.command import Command
from samea.evaluation.inline import Inline
from samea.evaluation.protocol import Workers
from samea.monitor.failures import Failures
from samea.monitor.progress import Progress, watched
from samea.monitor.signals import Signals
from samea.monitor.stopping import Stopping
from samea.optimizer import Optimizer
from samea.result import Result
from samea.space import Space
from samea.trial import Report, Trial


def optimize(
    f: Callable[..., Any],
    bounds: Any,
    *,
    max_evals: int | None = None,
    strategy: Any = "auto",
    seed: int | None = None,
    x0: Any = None,
    maximize: bool = False,
    args: tuple[Any, ...] = (),
    target: float | None = None,
    max_time: float | None = None,
    callback: Callable[[Result], Any] | None = None,
    on_error: str = "record",
    max_failures: int | None = None,
    progress: bool | None = None,
) -> Result:
    """Find the `x` inside `bounds` with the lowest `f(x, *args)`, in as few calls as possible.

    Args:
        f: Returns a number or an `Outcome`. An exception, NaN, infinity or None makes a failed trial.
        bounds: One `(low, high)` pair, `Real`, `Integer` or `Choice` a variable. With a sequence, an array or SciPy's
            `Bounds`, `f` gets an array; with a dict by name, a dict.
        max_evals: The most trials, failed ones included. By default 100 a free variable.
        strategy: A name, a mapping of settings, a settings object or a regressor.
        seed: The same seed gives the same run. Without one, the seed that was drawn is in the result.
        x0: A point, or several, to evaluate first.
        maximize: Look for the highest value. Values are always reported with the sign that `f` gave them.
        args: More arguments for `f`.
        target: Stop at a feasible value this good.
        max_time: Start no trial after so many seconds.
        callback: Gets the result so far after each trial, and may raise `StopIteration` to end the run.
        on_error: "record" goes on after a failed trial; "raise" stops at the first.
        max_failures: Stop after so many failed trials in a row. By default 25, or more if most trials have failed.
        progress: Show a progress bar. By default, in a terminal or a notebook.

    Raises:
        Interrupted: On Ctrl-C or SIGTERM.
        EvaluationFailed: After a long streak of failures.
        BadReturn: If `f` returns anything else. Each of these carries the run so far as `.result`.
    """
    if isinstance(f, Command):
        f = f.prepared(Space(bounds).names, None)
    call = Call(options.function("f", f), args if isinstance(args, tuple) else (args,))
    stopping, failures = Stopping(target, max_time, callback), Failures(on_error, max_failures)
    shown = watched() if progress is None else options.flag("progress", progress)
    with ExitStack() as stack:
        workers = stack.enter_context(closing(Inline(call)))
        optimizer = Optimizer(bounds, strategy=strategy, seed=seed, max_evals=max_evals, x0=x0, maximize=maximize)
        bar = stack.enter_context(closing(Progress(optimizer, stopping))) if shown else None
        return Run(optimizer, workers, stopping, failures, bar).complete()


class Run:
    def __init__(
        self, optimizer: Optimizer, workers: Workers, stopping: Stopping, failures: Failures, bar: Progress | None
    ) -> None:
        self.optimizer, self.ledger, self.workers = optimizer, optimizer.ledger, workers
        self.stopping, self.failures, self.bar = stopping, failures, bar
        self.signals = Signals()

    def complete(self) -> Result:
        with self.signals:
            try:
                self._loop()
            except KeyboardInterrupt as interrupt:
                raise self._carrying(Interrupted(self.signals.received), "The run was interrupted.") from interrupt
            except SameaError as error:
                raise self._carrying(error, "An error stopped the run.")  # noqa: B904
        return self.optimizer.result(self.stopping.message(self.optimizer))

    def _loop(self) -> None:
        while self.signals.interruptibly(self._hand_out):
            self.signals.interruptibly(self.workers.wait)
            self.signals.check()  # The function may have caught the interrupt, and returned half a result.
            for trial, report in self.workers.collect():
                self._record(trial, report)

    def _hand_out(self) -> int:
        """Give every idle worker a trial, and count the busy ones."""
        while self.workers.idle and (trial := self._next()):
            self.workers.start(trial)
        return self.workers.busy

    def _next(self) -> Trial | None:
        if self.stopping.reason(self.optimizer) or self.ledger.asked >= self.optimizer.budget:
            return None
        return self.optimizer.next_trial()

    def _record(self, trial: Trial, report: Report) -> None:
        self.optimizer.record(trial, report)
        if self.bar:
            self.bar.update()
        if trial.failed and (error := self.failures.judge(self.ledger, trial, report)):
            raise self._carrying(error, "An error stopped the run.")
        self.signals.interruptibly(self.stopping.call_back, self.optimizer)

    def _carrying(self, error: Any, message: str) -> BaseException:
        with suppress(AttributeError):  # The user's own exception may be frozen.
            error.result = self.optimizer.result(message)
        return error
