"""Outputs and the question as JSON data, in which NaN and the infinities are strings."""

from typing import Any

import numpy as np

from samea.problem.least_squares import LeastSquares
from samea.problem.outputs import Outputs
from samea.problem.question import Formula, Question


def outputs_to_json(outputs: Outputs) -> Any:
    if isinstance(outputs, dict):
        return {name: outputs_to_json(output) for name, output in outputs.items()}
    array = np.asarray(outputs)
    if np.isfinite(array).all():
        return array.tolist()
    spelt = array.astype(object)
    spelt[np.isnan(array)] = "NaN"
    spelt[array == np.inf] = "Infinity"
    spelt[array == -np.inf] = "-Infinity"
    return spelt.tolist()


def outputs_from_json(data: Any) -> Outputs:
    if isinstance(data, dict):
        return {name: _floats(entry) for name, entry in data.items()}
    return _floats(data)


def question_to_json(question: Question) -> dict[str, Any]:
    limits = [[key, *map(outputs_to_json, ends)] for key, ends in question.subject_to.items()]
    return {"objective": _objective_to_json(question.objective), "subject_to": limits}


def question_from_json(objective: Any, subject_to: list[list[Any]]) -> Question:
    limits = {key: (_floats(low), _floats(high)) for key, low, high in subject_to}
    return Question.of(_objective_from_json(objective), limits)


def _objective_to_json(objective: Any) -> Any:
    if isinstance(objective, tuple):
        return list(map(_objective_to_json, objective))
    if isinstance(objective, Formula):
        return {"formula": objective.name}
    if isinstance(objective, LeastSquares):
        sigma = {} if objective.sigma is None else {"sigma": outputs_to_json(objective.sigma)}
        return {"observed": outputs_to_json(objective.observed), **sigma, "loss": objective.loss}
    return objective


def _objective_from_json(data: Any) -> Any:
    if isinstance(data, list):
        return list(map(_objective_from_json, data))
    if not isinstance(data, dict):
        return data
    if "formula" in data:
        return Formula(data["formula"])
    sigma = outputs_from_json(data["sigma"]) if "sigma" in data else None
    return LeastSquares(outputs_from_json(data["observed"]), sigma, data["loss"])


def _floats(data: Any) -> Any:
    try:
        array = np.array(data, dtype=float)
    except (TypeError, OverflowError) as error:
        raise ValueError(str(error)) from None
    return array if array.ndim else float(array)
