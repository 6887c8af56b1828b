import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from samea import Choice, Integer, Real

ends = st.floats(1e-9, 1e9)
genes = st.one_of(st.floats(0, 1), st.sampled_from([5e-324, 1 - 2**-53]))


@settings(derandomize=True, database=None, deadline=None)
@given(one=ends, other=ends, log=st.booleans(), gene=genes)
def test_a_real_never_leaves_its_bounds_and_reaches_both(one, other, log, gene):
    variable = Real(*sorted([one, other]), log=log)
    assert variable.low <= variable.decode([gene]) <= variable.high
    assert (variable.decode([0.0]), variable.decode([1.0])) == (variable.low, variable.high)


def test_a_log_scale_has_the_geometric_mean_in_the_middle():
    assert Real(1e-4, 1, log=True).decode([0.5]) == pytest.approx(1e-2)


def test_steps_are_exact_in_decimal():
    assert Real(0, 0.35, step=0.1).levels() == [0, 0.1, 0.2, 0.3]


@pytest.mark.parametrize(
    "variable",
    [
        Real(0.1, 0.7, step=0.2),
        Integer(-3, 4),
        Integer(1, 50, log=True),
        Integer(2, 2),
        Choice([1, 2]),
        Choice([1, 2, 3]),
    ],
)
def test_every_level_comes_back_from_its_genes(variable):
    for level in variable.levels():
        assert len(own := variable.encode(level)) == variable.width
        assert all(0 <= gene <= 1 for gene in own)
        assert variable.decode(own) == variable.level(variable.value(level)) == level


def test_the_end_integers_get_a_fair_share():
    drawn = [Integer(0, 3).decode([gene]) for gene in np.linspace(0, 1, 400).tolist()]
    assert [drawn.count(value) for value in range(4)] == [100] * 4
    assert {type(value) for value in drawn} == {int}


def test_a_choice_tells_equal_options_of_other_types_apart():
    assert [Choice([1, True, 1.0, np.ones(2)]).level(value) for value in (1, True, 1.0, np.ones(2))] == [0, 1, 2, 3]


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Real(0, 1, log=True), "positive lower bound"),
        (lambda: Real(0, 1, step=0), "step"),
        (lambda: Real("0", 1), "finite numbers"),
        (lambda: Real(-1e308, 1e308), "too wide"),
        (lambda: Integer(0.5, 3), "whole bounds"),
        (lambda: Choice([]), "at least one"),
        (lambda: Choice("abc"), "as a list"),
        (lambda: Choice(["a", "a"]), "twice"),
        (lambda: Integer(0, 3).level(1.5), "whole steps"),
        (lambda: Real(0, 1).level(math.nan), "not a number from"),
        (lambda: Choice(["a"]).level("b"), "not one of"),
    ],
)
def test_bad_input_is_named(make, message):
    with pytest.raises(ValueError, match=message):
        make()
