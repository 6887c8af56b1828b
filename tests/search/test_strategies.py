import dataclasses
import tomllib

import numpy as np
import pytest
from sklearn.svm import SVR

import samea
from samea import Auto, Memetic
from samea.search.strategies import PAPER, resolve

# Each strategy's settings, and the local searches that then show in the history.
TABLE = {
    "ga": ({"surrogates": []}, set()),
    "ma": ({"exact_iterations": 10}, {"exact"}),
    **{f"sama-{model}": ({"surrogates": [model]}, {model}) for model in ("gp", "rbf", "pr", "elm")},
    "esama-gppr": ({"surrogates": ["gppr"]}, {"gppr"}),
    **{
        f"msama-{models}": ({"surrogates": models.split("+")}, set(models.split("+")))
        for models in ("gp+pr", "gppr+gp", "gppr+pr", "gppr+gp+pr")
    },
}


def ripples(x):
    return float(np.sum((x - 0.3) ** 2 - 0.02 * np.cos(15 * (x - 0.3)) + 0.02))


def history(strategy, max_evals=75):
    return samea.optimize(ripples, [(-1, 1)] * 3, strategy=strategy, max_evals=max_evals, seed=1).history


def values(trials):
    return [trial.value for trial in trials]


def test_the_paper_has_eleven_strategies():
    assert tuple(TABLE) == PAPER
    assert len(PAPER) == 11


@pytest.mark.parametrize("name", TABLE)
def test_a_name_a_mapping_and_an_object_are_one_strategy_and_it_runs(name):
    settings, searches = TABLE[name]
    assert resolve(name) == resolve(name.upper()) == resolve(settings) == resolve(Memetic(**settings))
    trials = history(name)
    assert {trial.origin for trial in trials} - {"initial", "offspring"} == searches
    assert all((trial.predicted is not None) == (trial.origin in searches - {"exact"}) for trial in trials)
    assert not searches or min(values(trials)) < min(values(trials[:50]))


def test_sama_rbf_converges_with_one_variable():
    assert samea.optimize(ripples, [(-1, 1)], strategy="sama-rbf", seed=1).fun < 1e-10


def test_plain_sama_by_name_mapping_and_object():
    plain = history({"name": "sama-rbf", "trust_region": False})
    assert values(plain) == values(history({"surrogates": ["rbf"], "trust_region": False}))
    assert values(plain) == values(history(Memetic(surrogates=["rbf"], trust_region=False)))
    assert values(plain) != values(history("sama-rbf"))
    assert "rbf" in {trial.origin for trial in plain}


def test_an_inner_list_in_toml_is_an_ensemble():
    text = 'surrogates = [["gp", "pr"], "pr"]\npopulation = 50\ntrust_steps = 3\nneighbors = 30'
    assert values(history(tomllib.loads(text), 60)) == values(history("msama-gppr+pr", 60))


def test_names_take_any_models():
    assert resolve("sama-kriging").surrogates == ("kriging",)
    assert resolve("msama-rbf+svr").surrogates == ("rbf", "svr")
    assert resolve("esama-rbf+svr").surrogates == (("rbf", "svr"),)


def test_a_regressor_is_a_strategy():
    model = SVR()
    assert resolve(model) == Memetic(surrogates=[model])


def test_a_mapping_changes_the_named_strategy_and_is_not_consumed():
    given = {"name": "sama-pr", "population": 20}
    assert resolve(given) == resolve(given) == Memetic(surrogates=["pr"], population=20)
    assert resolve({}) == resolve({"name": "auto"}) == Auto()


def test_settings_are_frozen():
    with pytest.raises(dataclasses.FrozenInstanceError):
        resolve("ga").population = 10


@pytest.mark.parametrize(
    ("strategy", "message"),
    [
        ("sama-rfb", "Unknown strategy 'sama-rfb'. Did you mean 'sama-rbf'"),
        ("sama-gp+pr", "Did you mean 'msama-gp\\+pr'"),
        ("msama-", "Unknown strategy 'msama-'"),
        ({"name": "atuo"}, "Did you mean 'auto'"),
        ({"neighbours": 5}, "Unknown strategy setting 'neighbours'. Did you mean 'neighbors'"),
        ({"name": "auto", "trust_steps": 2}, "Unknown strategy setting 'trust_steps'"),
        ({"surrogates": [["gp", "krigging"]]}, "Unknown surrogate 'krigging'. Did you mean 'kriging'"),
        ({"surrogates": [[]]}, "non-empty list"),
        ({"surrogates": [3]}, "not 3"),
        ({"name": "ga", "crossover": "unifrom"}, "Unknown crossover 'unifrom'. Did you mean 'uniform'"),
        ({"name": "ga", "selection": 3}, "selection=3"),
        ({"name": "ga", "population": 1}, "population=1: .* greater than or equal to 2"),
        ({"name": "ga", "population": 2.5}, "population=2.5"),
        ({"name": "ga", "mutation_rate": 2}, "mutation_rate=2: .* less than or equal to 1"),
        ({"name": "ga", "crossover_rate": float("nan")}, "crossover_rate=nan"),
        ({"name": "ga", "elites": 50}, "elites must be fewer than the population of 50"),
        ({"name": "ga", "trust_region": False}, "trust_region has no effect without a model"),
        ({"name": "ma", "trust_steps": 5}, "trust_steps has no effect without a model"),
        ({"population": 20}, "does not say which strategy.*name.*model"),
        ({"mutation_rate": 0.1, "elites": 2}, "does not say which strategy"),
        (["gp", "pr"], "strategy must be a name, a mapping, a settings object or a regressor"),
    ],
)
def test_a_bad_strategy_is_refused_before_the_first_call(strategy, message):
    with pytest.raises(ValueError, match=message):
        samea.optimize(pytest.fail, [(0, 1)], strategy=strategy)
