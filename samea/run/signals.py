"""The signals that interrupt a run, let in only where they cannot lose a finished result."""

import ctypes
import os
import signal
import threading
from collections.abc import Callable
from typing import Any, Self, TypeVar

from samea.evaluation import shutdown

T = TypeVar("T")


class Signals:
    """Takes over each signal that has no handler and is not ignored, as SIGHUP is under nohup."""

    def __init__(self) -> None:
        self.received: signal.Signals | None = None
        self.swallowed = False
        """Whether the work caught the interrupt and went on, perhaps to return half a result."""
        self.ending = False
        """Whether the run is on its way out. Ctrl-C then always gets through."""
        self._open = False
        self._pid = os.getpid()
        self._replaced: dict[int, Any] = {}

    def __enter__(self) -> Self:
        if threading.current_thread() is threading.main_thread():
            for number in filter(_is_default, shutdown.SIGNALS):
                self._replaced[number] = signal.signal(number, self._receive)
        return self

    def __exit__(self, *error: object) -> None:
        for number, handler in self._replaced.items():
            signal.signal(number, handler)

    def interruptibly(self, work: Callable[..., T], *arguments: Any) -> T:
        """Do some work that a signal, now or held back from before, ends with KeyboardInterrupt."""
        self._open = True
        try:
            self.check()
            outcome = work(*arguments)
            if not self._open:
                self.swallowed = True
                raise KeyboardInterrupt
            return outcome
        finally:
            self._open = False

    def check(self) -> None:
        if self.received:
            raise KeyboardInterrupt

    def _receive(self, number: int, frame: object) -> None:
        if os.getpid() != self._pid:  # A process that the function forked, such as one of a multiprocessing pool.
            self.__exit__()
            signal.raise_signal(number)
            return
        insistent = self.ending and number == signal.SIGINT
        self.received = self.received or signal.Signals(number)
        self.ending = True
        shutdown.request()
        if self._open or insistent:
            self._open = False
            raise KeyboardInterrupt


def _is_default(number: signal.Signals) -> bool:
    """`signal.getsignal` does not see a handler that C code has set, as faulthandler, MPI and Java do."""
    if number == signal.SIGINT:
        return signal.getsignal(number) == signal.default_int_handler
    system_handler = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.c_int)(("PyOS_getsig", ctypes.pythonapi))
    return signal.getsignal(number) == signal.SIG_DFL and not system_handler(number)
