"""`samea init`: a problem to run at once, and then to edit."""

import json
import platform
import shlex
import shutil
import sys
from importlib.resources import files
from pathlib import Path
from string import Template

import typer


def write(path: Path) -> None:
    if path.suffix.lower() != ".toml":
        raise ValueError(f"name the problem file to write with .toml at the end, not {path}")
    model = path.with_name(f"{path.stem}_model.py")
    if taken := [own for own in (path, model) if own.exists()]:
        raise ValueError(f"{taken[0]} exists already, and was left as it was. Name another file.")
    fields = {"python": _python(), "model": f"{{here}}/{model.name}"}
    quoted = {name: json.dumps(text, ensure_ascii=False) for name, text in fields.items()}
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(Template(_sample("problem.toml")).substitute(quoted), encoding="utf-8")
    model.write_text(_sample("model.py"), encoding="utf-8")
    typer.echo(f"Wrote {path} and {model}. Next: samea run {shlex.quote(str(path))}")


def _python() -> str:
    """On Windows, python3 is on the PATH but only opens the Store."""
    return "python3" if platform.system() != "Windows" and shutil.which("python3") else sys.executable


def _sample(name: str) -> str:
    return files(__name__).joinpath(name).read_text(encoding="utf-8")
