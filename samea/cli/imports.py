"""The user's functions that a problem file names."""

import importlib
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from samea.support.spelling import unknown


def import_function(reference: Any, here: Path) -> Callable[..., Any]:
    """Imported by its module's name, so that worker processes find it too."""
    source, _, name = reference.rpartition(":") if isinstance(reference, str) else ("", "", "")
    if not source:
        raise ValueError(f'name a function as "model.py:wing" or "package.module:wing", not as {reference!r}')
    module = _import_file(here / source) if source.endswith(".py") else _import(source, here)
    if not callable(getattr(module, name, None)):
        raise unknown(f"function in {source}", name, (key for key, item in vars(module).items() if callable(item)))
    return getattr(module, name)


def _import_file(path: Path) -> Any:
    if not path.is_file():
        raise ValueError(f"{path} does not exist")
    module = _import(path.stem, path.parent)
    if not path.samefile(getattr(module, "__file__", None) or path.parent):
        raise ValueError(f"rename {path.name}: Python already has another module called {path.stem}")
    return module


def _import(name: str, folder: Path) -> Any:
    sys.path.insert(0, str(folder))
    try:
        return importlib.import_module(name)
    except Exception as error:
        raise ImportError(f"importing {name} failed with {type(error).__name__}: {error}") from error
