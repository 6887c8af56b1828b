"""Surrogates as a strategy's settings give them."""

from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator

from samea import surrogates


def _frozen(given: Any) -> tuple[Any, ...]:
    listed = given if isinstance(given, list | tuple) else [given]
    return tuple(_frozen(spec) if isinstance(spec, list | tuple) else spec for spec in listed)


def _checked(specs: tuple[Any, ...]) -> tuple[Any, ...]:
    for spec in specs:
        surrogates.build(spec)
    return specs


# One spec or a list of them. A spec is a model's name, a scikit-learn regressor, or a list of those for their mean.
Specs = Annotated[tuple[Any, ...], BeforeValidator(_frozen), AfterValidator(_checked)]


def label(spec: Any) -> str:
    """A surrogate's name in the history and in messages."""
    if isinstance(spec, tuple):
        return "".join(map(label, spec))
    return spec if isinstance(spec, str) else type(spec).__name__
