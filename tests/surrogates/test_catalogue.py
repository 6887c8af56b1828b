import numpy as np
import pytest
from sklearn.ensemble import ExtraTreesRegressor
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVR

from samea.surrogates import NAMES, ExtremeLearningMachine, NearestRegions, build

X, FRESH = np.random.default_rng(0).uniform(size=(2, 40, 2))
Y = np.sin(5 * X[:, 0]) + X[:, 1]
RANDOM = ["elm", "rbfn", ["pr", ["elm"]], NearestRegions("elm"), make_pipeline(ExtraTreesRegressor(3))]


def predictions(spec, seed):
    return build(spec, seed).fit(X, Y).predict(FRESH).tolist()


@pytest.mark.parametrize("spec", RANDOM)
def test_the_seed_reaches_every_random_part(spec):
    assert predictions(spec, 0) == predictions(spec, 0) != predictions(spec, 2**70 + 1)


@pytest.mark.parametrize("spec", [*RANDOM, SVR(), make_pipeline(SVR())])
def test_without_a_seed_the_global_generator_is_left_alone(spec):
    before = np.random.get_state()  # noqa: NPY002
    predictions(spec, None)
    np.testing.assert_equal(np.random.get_state(), before)  # noqa: NPY002


def test_a_given_model_is_copied_and_keeps_its_own_seed():
    mine = ExtremeLearningMachine(random_state=7)
    assert predictions(mine, 0) == predictions(mine, 1)
    assert not hasattr(mine, "weights_")


def test_names_can_be_joined_in_a_strategy_name():
    assert not any("+" in name for name in NAMES)


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("quadratik", "Did you mean 'quadratic'"),
        (["gp", ["RBF"]], "Did you mean 'rbf'"),
        ([], "non-empty"),
        (3, "not 3"),
    ],
)
def test_bad_specs_fail_before_any_fit(spec, message):
    with pytest.raises(ValueError, match=message):
        build(spec)
