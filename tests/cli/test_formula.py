import numpy as np
import pytest

from samea.cli.formula import Formula

OUTPUTS = {"mass": 2.0, "stress": np.array([1.0, -5.0, 3.0]), "yield": 0.5, "\N{MICRO SIGN}": 3.0}
X = {"span": 10, "alloy": "steel"}


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("mass + 0.1 * max(abs(stress))", 2.5),
        ("-yield * 1e2 + \N{MICRO SIGN}", -47),
        ("mass / span ** 2", 0.02),
        ("stress[0] - stress[-1] + sum(stress[:2])", -6),
        ("sum(max(stress, 0, mass))", 7),
        ("mass * (3 if alloy == 'steel' else 1)", 6),
        ("cos(pi)\n + mass", 1),
        ("mass / (span - 10)", np.inf),
    ],
)
def test_a_formula_computes_with_outputs_and_variables(text, value):
    assert Formula(text)(OUTPUTS, X) == pytest.approx(value)


def test_one_array_is_called_y():
    assert Formula("y[1] * span")(np.array([1.0, 2.0]), X) == 20


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("mass ^ 2", r"power as \*\*"),
        ("0,5 * mass", "with a point"),
        ("mass +", "neither an output's name nor a formula"),
        ("mass.real", "only arithmetic"),
        ("sqr(mass)", "Did you mean 'sqrt'"),
        ("sum(mass, span)", "cannot take 2"),
        ("stress[span]", "an index must be"),
        ("mas * 2", "Did you mean 'mass'"),
    ],
)
def test_a_fault_in_a_formula_is_named(text, cause):
    with pytest.raises(ValueError, match=cause):
        Formula(text)(OUTPUTS, X)
