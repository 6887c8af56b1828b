"""Small matrices are slower on many threads, and the number of threads changes the rounding."""

import os
import threading

from threadpoolctl import ThreadpoolController

_turn = threading.RLock()


class OneThread:
    """Limits BLAS inside a `with` block. It is entered for every trial, which `limit()` is too slow for.

    OpenBLAS has one limit for the whole process and MKL has one for each thread, so runs in threads take turns.
    """

    def __init__(self) -> None:
        self._libraries = ThreadpoolController().select(user_api="blas").lib_controllers

    def __enter__(self) -> None:
        self._turn = _turn
        self._turn.acquire()
        try:
            self._limited = [(each, count) for each in self._libraries if (count := each.get_num_threads() or 1) > 1]
            for library, _ in self._limited:
                library.set_num_threads(1)
        except BaseException:
            self._turn.release()
            raise

    def __exit__(self, *error: object) -> None:
        try:
            for library, count in self._limited:
                library.set_num_threads(count)
            for library, _ in self._limited:
                # In threadpoolctl 3.8, other threads cannot set OpenBLAS's limit until this one gives it up.
                if hasattr(library, "clear_controlling_thread"):
                    library.clear_controlling_thread()
        finally:
            self._turn.release()


def _forget_other_threads() -> None:
    global _turn
    _turn = threading.RLock()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_forget_other_threads)
