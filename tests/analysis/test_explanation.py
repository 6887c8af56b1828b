import numpy as np
import pytest

import samea
from samea import Choice, Integer, Outcome
from samea.analysis.digits import to_precision


def test_a_journal_is_explained_as_its_run_is_with_no_call(calibration, run, tmp_path):
    calls = []

    def simulate(x):
        calls.append(x)
        return calibration.simulate(x)

    objective = samea.LeastSquares(calibration.observed)
    result = run(simulate, calibration.bounds, 60, objective=objective, journal=tmp_path / "run.jsonl")
    live = samea.explain(result)
    assert str(samea.explain(samea.load(tmp_path / "run.jsonl"))) == str(live)
    assert live.stderr.notna().all()
    assert len(calls) == 60


def test_a_formula_is_explained_without_its_code(run, tmp_path):
    result = run(lambda x: x - 0.3, [(0, 1)] * 2, 40, objective=lambda y, x: y @ y, journal=tmp_path / "run.jsonl")
    assert str(samea.explain(samea.load(tmp_path / "run.jsonl"))) == str(samea.explain(result))


def noisy(x):
    return x @ x + np.random.default_rng(abs(hash(x.tobytes()))).normal(0, 0.1)


@pytest.mark.parametrize(
    ("function", "bounds", "evaluations", "options"),
    [
        (lambda x: 1.0, [(0, 1)] * 2, 30, {}),
        (lambda x: x[0], [(0, 1)], 1, {}),
        (lambda x: x[0], [(0, 1)], 30, {}),
        (lambda x: x[0], [(1, 1)], 3, {}),
        (lambda x: 1e300, [(0, 1)], 12, {}),
        (lambda x: 1e-300 * (x @ x), [(-1, 2)] * 2, 30, {}),
        (lambda x: 1e20 if x[0] > 1 else x @ x, [(-1, 2)] * 2, 40, {}),
        (lambda x: None if x[0] > 1 else x @ x, [(-1, 2)] * 2, 40, {}),
        (lambda x: float(sum(x)), [Choice([1, 2, 3])] * 3, 27, {}),
        (lambda x: float(x @ x), [Integer(-3, 4)] * 3, 40, {}),
        (lambda x: Outcome(x @ x, [0, -1, 1]), [(-1, 2)] * 2, 30, {}),
        (lambda x: Outcome(x @ x, [0, -1]), [(-1, 2)] * 2, 30, {}),
        (lambda x: x @ x, [(0, 1)] * 3, 30, {"constraints": {"type": "eq", "fun": lambda x: x.sum() - 1}}),
        (lambda x: np.ones(5), [(0, 1)] * 2, 30, {"objective": samea.LeastSquares()}),
        (lambda x: np.arange(5) * x[0], [Choice([1, 2, 3])], 3, {"objective": samea.LeastSquares(2)}),
        (lambda x: {"a": x[0], "b": x}, [(0, 1)] * 2, 30, {"objective": samea.LeastSquares({"a": 0.5, "b": [0, 1]})}),
        (noisy, [(-1, 2)] * 2, 40, {"noisy": True}),
        (lambda x: x @ x, [(-1, 2)] * 200, 5, {}),
    ],
)
def test_any_run_gets_figures_or_reasons(run, function, bounds, evaluations, options):
    explanation = samea.explain(run(function, bounds, evaluations, **options))
    for name in ("importance", "local_importance", "quality"):
        assert getattr(explanation, name).isna().all() == (name in explanation.withheld)
        assert getattr(explanation, name).notna().all() == (name not in explanation.withheld)
    assert (explanation.model is None) == ("model" in explanation.withheld)
    assert "nan" not in str(explanation).split()


def test_there_is_nothing_to_explain_without_an_answer(told):
    with pytest.raises(ValueError, match="no trial has succeeded"):
        samea.explain(told([None]))
    with pytest.raises(ValueError, match=r"samea\.load"):
        samea.explain("run.jsonl")


def test_a_notebook_shows_short_tables_in_which_names_stay_text(told):
    result = told([2.0, 1.0], {f"<b>{index}": (0, 1) for index in range(30)})
    assert "18 more variables" in result._repr_html_()
    for shown in (result, samea.explain(result)):
        assert "&lt;b&gt;0" in shown._repr_html_()
        assert "<b>" not in shown._repr_html_()


@pytest.mark.parametrize(
    ("value", "precision", "text"),
    [
        (1.23456789, 0.0123, "1.235"),
        (1.2, 0.0996, "1.20"),
        (123456.7, 2300, "123500"),
        (2.3456e11, 4.1e9, "2.346e+11"),
        (2.3456e-12, 4.1e-14, "2.346e-12"),
        (-1e-7, 0.03, "0.000"),
        (1 / 3, 1e-30, "0.333333333333333"),
        (1 / 3, np.nan, "0.3333"),
    ],
)
def test_digits_follow_the_precision(value, precision, text):
    assert to_precision(value, precision) == text
