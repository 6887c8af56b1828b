"""Which file a command's first word means."""

import os
import shutil
from collections.abc import Collection
from pathlib import Path


def find_program(name: str, templates: Collection[str], here: Path) -> Path:
    """A template, else a file beside the problem, else one on the PATH."""
    spellings = _spellings(name)
    for spelling in spellings:
        if Path(spelling).as_posix() in templates:
            return Path(spelling)
    places: list[str | Path] = [here / spelling for spelling in spellings]
    if Path(name).name == name:
        places += spellings
    for place in places:
        if found := shutil.which(place):
            return Path(found).absolute()
    if os.path.isfile(here / name):  # noqa: PTH113 (pathlib's raises on a name that is too long)
        raise ValueError(f"the program {here / name} is not executable: run chmod +x on it")
    raise ValueError(f"the program {name!r} is neither in {here} nor on the PATH")


def _spellings(name: str) -> list[str]:
    """On Windows, solve means solve.exe, even where a script for Unix has the bare name."""
    suffixes = os.environ.get("PATHEXT", "").lower().split(";")
    return [name + suffix for suffix in suffixes if suffix] + [name]
