"""Input files with the variables' names in braces.

They are handled as bytes, so that the program gets the encoding and line ends that its user chose.
"""

import os
import re
import stat
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from samea.evaluation.command.output import inside

# Templates are held in memory, sent to every worker and written out for every evaluation.
MAX_BYTES = 50_000_000

Source = str | os.PathLike[str]
Sources = Sequence[Source] | Mapping[str, Source]


@dataclass(frozen=True)
class Template:
    content: bytes
    mode: int

    @property
    def is_text(self) -> bool:
        """A mesh or an archive may hold a name in braces by chance."""
        return b"\0" not in self.content

    def mentions(self, name: str) -> bool:
        return self.is_text and f"{{{name}}}".encode() in self.content

    def write(self, path: Path, values: Mapping[str, str]) -> None:
        text = self.content.decode(errors="surrogateescape")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes((fill(text, values) if self.is_text else text).encode(errors="surrogateescape"))
        path.chmod(self.mode | stat.S_IWUSR)


def load(sources: Sources, here: Path) -> dict[str, Template]:
    """Every template by its name in an evaluation's folder. Reading them once keeps a later edit out of the run."""
    paths: dict[str, Path] = {}
    for name, path in _files(sources, here):
        if paths.setdefault(name, path) != path:
            raise ValueError(f"the templates {paths[name]} and {path} would both be written to {name}")
    if sum(path.stat().st_size for path in paths.values()) > MAX_BYTES:
        raise ValueError(
            f"the templates exceed {MAX_BYTES // 10**6} MB: leave large files where they are, and name them by {{here}}"
        )
    return {name: Template(path.read_bytes(), stat.S_IMODE(path.stat().st_mode)) for name, path in paths.items()}


def fill(text: str, values: Mapping[str, str]) -> str:
    """Replace the given names in braces, and no other braces. One pass, so that a value is never itself filled in."""
    return re.sub(rf"\{{({'|'.join(map(re.escape, values))})\}}", lambda match: values[match[1]], text)


def spelt(value: Any) -> str:
    """A value as a program reads it: a float with every digit, and a truth value as JSON and TOML write it."""
    return str(value).lower() if isinstance(value, bool | np.bool_) else str(value)


def _files(sources: Sources, here: Path) -> Iterator[tuple[str, Path]]:
    listed = list(sources.values()) if isinstance(sources, Mapping) else sources
    if not isinstance(listed, list | tuple) or not all(isinstance(source, str | os.PathLike) for source in listed):
        raise ValueError(f'templates must be a list of files or folders, such as ["input.dat"], not {sources!r}')
    names = list(sources) if isinstance(sources, Mapping) else [Path(source).name for source in listed]
    for name, source in zip(map(inside, names), listed):
        root = here / source
        if not root.exists():
            raise ValueError(f"the template {root} does not exist")
        files = sorted(filter(Path.is_file, root.rglob("*"))) if root.is_dir() else [root]
        yield from ((Path(name, path.relative_to(root)).as_posix(), path) for path in files)
