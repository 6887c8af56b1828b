"""From a strategy's name, mapping or regressor to its settings."""

from collections.abc import Mapping
from dataclasses import fields, replace
from typing import Any

from pydantic import ValidationError

from samea import surrogates
from samea.search.auto import Auto
from samea.search.memetic import Memetic
from samea.support.spelling import unknown

__all__ = ["PAPER", "Auto", "Memetic", "Settings", "resolve"]

Settings = Auto | Memetic

# The paper gives no number. This one lets most of a generation have its turn within the paper's budget.
MA_ITERATIONS = 10

NAMED: dict[str, Settings] = {"auto": Auto(), "ga": Memetic(), "ma": Memetic(exact_iterations=MA_ITERATIONS)}
PAPER = (
    *("ga", "ma", "sama-gp", "sama-rbf", "sama-pr", "sama-elm", "esama-gppr"),
    *("msama-gp+pr", "msama-gppr+gp", "msama-gppr+pr", "msama-gppr+gp+pr"),
)
# A mapping with none of these would be the plain GA, which nobody who leaves out the name expects.
IDENTIFYING_KEYS = ("name", "surrogates", "exact_iterations")


def resolve(strategy: Any) -> Settings:
    if isinstance(strategy, Settings):
        return strategy
    if isinstance(strategy, str):
        return _named(strategy)
    if isinstance(strategy, Mapping):
        return _mapped(dict(strategy) or {"name": "auto"})
    if hasattr(strategy, "fit") and hasattr(strategy, "predict"):
        return Memetic(surrogates=(strategy,))
    raise ValueError(f"strategy must be a name, a mapping, a settings object or a regressor, not {strategy!r}")


def _named(given: str) -> Settings:
    name = given.lower()
    if name in NAMED:
        return NAMED[name]
    family, _, listed = name.partition("-")
    models = tuple(listed.split("+"))
    if all(model in surrogates.NAMES for model in models):
        if family == "msama" or (family in ("sama", "esama") and len(models) == 1):
            return Memetic(surrogates=models)
        if family == "esama":
            return Memetic(surrogates=(models,))
    raise unknown("strategy", given, dict.fromkeys([*NAMED, *PAPER, *(f"sama-{model}" for model in surrogates.NAMES)]))


def _mapped(changes: dict[str, Any]) -> Settings:
    """The strategy under the key `name`, or else the paper's with the given local searches, with the keys changed."""
    identified = not changes.keys().isdisjoint(IDENTIFYING_KEYS)
    settings = resolve(changes.pop("name", "ga"))
    keys = [field.name for field in fields(settings)]
    if not identified:
        keys += [field.name for field in fields(Auto)]
    for key in changes:
        if key not in keys:
            raise unknown("strategy setting", str(key), ["name", *keys])
    if not identified:
        raise ValueError(
            f"strategy={changes!r} does not say which strategy to change. Add a name, as in "
            '"name": "auto" or "name": "ga", or a model, as in "surrogates": ["rbf"].'
        )
    try:
        return replace(settings, **changes)
    except ValidationError as error:
        fault = error.errors()[0]
        where = f"strategy setting {fault['loc'][0]}={fault['input']!r}" if fault["loc"] else "strategy"
        raise ValueError(f"{where}: {fault['msg'].removeprefix('Value error, ')}") from None
