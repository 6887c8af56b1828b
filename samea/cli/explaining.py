"""The command `explain`."""

import json
import math
from pathlib import Path
from typing import Any

import pandas as pd
import typer

from samea.analysis.explanation import Explanation, explain
from samea.cli.exits import Code, leave
from samea.cli.viewing import result_of
from samea.support.labels import label
from samea.support.storable import encodable


def print_explanation(file: Path, as_json: bool) -> None:
    result = result_of(file)
    if result.best is None:
        raise leave(Code.NO_ANSWER, "no trial has succeeded, so there is no answer to explain")
    explanation = explain(result)
    typer.echo(json.dumps(_fields(explanation), indent=2) if as_json else encodable(str(explanation)))


def _fields(explanation: Explanation) -> dict[str, Any]:
    fields = vars(explanation) | {
        "constraints": explanation.constraints.reset_index(names="name").to_dict("records"),
        "alternatives": explanation.alternatives.to_dict("index"),
    }
    return {name: _plain(field) for name, field in fields.items() if name not in ("result", "model")}


def _plain(field: Any) -> Any:
    """Tables go by row. JSON has no NaN, so a figure that is withheld is null."""
    if isinstance(field, pd.DataFrame):
        return _plain(field.to_dict("index"))
    if isinstance(field, pd.Series | dict):
        return {key: _plain(entry) for key, entry in field.items()}
    if isinstance(field, list):
        return [_plain(entry) for entry in field]
    return None if isinstance(field, float) and math.isnan(field) else label(field)
