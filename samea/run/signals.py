"""Ctrl-C and SIGTERM, let in only where they cannot lose a finished result."""

import signal
import threading
from collections.abc import Callable
from typing import Any, Self, TypeVar

T = TypeVar("T")

DEFAULTS: dict[signal.Signals, Any] = {signal.SIGINT: signal.default_int_handler, signal.SIGTERM: signal.SIG_DFL}


class Signals:
    """Takes over the two signals, unless the program has set handlers of its own. A second one always gets through."""

    def __init__(self) -> None:
        self.received: signal.Signals | None = None
        self.swallowed = False
        """Whether the work caught the interrupt and went on, perhaps to return half a result."""
        self._open = False
        self._taken: list[signal.Signals] = []

    def __enter__(self) -> Self:
        if threading.current_thread() is threading.main_thread():
            self._taken = [number for number, default in DEFAULTS.items() if signal.getsignal(number) == default]
        for number in self._taken:
            signal.signal(number, self._receive)
        return self

    def __exit__(self, *error: object) -> None:
        for number in self._taken:
            signal.signal(number, DEFAULTS[number])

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
        repeated, self.received = self.received == number == signal.SIGINT, signal.Signals(number)
        if self._open or repeated:
            self._open = False
            raise KeyboardInterrupt
