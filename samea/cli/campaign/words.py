"""A result as it is typed on the command line: `52`, or `yield=52 purity=97 heat=2.45`."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from samea.cli.campaign.study import Failed, Study
from samea.evaluation.command.readings import VALUE
from samea.problem.outputs import Output
from samea.problem.variables import Choice
from samea.support.spelling import unknown
from samea.support.text import parse_number
from samea.trials.trial import Outcome


@dataclass(frozen=True)
class Typed:
    """The arguments and options that give one result."""

    words: list[str]
    constraints: list[str]
    failed: str | None
    seconds: float | None

    def read(self, study: Study) -> tuple[dict[str, Any], Outcome | Failed]:
        """The settings that are given, and the result."""
        study.check_results_are_named()
        pairs = _pairs(self.words, study)
        outputs = {name: _output(text) for name, text in pairs.items() if name in study.shapes}
        x = dict(_setting(study, name, text) for name, text in pairs.items() if name not in outputs)
        if bool(outputs) == (self.failed is not None):
            raise ValueError("give either a value, or --failed with the cause")
        if self.failed is not None:
            return x, Failed(self.failed)
        if missing := [name for name in study.needed if name not in outputs]:
            raise ValueError(f"the output {missing[0]} is missing: give it as {missing[0]}=NUMBER")
        return x, Outcome(study.outputs(outputs), [_number(text) for text in self.constraints])


def _pairs(words: list[str], study: Study) -> dict[str, str]:
    pairs: dict[str, str] = {}
    for word in words:
        if word.startswith("--"):
            raise ValueError(f"there is no option {word}")
        name, text = word.split("=", 1) if "=" in word else (_sole_output(study, word), word)
        if name in pairs:
            raise ValueError(f"{name} is given twice, as {pairs[name]} and as {text}")
        pairs[name] = text
    return pairs


def _sole_output(study: Study, word: str) -> str:
    if VALUE in study.shapes:
        return VALUE
    if len(study.shapes) > 1:
        raise ValueError(f"say which output {word} is, as in {' '.join(f'{name}=...' for name in study.shapes)}")
    return next(iter(study.shapes))


def _setting(study: Study, given: str, text: str) -> tuple[str, Any]:
    """A variable that is named like an output is given as `x.name`."""
    variables = study.problem.bounds
    name = given if given in variables else given.removeprefix("x.")
    if name not in variables:
        raise unknown("output or variable", given, [*study.shapes, *variables])
    try:
        return name, study.setting(name, text if isinstance(variables[name], Choice) else _number(text))
    except ValueError as error:
        raise ValueError(f"variable {name}: {error}") from None


def _output(text: str) -> Output:
    if text.startswith("[") and text.endswith("]"):
        return np.array([_number(entry) for entry in text[1:-1].split(",")])
    return _number(text)


def _number(text: str) -> float:
    if (number := parse_number(text)) is None:
        raise ValueError(f"{text!r} is not a number: write it with a decimal point and no unit, as in 1234.5")
    return number
