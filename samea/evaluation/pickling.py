"""cloudpickle, extended to the `functools.cache` functions of a script or a notebook."""

import functools
import io
import sys
from collections.abc import Callable
from typing import Any

import cloudpickle

CACHED_FUNCTION = type(functools.cache(abs))


def dumps(value: Any) -> bytes:
    buffer = io.BytesIO()
    _Pickler(buffer).dump(value)
    return buffer.getvalue()


class _Pickler(cloudpickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        """A cached function pickles as its name, which another process cannot look up in this one's script."""
        if isinstance(value, CACHED_FUNCTION) and not _importable(value):
            return _cached, (value.__wrapped__, value.cache_parameters())
        return super().reducer_override(value)


def _importable(function: Any) -> bool:
    name = getattr(function, "__module__", "__main__")
    if name == "__main__" or name in cloudpickle.list_registry_pickle_by_value():
        return False
    path = getattr(function, "__qualname__", "").split(".")
    return functools.reduce(lambda owner, part: getattr(owner, part, None), path, sys.modules.get(name)) is function


def _cached(function: Callable[..., Any], parameters: dict[str, Any]) -> Callable[..., Any]:
    return functools.lru_cache(**parameters)(function)
