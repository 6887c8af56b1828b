"""What runs inside a worker's process. It imports little, so that a worker starts quickly."""

import os
import signal
import sys
import threading
import time
from contextlib import suppress
from functools import cache
from typing import Any

import cloudpickle
import psutil

from samea.evaluation.call import Call
from samea.evaluation.parcel import Job, Parcel

# How often a worker looks whether the run's process is still there, in seconds.
VIGIL = 0.2

_packed_call = b""


def settle(packed_call: bytes, parent: int) -> None:
    """Lead a new session, which Ctrl-C does not reach, and by which children can be found after a crash."""
    global _packed_call
    _packed_call = packed_call
    if sys.platform != "win32":
        os.setsid()
    threading.Thread(target=_die_with, args=[parent], daemon=True).start()


def greet() -> int:
    """Load the function, whose imports do not count against the timeout, and say which process this is."""
    _call()
    return os.getpid()


def evaluate(x: Any) -> Parcel:
    parcel = Job(_call(), x)()
    with suppress(OSError, ValueError, AttributeError):
        sys.stdout.flush()
    return parcel


def kill(worker: int) -> None:
    """End a worker, which may be this process or already dead, and all that it started."""
    with suppress(psutil.Error):
        for child in psutil.Process(worker).children(recursive=True):
            with suppress(psutil.Error):
                child.kill()
    with suppress(OSError):
        if sys.platform == "win32":
            os.kill(worker, signal.SIGTERM)
        else:
            os.killpg(worker, signal.SIGKILL)


@cache
def _call() -> Call:
    return cloudpickle.loads(_packed_call)


def _die_with(parent: int) -> None:
    with suppress(psutil.NoSuchProcess):
        process = psutil.Process(parent)
        while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
            time.sleep(VIGIL)
    kill(os.getpid())
