"""Runs an `async def` function. One event loop serves every call, since clients and locks are tied to their loop."""

import asyncio
import os
import threading
from collections.abc import Awaitable
from functools import cache
from typing import Any

_starting = threading.Lock()


def complete(awaitable: Awaitable[Any]) -> Any:
    """The loop has its own thread, because the caller's may be running one already, as in a notebook."""
    with _starting:
        loop = _loop(os.getpid())
    future = asyncio.run_coroutine_threadsafe(_outcome(awaitable), loop)
    try:
        returned, raised = future.result()
    finally:
        future.cancel()
    if raised:
        raise raised
    return returned


@cache
def _loop(pid: int) -> asyncio.AbstractEventLoop:
    """One for each process: a fork does not inherit the thread."""
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="samea-asyncio", daemon=True).start()
    return loop


async def _outcome(awaitable: Awaitable[Any]) -> tuple[Any, BaseException | None]:
    try:
        return await awaitable, None
    except (SystemExit, KeyboardInterrupt) as error:  # These would end the loop, and leave the caller waiting.
        return None, error
