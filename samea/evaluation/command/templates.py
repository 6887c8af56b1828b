"""Input files with the variables' names in braces.

They are handled as bytes, so that the program gets the encoding and line ends that its user chose.
"""

import os
import re
import stat
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from samea.evaluation.command.formats import spell
from samea.evaluation.command.output import inside

# Templates are held in memory, sent to every worker and written out for every evaluation.
MAX_BYTES = 50_000_000
# What is meant as a format, valid or not. The {b: 1} and {b:1.5} of YAML and JavaScript are not.
SPEC = r"[defgs]|[-+<>^ #,_.\d]*\d[A-Za-z%]|[<>^]\d+|\.\d+"

Source = str | os.PathLike[str]
Sources = Sequence[Source] | Mapping[str, Source]


@dataclass(frozen=True)
class File:
    content: bytes
    mode: int

    @property
    def text(self) -> str:
        """Nothing for a mesh or an archive, which may hold a name in braces by chance."""
        return "" if b"\0" in self.content else self.content.decode(errors="surrogateescape")

    def write(self, path: Path, values: Mapping[str, Any]) -> None:
        filled = fill(self.text, values).encode(errors="surrogateescape")
        path.write_bytes(filled if self.text else self.content)
        path.chmod(self.mode | stat.S_IWUSR)


@dataclass(frozen=True)
class Folder:
    def write(self, path: Path, values: Mapping[str, Any]) -> None:
        path.mkdir(exist_ok=True)


@dataclass(frozen=True)
class Link:
    target: Path

    def write(self, path: Path, values: Mapping[str, Any]) -> None:
        path.symlink_to(self.target)


Template = File | Folder | Link


def load(sources: Sources, here: Path) -> dict[str, Template]:
    """Every template by its name in an evaluation's folder. Reading them once keeps a later edit out of the run."""
    entries: dict[str, Path | Folder | Link] = {}
    for root_name, root in _roots(sources, here):
        for name, entry in _walk(Path(root_name), root, [root.resolve()]):
            if entries.setdefault(name, entry) != entry:
                raise ValueError(f"the templates {entries[name]} and {entry} would both be written to {name}")
    if _size(entry for entry in entries.values() if isinstance(entry, Path)) > MAX_BYTES:
        raise ValueError(
            f"the templates exceed {MAX_BYTES // 10**6} MB: leave large files where they are, and name them by {{here}}"
        )
    return {name: _read(entry) if isinstance(entry, Path) else entry for name, entry in entries.items()}


def write(templates: Mapping[str, Template], folder: Path, values: Mapping[str, Any]) -> None:
    for name, template in templates.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        template.write(path, values)


def shared(templates: Mapping[str, Template]) -> dict[str, Path]:
    """The targets of the links that lead out of an evaluation's folder, by the links' names."""
    links = {name: template.target for name, template in templates.items() if isinstance(template, Link)}
    return {name: target for name, target in links.items() if target.is_absolute()}


def fill(text: str, values: Mapping[str, Any]) -> str:
    """Replace the given names in braces, and no other braces. One pass, so that a value is never itself filled in."""
    return _placeholder(values).sub(lambda match: spell(values[match["name"]], match["spec"] or ""), text)


def formats(texts: Iterable[str], names: Sequence[str]) -> dict[str, set[str]]:
    """The formats in which the texts ask for each name. That of a plain {name} is empty."""
    found: dict[str, set[str]] = {name: set() for name in names}
    for text in texts:
        for match in _placeholder(names).finditer(text):
            found[match["name"]].add(match["spec"] or "")
    return found


def _placeholder(names: Iterable[str]) -> re.Pattern[str]:
    alternatives = "|".join(map(re.escape, names))
    return re.compile(rf"\{{(?P<name>{alternatives})(?::(?P<spec>{SPEC}))?\}}")


def _roots(sources: Sources, here: Path) -> Iterator[tuple[str, Path]]:
    listed = list(sources.values()) if isinstance(sources, Mapping) else sources
    if not isinstance(listed, list | tuple) or not all(isinstance(source, str | os.PathLike) for source in listed):
        raise ValueError(f'templates must be a list of files or folders, such as ["input.dat"], not {sources!r}')
    names = list(sources) if isinstance(sources, Mapping) else [Path(source).name for source in listed]
    for name, source in zip(names, listed):
        if not (here / source).exists():
            raise ValueError(f"the template {here / source} does not exist")
        yield inside(name), here / source


def _walk(name: Path, path: Path, entered: list[Path]) -> Iterator[tuple[str, Path | Folder | Link]]:
    """`entered` holds the template's own folder, and the linked ones on the way from there."""
    if not path.is_dir():
        yield name.as_posix(), path
        return
    yield name.as_posix(), Folder()
    for child in sorted(path.iterdir()):
        if link := _kept_link(child, entered):
            yield (name / child.name).as_posix(), link
        elif child.is_file() or child.is_dir():
            yield from _walk(name / child.name, child, [*entered, child.resolve()] if child.is_symlink() else entered)


def _kept_link(path: Path, entered: list[Path]) -> Link | None:
    """What a link leads to is copied where it can be, so that evaluations do not write into each other's files."""
    if not path.is_symlink():
        return None
    if not path.exists():  # The program may make its target.
        return Link(path.readlink())
    target = path.resolve()
    if target.is_dir() and target.is_relative_to(entered[-1]):
        return Link(Path(os.path.relpath(target, path.parent.resolve())))
    is_circle = any(folder.is_relative_to(target) for folder in entered)
    if is_circle or _size([target, *target.rglob("*")]) > MAX_BYTES:
        return Link(target)
    return None


def _size(paths: Iterable[Path]) -> int:
    return sum(path.stat().st_size for path in paths if path.is_file())


def _read(path: Path) -> File:
    return File(path.read_bytes(), stat.S_IMODE(path.stat().st_mode))
