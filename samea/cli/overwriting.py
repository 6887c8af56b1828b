"""Which files a command may write over: only those that it wrote itself, and that nothing reads.

A journal does not say where its `known` table was, so a list of the inputs would not do.
"""

from collections.abc import Callable
from pathlib import Path

from samea.result import Result
from samea.trials.trial import KNOWN

RUN_SUFFIXES = (".jsonl", ".toml")
EXPORTED = ("id", "origin", "feasible", "predicted")


def check_output(output: Path, file: Path, noun: str, is_ours: Callable[[Path], bool]) -> None:
    """Refuse an output for the run in `file`, unless it is new or an earlier `noun`."""
    if output.suffix.lower() in RUN_SUFFIXES:
        raise ValueError(f"{output} names a journal or a problem file: give another --output")
    if not output.is_file() or output.stat().st_size == 0:
        return
    if file.suffix.lower() == ".toml":
        from samea.cli.problem import Problem

        if Problem(file).names(output):
            raise ValueError(f"{output} is an input of {file}, and was left as it was: give another --output")
    if not is_ours(output):
        raise ValueError(f"{output} exists and is no earlier {noun}, so it was left as it was: give another --output")


def is_report(path: Path) -> bool:
    with path.open("rb") as file:
        return b"content=\"default-src 'none'" in file.read(1000)


def is_export(path: Path, result: Result) -> bool:
    """Another run's export, from which this run's known trials may have come, does not count."""
    from samea.storage.tables import read_table

    try:
        table = read_table(path, text=["origin"], expected=EXPORTED)
    except ValueError:
        return False
    if not set(EXPORTED) <= set(table.columns):
        return False
    known = [trial.id for trial in result.history if trial.origin == KNOWN]
    return bool((table["origin"][table["id"].isin(known)] == KNOWN).all())
