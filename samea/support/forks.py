"""Files whose closing is a message to other processes, such as a lock, must not live on in a fork of this one."""

import os
import weakref
from typing import IO

_files: weakref.WeakSet[IO[bytes]] = weakref.WeakSet()


def close_in_forks(file: IO[bytes]) -> None:
    _files.add(file)


def _close_all() -> None:
    for file in list(_files):
        file.close()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_close_all)
