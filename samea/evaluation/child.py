"""What runs inside a worker's process. It imports little, so that a worker starts quickly."""

import os
import sys
from contextlib import suppress
from functools import cache
from typing import Any

import cloudpickle

from samea.evaluation.call import Call
from samea.evaluation.job import Job, Reply

_pickled_call = b""


def initialize(pickled_call: bytes) -> None:
    """Lead a new session, which Ctrl-C does not reach, and by which children can be found after a crash."""
    global _pickled_call
    _pickled_call = pickled_call
    if sys.platform != "win32":
        os.setsid()


def load() -> int:
    """Load the function, whose imports do not count against the timeout, and say which process this is."""
    _call()
    return os.getpid()


def evaluate(x: Any, trial: int) -> Reply:
    reply = Job(_call(), x, trial)()
    with suppress(OSError, ValueError, AttributeError):
        sys.stdout.flush()
    return reply


@cache
def _call() -> Call:
    return cloudpickle.loads(_pickled_call)
